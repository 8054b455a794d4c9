import { messageOf, UserError } from '../model/errors.js';
import type { Allowance } from './allowance.js';
import { crc64 } from './crc64.js';

/** Puts the next bytes of a backup into `target[start, ...)` and says how many: 0 at the end. */
export type Source = (target: Buffer, start: number) => number;

/** What is wrong with a backup. The message goes after the file's name. */
export class BackupError extends UserError {
  constructor(
    readonly problem: string,
    readonly offset: number,
    readonly fix = 'Copy the backup again, or check it with redis-check-rdb.',
  ) {
    super(`${problem} at byte ${offset}. ${fix}`);
  }
}

/** Small enough to stay in the processor's cache between parsing and checksumming. */
export const WINDOW_BYTES = 128 * 1024;

/** A window that slides over a backup, and sums the bytes that leave it. */
export class Input {
  readonly window = Buffer.alloc(WINDOW_BYTES);
  readonly view = new DataView(this.window.buffer, this.window.byteOffset, WINDOW_BYTES);
  /** The unread bytes are `window[at, end)`. */
  at = 0;
  end = 0;
  /** Called before the window's bytes are replaced. */
  beforeSlide = (): void => {};
  private passed = 0;
  private crc = 0n;

  constructor(
    private readonly source: Source,
    readonly allowance?: Allowance,
  ) {}

  get offset(): number {
    return this.passed + this.at;
  }

  damaged(what: string): BackupError {
    return new BackupError(`the backup is damaged: ${what}`, this.offset);
  }

  /** Makes `count` bytes, at most a window's worth, readable from `at`. */
  need(count: number): void {
    if (this.end - this.at < count && !this.fill(count)) throw this.cutOff();
  }

  /** Reads until `count` bytes are unread. False when the backup ends first. */
  fill(count: number): boolean {
    this.slide();
    while (this.end < count) {
      const received = this.receive();
      if (received === 0) return false;
      this.end += received;
    }
    return true;
  }

  /** Steps over a few bytes, and says where in the window they start. */
  take(count: number): number {
    this.need(count);
    return (this.at += count) - count;
  }

  byte(): number {
    if (this.at === this.end) this.need(1);
    return this.window[this.at++]!;
  }

  skip(count: number): void {
    let left = count;
    while (left > this.end - this.at) {
      left -= this.end - this.at;
      this.at = this.end;
      this.need(1);
    }
    this.at += left | 0;
  }

  /** A copy of the next bytes, which grows only as they arrive: `count` may be a lie. */
  copy(count: number): Buffer {
    const pieces: Buffer[] = [];
    for (let left = count; left > 0; left -= WINDOW_BYTES) {
      const start = this.take(Math.min(left, WINDOW_BYTES) | 0);
      pieces.push(Buffer.from(this.window.subarray(start, this.at)));
    }
    return Buffer.concat(pieces);
  }

  /** A number in the format's variable-length form. Above 2^53 it is rounded, which only ids reach. */
  length(first = this.byte()): number {
    return first < 0x40 ? first : this.longLength(first);
  }

  skipLengths(count: number): void {
    for (let left = count; left > 0; left--) this.length();
  }

  /** A signed 64-bit time in milliseconds. */
  time(): number {
    return this.timeAt(this.take(8));
  }

  timeAt(start: number): number {
    return this.view.getInt32(start + 4, true) * 2 ** 32 + this.view.getUint32(start, true);
  }

  /** The checksum of everything before `offset`. */
  checksum(): bigint {
    this.slide();
    return this.crc;
  }

  private longLength(first: number): number {
    if (first < 0x80) return ((first & 0x3f) << 8) | this.byte();
    if (first === 0x80) return this.view.getUint32(this.take(4));
    if (first === 0x81) return this.view.getUint32(this.take(4)) * 2 ** 32 + this.view.getUint32(this.take(4));
    throw this.damaged('a length is malformed');
  }

  private cutOff(): BackupError {
    return new BackupError('the backup is cut off or damaged: it ends unexpectedly', this.passed + this.end);
  }

  private slide(): void {
    this.beforeSlide();
    this.crc = crc64(this.crc, this.view, this.at);
    this.window.copyWithin(0, this.at, this.end);
    this.passed += this.at;
    this.end -= this.at;
    this.at = 0;
  }

  private receive(): number {
    try {
      return this.source(this.window, this.end);
    } catch (error) {
      throw new BackupError(`reading failed (${messageOf(error)})`, this.passed + this.end);
    }
  }
}
