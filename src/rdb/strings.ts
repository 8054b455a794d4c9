// A backup stores a string in one of three ways: as it is, as a small integer, or compressed with LZF.
import { BackupError, type Input, WINDOW_BYTES } from './input.js';
import { LZF_GREATEST_RATIO, unpackLzf } from './lzf.js';

export const [INT8, INT16, INT32, COMPRESSED] = [0xc0, 0xc1, 0xc2, 0xc3];
/** Values are only stepped over. This limits the few things that are held whole, such as a key's name. */
const MOST_BYTES_HELD = 32 * 2 ** 20;

export const isInteger = (first: number): boolean => first >= INT8 && first <= INT32;

function readInteger(input: Input, first: number): number {
  if (first === INT8) return input.view.getInt8(input.take(1));
  return first === INT16 ? input.view.getInt16(input.take(2), true) : input.view.getInt32(input.take(4), true);
}

function decimalLength(integer: number): number {
  let length = integer < 0 ? 2 : 1;
  for (let rest = integer; rest > 9 || rest < -9; rest = (rest / 10) | 0) length++;
  return length;
}

/** The length that a compressed string of `stored` bytes claims to unpack to. */
export function readUnpackedLength(input: Input, stored: number): number {
  const length = input.length();
  if (length > stored * LZF_GREATEST_RATIO) throw input.damaged('a compressed string claims an impossible length');
  return length;
}

/** Steps over a string, and gives the length that it has in the server. */
export function skipString(input: Input, first = input.byte()): number {
  if (isInteger(first)) return decimalLength(readInteger(input, first));
  const stored = input.length(first === COMPRESSED ? input.byte() : first);
  const length = first === COMPRESSED ? readUnpackedLength(input, stored) : stored;
  input.skip(stored);
  return length;
}

export function unpack(input: Input, from: Buffer, start: number, end: number, target: Buffer, wanted: number): void {
  if (!unpackLzf(from, start, end, target, wanted)) throw input.damaged('a compressed string is malformed');
}

/** The whole of a string whose lengths have been read, in a buffer of its own. */
export function readBody(input: Input, compressed: boolean, stored: number, length: number): Buffer {
  if (Math.max(stored, length) > MOST_BYTES_HELD) {
    const problem = `a name or packed value claims ${Math.max(stored, length)} bytes, above the limit of 32 MiB,`;
    throw new BackupError(
      problem,
      input.offset,
      'Check the backup with redis-check-rdb. If it is sound, run `keys` on the server’s URL.',
    );
  }
  input.allowance?.spendBytes(input, length);
  const body = input.copy(stored);
  if (!compressed) return body;
  const unpacked = Buffer.alloc(length);
  unpack(input, body, 0, stored, unpacked, length);
  return unpacked;
}

/** The latest name that was read, at `bytes[start, end)`. It stays in the input's window for as long as it can. */
export class Name {
  bytes: Buffer;
  start = 0;
  end = 0;
  private readonly spare = Buffer.alloc(WINDOW_BYTES);

  constructor(private readonly input: Input) {
    this.bytes = this.spare;
    input.beforeSlide = () => {
      if (this.bytes === input.window) this.point(this.spare, 0, this.bytes.copy(this.spare, 0, this.start, this.end));
    };
  }

  read(): void {
    const { input } = this;
    const first = input.byte();
    if (first < 0x40) this.point(input.window, input.take(first), input.at);
    else this.readUnusual(first);
  }

  text(): string {
    this.read();
    return this.bytes.toString('latin1', this.start, this.end);
  }

  private readUnusual(first: number): void {
    const { input, spare } = this;
    if (isInteger(first)) return this.point(spare, 0, spare.write(`${readInteger(input, first)}`, 'latin1'));
    const compressed = first === COMPRESSED;
    const stored = input.length(compressed ? input.byte() : first);
    const length = compressed ? readUnpackedLength(input, stored) : stored;
    if (Math.max(stored, length) > WINDOW_BYTES) {
      return this.point(readBody(input, compressed, stored, length), 0, length | 0);
    }
    input.allowance?.spendBytes(input, length);
    const start = input.take(stored | 0);
    if (!compressed) return this.point(input.window, start, input.at);
    unpack(input, input.window, start, input.at, spare, length);
    this.point(spare, 0, length | 0);
  }

  private point(bytes: Buffer, start: number, end: number): void {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }
}
