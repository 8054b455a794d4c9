// Which hash tag and which prefixes a key counts under. This runs for every key of a backup, so it reads names four
// bytes at a time.
import { findNatively, findTag } from './hash-tag.js';
import { Tally } from './tally.js';

const COLON = 0x3a;
const OPEN_BRACE = 0x7b;
const OTHER_SEPARATORS = Buffer.from('_-./|#');
const IS_OTHER_SEPARATOR = Uint8Array.from({ length: 256 }, (_, byte) => Number(OTHER_SEPARATORS.includes(byte)));
const DEEPEST_PREFIX = 3;
const WORD_OVERHANG = 3;
/** A longer tag or prefix would push thousands of others out of its tally. */
const LONGEST_GROUP = 16 * 1024;

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Where `byte` first stands in `view[start, end)`, or else `end` or more. */
function find(view: DataView, byte: number, start: number, end: number): number {
  const pattern = Math.imul(byte, 0x01010101);
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true) ^ pattern;
    // The lowest bit that is left marks the first byte that is zero.
    const zeros = (word - 0x01010101) & ~word & 0x80808080;
    if (zeros !== 0) return at + ((31 - Math.clz32(zeros & -zeros)) >> 3);
  }
  return end;
}

/** Where the segment at `start` ends with a colon. `end` for the last one, and for ids such as `42`, `f81c` and `{7}`. */
function endOfNamedSegment(view: DataView, start: number, end: number): number {
  for (let at = start, digits = 0; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte === COLON) return at;
    if (byte === OPEN_BRACE || (isDigit(byte) && (at === start || ++digits > 1))) break;
  }
  return end;
}

/** Without a colon, `session_ab12` counts under `session_`, `user42` under `user`, and `mylist` under nothing. */
function endOfStem(view: DataView, start: number, end: number): number {
  for (let at = start; at < end; at++) {
    const byte = view.getUint8(at);
    if (IS_OTHER_SEPARATOR[byte] && at > start) return at + 1;
    if (isDigit(byte) || byte === OPEN_BRACE) return at;
  }
  return start;
}

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export class Groups {
  readonly tags = new Tally();
  readonly prefixes = new Tally();
  /** Names come from the same buffer again and again, so its view is kept. */
  private viewed: Buffer = Buffer.alloc(0);
  private view = viewOf(this.viewed);
  private padded = Buffer.alloc(1024);
  private paddedView = viewOf(this.padded);

  add(name: Buffer, start: number, end: number, keys: number, bytes: number, lasting: number): void {
    if (end - start > LONGEST_GROUP) return this.addLong(name.subarray(start, end), keys, bytes, lasting);
    if (end + WORD_OVERHANG > name.length) return this.addPadded(name, start, end, keys, bytes, lasting);
    if (name !== this.viewed) [this.viewed, this.view] = [name, viewOf(name)];
    this.addViewed(this.view, start, end, keys, bytes, lasting);
  }

  /** Prefixes are looked for at the start only, but a tag counts wherever it stands. */
  private addLong(name: Buffer, keys: number, bytes: number, lasting: number): void {
    this.addPadded(name, 0, LONGEST_GROUP, keys, bytes, lasting);
    const { start = 0, end = 0 } = findTag(name, 0, name.length, findNatively) ?? {};
    if (end > LONGEST_GROUP && end - start <= LONGEST_GROUP)
      this.tags.add(this.paddedView, 0, name.copy(this.padded, 0, start, end), keys, bytes);
  }

  private addPadded(name: Buffer, start: number, end: number, keys: number, bytes: number, lasting: number): void {
    if (end - start + WORD_OVERHANG > this.padded.length) {
      this.padded = Buffer.alloc(end - start + WORD_OVERHANG);
      this.paddedView = viewOf(this.padded);
    }
    this.addViewed(this.paddedView, 0, name.copy(this.padded, 0, start, end), keys, bytes, lasting);
  }

  /** `app:user:42:profile` counts under `app:` and `app:user:`: every prefix that ends before the first id. */
  private addViewed(view: DataView, start: number, end: number, keys: number, bytes: number, lasting: number): void {
    const tag = findTag(view, start, end, find);
    if (tag) this.tags.add(view, tag.start, tag.end, keys, bytes);
    const colon = find(view, COLON, start, end);
    let stop = colon < end ? colon + 1 : endOfStem(view, start, end);
    for (let depth = 1; stop > start && stop <= end; depth++) {
      this.prefixes.add(view, start, stop, keys, bytes, lasting);
      if (colon >= end || depth === DEEPEST_PREFIX) return;
      stop = endOfNamedSegment(view, stop, end) + 1;
    }
  }
}
