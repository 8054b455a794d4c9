import type { KeyFacts, TagFacts } from '../report/model.js';
import { type Key, keyFromBytes } from './name.js';
import { Tally } from './tally.js';

export interface LargeKey extends KeyFacts {
  /** The node's address, or the backup's path. */
  node?: string;
}

export type KeyDetails = Partial<Omit<LargeKey, 'key' | 'bytes'>>;

export interface PrefixFacts {
  prefix: Key;
  keys: number;
  bytes: number;
}

/** Each list comes largest first. */
export interface CensusResult {
  keys: LargeKey[];
  hashTags: TagFacts[];
  prefixes: PrefixFacts[];
  /** The totals of tags and prefixes come from a sample, or there were too many of them to count exactly. */
  estimated: boolean;
}

const [COLON, OPEN_BRACE, CLOSE_BRACE] = Buffer.from(':{}');
const OTHER_SEPARATORS = Buffer.from('_-./|#');
const IS_OTHER_SEPARATOR = Uint8Array.from({ length: 256 }, (_, byte) => Number(OTHER_SEPARATORS.includes(byte)));
const DEEPEST_PREFIX = 3;

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** `42`, `9f8c1` and `{7}` are ids; `user` and `v2` are names. */
function looksLikeId(name: Uint8Array, start: number, end: number): boolean {
  let digits = 0;
  for (let at = start; at < end; at++) {
    if (name[at] === OPEN_BRACE || (isDigit(name[at] as number) && (at === start || ++digits > 1))) return true;
  }
  return false;
}

/** Takes keys one at a time, and keeps the largest ones and the heaviest hash tags and prefixes in bounded memory. */
export class Census {
  /** The sums of what was added, with its weights. */
  totalKeys = 0;
  totalBytes = 0;
  /** A key of this size or less cannot enter the list of the largest. */
  sizeToBeat = -1;
  private largest: LargeKey[] = [];
  private sampled = false;
  private readonly tags = new Tally();
  private readonly prefixes = new Tally();

  constructor(private readonly top: number) {}

  /**
   * Adds the key named by `name[start, end)`. Neither `name` nor `details` is kept, so both may be reused.
   * In the totals the key stands for `weight` keys of its size; with 0 it only competes for the list of the largest.
   */
  add(name: Buffer, start: number, end: number, bytes: number, weight = 1, details?: KeyDetails): void {
    if (bytes > this.sizeToBeat) {
      this.largest.push({ ...details, db: details?.db ?? 0, key: keyFromBytes(name, start, end), bytes });
      if (this.largest.length >= this.top * (this.sizeToBeat < 0 ? 1 : 1.5)) this.trim();
    }
    if (weight !== 1) this.sampled = true;
    if (weight === 0) return;
    this.totalKeys += weight;
    this.totalBytes += bytes * weight;
    this.addToGroups(name, start, end, weight, bytes * weight);
  }

  result(groups = this.top): CensusResult {
    this.trim();
    return {
      keys: [...this.largest],
      hashTags: this.tags.heaviest(groups).map(({ name, ...totals }) => ({ tag: name, ...totals })),
      prefixes: this.prefixes.heaviest(groups).map(({ name, ...totals }) => ({ prefix: name, ...totals })),
      estimated: this.sampled || this.tags.error > 0 || this.prefixes.error > 0,
    };
  }

  /** `app:user:42:profile` counts under `app:` and `app:user:`: every prefix that ends before the first id. */
  private addToGroups(name: Buffer, start: number, end: number, keys: number, bytes: number): void {
    let segment = start;
    let depth = 0;
    let open = -1;
    let closed = false;
    for (let at = start; at < end; at++) {
      const byte = name[at];
      if (byte === COLON && depth < DEEPEST_PREFIX) {
        depth = depth > 0 && looksLikeId(name, segment, at) ? DEEPEST_PREFIX + 1 : depth + 1;
        if (depth <= DEEPEST_PREFIX) this.prefixes.add(name, start, at + 1, keys, bytes);
        segment = at + 1;
      } else if (byte === OPEN_BRACE && open < 0) {
        open = at;
      } else if (byte === CLOSE_BRACE && open >= 0 && !closed) {
        closed = true;
        if (at > open + 1) this.tags.add(name, open, at + 1, keys, bytes);
      }
    }
    if (depth === 0) this.addToStem(name, start, end, keys, bytes);
  }

  /** Without a colon, `session_ab12` counts under `session_`, `user42` under `user`, and `mylist` under nothing. */
  private addToStem(name: Buffer, start: number, end: number, keys: number, bytes: number): void {
    for (let at = start; at < end; at++) {
      const byte = name[at] as number;
      if (at > start && IS_OTHER_SEPARATOR[byte]) return this.prefixes.add(name, start, at + 1, keys, bytes);
      if (!isDigit(byte) && byte !== OPEN_BRACE) continue;
      if (at > start) this.prefixes.add(name, start, at, keys, bytes);
      return;
    }
  }

  private trim(): void {
    // SCAN may return a key twice.
    const distinct = new Map(this.largest.map((entry) => [`${entry.node} ${entry.db} ${entry.key}`, entry]));
    this.largest = [...distinct.values()].sort((a, b) => b.bytes - a.bytes).slice(0, this.top);
    this.sizeToBeat = this.largest[this.top - 1]?.bytes ?? this.sizeToBeat;
  }
}
