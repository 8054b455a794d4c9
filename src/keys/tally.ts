import { randomInt } from 'node:crypto';
import { type Key, keyFromBytes } from './name.js';

export interface Group {
  name: Key;
  keys: number;
  bytes: number;
}

export const TALLY_CAPACITY = 32_768;
/** Room for names, for each entry. Longer names are fine, but fewer of them fit. */
const MEAN_NAME_BYTES = 128;
const PRUNING_SAMPLE = 256;
/** Unknown to whoever chose the key names, so that they cannot be made to collide. */
const HASH_SEED = randomInt(2 ** 30);

/**
 * Sums keys and bytes by name in fixed memory, without allocating.
 *
 * It is exact until it fills up. Then it forgets the lighter half, as lossy counting does: a name heavier than
 * `error` is always present, and its total is never too high, and too low by at most `error`.
 */
export class Tally {
  /** The most bytes that a forgotten name can have had. */
  error = 0;
  private count = 0;
  /** Open addressing: an entry's index plus one, or 0 where free. */
  private readonly table: Int32Array;
  private readonly shift: number;
  private readonly hashes: Int32Array;
  /** Entry `i` is named by `names[edges[i], edges[i + 1])`. */
  private readonly names: Buffer;
  private readonly edges: Int32Array;
  private readonly keys: Float64Array;
  private readonly bytes: Float64Array;
  /** `error` at the time when each entry came in. */
  private readonly missed: Float64Array;

  constructor(private readonly capacity = TALLY_CAPACITY) {
    this.shift = Math.clz32(capacity * 4 - 1);
    this.table = new Int32Array(2 ** (32 - this.shift));
    this.hashes = new Int32Array(capacity);
    this.names = Buffer.alloc(capacity * MEAN_NAME_BYTES);
    this.edges = new Int32Array(capacity + 1);
    this.keys = new Float64Array(capacity);
    this.bytes = new Float64Array(capacity);
    this.missed = new Float64Array(capacity);
  }

  add(source: Uint8Array, start: number, end: number, keys: number, bytes: number): void {
    const { table, names, edges } = this;
    let hash = HASH_SEED;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (source[at] as number), 0x01000193);
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
    for (let place = hash >>> this.shift; table[place] !== 0; place = (place + 1) & (table.length - 1)) {
      const entry = (table[place] as number) - 1;
      if (this.hashes[entry] !== hash) continue;
      let at = start;
      let own = edges[entry] as number;
      if ((edges[entry + 1] as number) - own !== end - start) continue;
      while (at < end && source[at] === names[own++]) at++;
      if (at < end) continue;
      (this.keys[entry] as number) += keys;
      (this.bytes[entry] as number) += bytes;
      return;
    }
    if (this.makeRoom(end - start)) this.append(source, start, end, hash, keys, bytes, this.error);
    else this.error += bytes;
  }

  /** Heaviest first. */
  heaviest(limit: number): Group[] {
    const least = this.bytes.slice(0, this.count).sort()[Math.max(this.count - limit, 0)] ?? 0;
    const groups: Group[] = [];
    for (let entry = 0; entry < this.count; entry++) {
      const bytes = this.bytes[entry] as number;
      if (bytes < least) continue;
      const name = keyFromBytes(this.names, this.edges[entry], this.edges[entry + 1]);
      groups.push({ name, keys: Math.round(this.keys[entry] as number), bytes: Math.round(bytes) });
    }
    return groups.sort((a, b) => b.bytes - a.bytes || (a.name < b.name ? -1 : 1)).slice(0, limit);
  }

  private append(
    source: Uint8Array,
    start: number,
    end: number,
    hash: number,
    keys: number,
    bytes: number,
    missed: number,
  ): void {
    const { table, names } = this;
    const entry = this.count++;
    let own = this.edges[entry] as number;
    for (let at = start; at < end; at++) names[own++] = source[at] as number;
    this.edges[entry + 1] = own;
    this.hashes[entry] = hash;
    this.keys[entry] = keys;
    this.bytes[entry] = bytes;
    this.missed[entry] = missed;
    let place = hash >>> this.shift;
    while (table[place] !== 0) place = (place + 1) & (table.length - 1);
    table[place] = entry + 1;
  }

  private makeRoom(nameLength: number): boolean {
    if (nameLength > this.names.length / 2) return false;
    while (this.count === this.capacity || (this.edges[this.count] as number) + nameLength > this.names.length) {
      this.forgetLighterHalf();
    }
    return true;
  }

  private forgetLighterHalf(): void {
    const { count, names, edges, hashes, keys, bytes, missed } = this;
    const atMost = (entry: number): number => (bytes[entry] as number) + (missed[entry] as number);
    const size = Math.min(count, PRUNING_SAMPLE);
    const sample = Float64Array.from({ length: size }, (_, index) => atMost(Math.floor((index * count) / size)));
    const median = sample.sort()[(size - 1) >> 1] as number;
    this.error = Math.max(this.error, median);
    this.count = 0;
    this.table.fill(0);
    for (let entry = 0, start = 0; entry < count; entry++) {
      const end = edges[entry + 1] as number;
      if (atMost(entry) > median) {
        const hash = hashes[entry] as number;
        this.append(names, start, end, hash, keys[entry] as number, bytes[entry] as number, missed[entry] as number);
      }
      start = end;
    }
  }
}
