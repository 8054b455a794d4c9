import { type Key, keyFromBytes } from './name.js';

export interface Group {
  name: Key;
  keys: number;
  bytes: number;
  /** Those of keys without an expiry. */
  lasting: number;
}

/** An entry's index must fit the table's 16 bits. */
export const TALLY_CAPACITY = 32_768;
/** Room for names, in 4-byte words for each entry. Longer names are fine, but fewer of them fit. */
const MEAN_NAME_WORDS = 32;
const PRUNING_SAMPLE = 256;
/** Unknown to whoever chose the key names, so that they cannot be made to collide. */
const HASH_SEED = (Math.random() * 2 ** 30) | 0;

/** The four bytes at `at`, with zeros in place of those from `end` on. */
const wordAt = (view: DataView, at: number, end: number): number =>
  view.getInt32(at, true) & (end - at >= 4 ? -1 : (1 << ((end - at) << 3)) - 1);

/**
 * Sums keys and bytes by name in fixed memory, without allocating.
 *
 * It is exact until it fills up. From then on it forgets the lighter half whenever it is full (lossy counting), and
 * takes in a new name with a chance in proportion to its bytes (sample and hold). A total is never too high. It is
 * too low by about `error` at most, and by ten times that less than once in a million.
 */
export class Tally {
  /** About the most bytes that a forgotten name had. */
  error = 0;
  private count = 0;
  /** The state of a generator with a fixed start, so that the same input gives the same report. */
  private dice = 1;
  /** Open addressing: an entry's index plus one, or 0 where free. */
  private readonly table: Uint16Array;
  private readonly shift: number;
  private readonly hashes: Int32Array;
  /** At `starts[entry]` stands the name's length, then its bytes in little-endian words. */
  private readonly names: Int32Array;
  private readonly starts: Int32Array;
  private readonly keys: Float64Array;
  private readonly bytes: Float64Array;
  private readonly lasting: Float64Array;
  /** What each entry may have had before it came in. */
  private readonly missed: Float64Array;

  constructor(private readonly capacity = TALLY_CAPACITY) {
    this.shift = Math.clz32(capacity * 4 - 1);
    this.table = new Uint16Array(2 ** (32 - this.shift));
    this.hashes = new Int32Array(capacity);
    this.names = new Int32Array(capacity * MEAN_NAME_WORDS);
    this.starts = new Int32Array(capacity + 1);
    this.keys = new Float64Array(capacity);
    this.bytes = new Float64Array(capacity);
    this.lasting = new Float64Array(capacity);
    this.missed = new Float64Array(capacity);
  }

  /** The name is `view[start, end)`. It is read a word at a time, so the view must reach three bytes further. */
  add(view: DataView, start: number, end: number, keys: number, bytes: number, lasting = 0): void {
    const { table, names } = this;
    let hash = HASH_SEED ^ (end - start);
    for (let at = start; at < end; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, end), 0x2c1b3c6d);
    for (let place = hash >>> this.shift; table[place] !== 0; place = (place + 1) & (table.length - 1)) {
      const entry = table[place]! - 1;
      if (this.hashes[entry] !== hash) continue;
      let own = this.starts[entry]!;
      let differs = names[own]! ^ (end - start);
      for (let at = start; at < end && differs === 0; at += 4) differs = names[++own]! ^ wordAt(view, at, end);
      if (differs !== 0) continue;
      this.keys[entry]! += keys;
      this.bytes[entry]! += bytes;
      this.lasting[entry]! += lasting;
      return;
    }
    this.dice = (Math.imul(this.dice, 1_664_525) + 1_013_904_223) & 0x3fffffff;
    if (bytes * 2 ** 31 >= this.dice * this.error) this.admit(view, start, end, hash, keys, bytes, lasting);
  }

  /** Heaviest first. */
  heaviest(limit: number): Group[] {
    const totals = this.bytes.subarray(0, this.count);
    const least = totals.toSorted()[Math.max(this.count - limit, 0)] ?? 0;
    const entries = [...totals.keys()].filter((entry) => totals[entry]! >= least);
    return entries
      .sort((a, b) => totals[b]! - totals[a]!)
      .slice(0, limit)
      .map((entry) => ({
        name: this.nameOf(entry),
        keys: Math.round(this.keys[entry]!),
        bytes: Math.round(totals[entry]!),
        lasting: Math.round(this.lasting[entry]!),
      }));
  }

  private nameOf(entry: number): Key {
    const words = this.names.subarray(this.starts[entry]! + 1, this.starts[entry + 1]);
    const bytes = Buffer.alloc(4 * words.length);
    words.forEach((word, index) => bytes.writeInt32LE(word, 4 * index));
    return keyFromBytes(bytes, 0, this.names[this.starts[entry]!]);
  }

  private admit(
    view: DataView,
    start: number,
    end: number,
    hash: number,
    keys: number,
    bytes: number,
    lasting: number,
  ): void {
    const { names, starts } = this;
    const words = 1 + ((end - start + 3) >> 2);
    if (words > names.length / 2) {
      this.error = Math.max(this.error, bytes);
      return;
    }
    while (this.count === this.capacity || starts[this.count]! + words > names.length) this.forgetLighterHalf();
    let own = starts[this.count]!;
    names[own] = end - start;
    for (let at = start; at < end; at += 4) names[++own] = wordAt(view, at, end);
    // A name waits for half of `error` on average before it is taken in.
    this.append(words, hash, keys, bytes, lasting, 1.5 * this.error);
  }

  /** Adds the entry whose name has just been written. */
  private append(words: number, hash: number, keys: number, bytes: number, lasting: number, missed: number): void {
    const { table } = this;
    const entry = this.count++;
    this.starts[entry + 1] = this.starts[entry]! + words;
    this.hashes[entry] = hash;
    this.keys[entry] = keys;
    this.bytes[entry] = bytes;
    this.lasting[entry] = lasting;
    this.missed[entry] = missed;
    let place = hash >>> this.shift;
    while (table[place] !== 0) place = (place + 1) & (table.length - 1);
    table[place] = entry + 1;
  }

  private forgetLighterHalf(): void {
    const { count, names, starts, hashes, keys, bytes, lasting, missed } = this;
    const size = Math.min(count, PRUNING_SAMPLE);
    const sample = Float64Array.from({ length: size }, (_, index) => {
      const entry = Math.floor((index * count) / size);
      return bytes[entry]! + missed[entry]!;
    });
    const median = sample.sort()[(size - 1) >> 1]!;
    this.error = Math.max(this.error, median);
    this.count = 0;
    this.table.fill(0);
    for (let entry = 0, start = 0; entry < count; entry++) {
      const end = starts[entry + 1]!;
      if (bytes[entry]! + missed[entry]! > median) {
        for (let from = start, to = starts[this.count]!; from < end;) names[to++] = names[from++]!;
        this.append(end - start, hashes[entry]!, keys[entry]!, bytes[entry]!, lasting[entry]!, missed[entry]!);
      }
      start = end;
    }
  }
}
