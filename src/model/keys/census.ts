import type { KeyFacts, TagFacts } from '../subject.js';
import { Groups } from './groups.js';
import { describeWhole, ROOM_FOR_LONG_NAMES, roomFor, shortFormOf } from './long-names.js';
import { type Key, keyFromBytes } from './name.js';
import { slotOf } from './slot.js';

export interface LargeKey extends KeyFacts {
  /** The node's address, or the backup's path. */
  node?: string;
}

export type KeyDetails = Partial<Omit<LargeKey, 'key' | 'bytes'>>;

export const slotOfListed = ({ key, wholeName }: Pick<LargeKey, 'key' | 'wholeName'>): number | undefined =>
  wholeName ? wholeName.slot : slotOf(key);

export interface PrefixFacts {
  prefix: Key;
  keys: number;
  bytes: number;
  /** The part of those bytes in keys without an expiry. Absent where too few of them were asked. */
  lastingShare?: number;
}

/** Each list comes largest first. */
export interface CensusResult {
  keys: LargeKey[];
  hashTags: TagFacts[];
  prefixes: PrefixFacts[];
  /** The totals of tags and prefixes come from a sample, or there were too many of them to count exactly. */
  estimated: boolean;
}

/** Takes keys one at a time, and keeps the largest ones and the heaviest hash tags and prefixes in bounded memory. */
export class Census {
  /** The sums of what was added, with its weights. */
  totalKeys = 0;
  totalBytes = 0;
  /** A key of this size or less cannot enter the list of the largest. */
  sizeToBeat = -1;
  /** By node, database and name, since SCAN may return a key twice. */
  private readonly largest = new Map<string, LargeKey>();
  private room = ROOM_FOR_LONG_NAMES;
  private readonly roomTaken = new Map<string, number>();
  private sampled = false;
  private readonly groups = new Groups();

  constructor(private readonly top: number) {}

  /**
   * Adds the key named by `name[start, end)`. Neither `name` nor `details` is kept, so both may be reused.
   * In the totals the key stands for `weight` keys of its size; with 0 it only competes for the list of the largest.
   */
  add(
    name: Buffer,
    start: number,
    end: number,
    bytes: number,
    weight = 1,
    details?: KeyDetails,
    expires = false,
  ): void {
    if (bytes > this.sizeToBeat) this.keep(name, start, end, bytes, details);
    if (weight !== 1) this.sampled = true;
    if (weight === 0) return;
    this.totalKeys += weight;
    this.totalBytes += bytes * weight;
    this.groups.add(name, start, end, weight, bytes * weight, expires ? 0 : bytes * weight);
  }

  /** `limit` is for the lists of tags and prefixes. */
  result(limit = this.top): CensusResult {
    const { tags, prefixes } = this.groups;
    return {
      keys: this.trim(),
      hashTags: tags.heaviest(limit).map(({ name, keys, bytes }) => ({ tag: name, keys, bytes })),
      prefixes: prefixes
        .heaviest(limit)
        .map(({ name, keys, bytes, lasting }) => ({ prefix: name, keys, bytes, lastingShare: lasting / (bytes || 1) })),
      estimated: this.sampled || tags.error > 0 || prefixes.error > 0,
    };
  }

  private keep(name: Buffer, start: number, end: number, bytes: number, details: KeyDetails = {}): void {
    const { node, db = 0 } = details;
    const room = details.wholeName ? 0 : roomFor(name, start, end);
    const long = room > 0 ? name.subarray(start, end) : undefined;
    const key = long ? shortFormOf(long) : keyFromBytes(name, start, end);
    const id = `${node} ${db} ${key}`;
    const entry: LargeKey = { key, bytes, ...details, db };
    if (long) {
      this.release(id);
      if (room > this.room) entry.wholeName = describeWhole(long);
      else {
        entry.key = keyFromBytes(long);
        this.roomTaken.set(id, room);
        this.room -= room;
      }
    }
    this.largest.set(id, entry);
    if (this.largest.size >= this.top * (this.sizeToBeat < 0 ? 1 : 1.5)) this.trim();
  }

  private release(id: string): void {
    this.room += this.roomTaken.get(id) ?? 0;
    this.roomTaken.delete(id);
  }

  private trim(): LargeKey[] {
    const ranked = [...this.largest].sort((a, b) => b[1].bytes - a[1].bytes);
    for (const [id] of ranked.splice(this.top)) {
      this.largest.delete(id);
      this.release(id);
    }
    this.sizeToBeat = ranked[this.top - 1]?.[1].bytes ?? this.sizeToBeat;
    return ranked.map((entry) => entry[1]);
  }
}
