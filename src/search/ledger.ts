import { largest, sumOf } from '../model/compare.js';
import { byTag, scaleUp } from '../analysis/tag-sizes.js';
import { Families, type Family } from '../model/keys/families.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { Key } from '../model/keys/name.js';
import type { SampledSizes } from '../model/report.js';
import { idOf, type KeyFacts, namesOf, type TagFacts } from '../model/subject.js';

const KEYS_KEPT = 32;
const TAGS_KEPT = 16;
const ROUNDS_KEPT = 8;
/** A tag must be this much of the sample, and seen this often, for the sample to size it. */
const [SMALLEST_TAG_SHARE, FEWEST_TAG_SIGHTINGS] = [0.02, 10];
/** A quick estimate that moves by more than this means that the key has changed. */
const UNCHANGED = 0.05;
/** A key of this many times the usual size says little of how many like it there are, so it counts once. */
const OUTSIZED = 10;

export interface KnownKey extends KeyFacts {
  /** The server's quick estimate, which `bytes` improves on once `isCloselyMeasured`. */
  quickBytes: number;
  isCloselyMeasured: boolean;
  /** Its size when its details were last asked for. */
  describedBytes?: number;
}

export interface MeasuredTag extends TagFacts {
  /** Set where its total comes from a scan over all keys, with the node's memory at that time. */
  scanned?: { at: number; usedMemory: number };
  /** How many keys its slot had. */
  slotKeys?: number;
}

/** What is known of one node's keys: a rolling sample, the largest keys seen, and the heaviest tags. It is bounded. */
export class Ledger {
  sample?: SampledSizes;
  sampledAt = -Infinity;
  /** The mean size without the sample's largest few, which say little of how many like them there are. */
  ordinaryKeyBytes = 0;
  sampledKeys: Key[] = [];
  /** As the last search counted them. */
  orphanedKeys = 0;
  /** From the last full scan, until a search begins anew. */
  scannedFamilies?: Family[];
  /** Largest first. */
  keys: KnownKey[] = [];
  /** Heaviest first. */
  readonly measuredTags = new Map<Key, MeasuredTag>();
  private rounds: KeyFacts[][] = [];
  private sampledTags: TagFacts[] = [];
  /** A search's own sample. It is larger than the rolling one, and stays as it is. */
  private basis: { drawn: KeyFacts[]; weight: number } = { drawn: [], weight: 0 };
  private tallied?: { outsized: string; families: Family[] };

  /** A key must be larger than this to be kept. */
  get floor(): number {
    return this.keys[KEYS_KEPT - 1]?.bytes ?? 0;
  }

  /** Heaviest first. */
  get tags(): TagFacts[] {
    const estimated = this.sampledTags.filter(({ tag }) => !this.measuredTags.has(tag));
    return largest([...this.measuredTags.values(), ...estimated], 'bytes');
  }

  /** Until there is a scan, the sample stands for the ordinary keys, beside the outsized ones that are known. */
  get families(): Family[] {
    if (this.scannedFamilies) return this.scannedFamilies;
    const known = this.keys.filter(({ bytes }) => bytes > OUTSIZED * this.ordinaryKeyBytes);
    const outsized = known.map(({ bytes }) => bytes).join();
    if (this.tallied?.outsized === outsized) return this.tallied.families;
    const [families, ids, { drawn, weight }] = [new Families(), new Set(known.map(idOf)), this.basis];
    for (const { key, db, bytes } of known) families.add({ key, db, amount: bytes });
    for (const { key, db, bytes } of drawn.filter((facts) => !ids.has(idOf(facts))))
      families.add({ key, db, amount: bytes }, weight);
    this.tallied = { outsized, families: families.list() };
    return this.tallied.families;
  }

  sampledTag(tag: Key): TagFacts | undefined {
    return this.sampledTags.find((facts) => facts.tag === tag);
  }

  forgetSample(): void {
    [this.rounds, this.scannedFamilies] = [[], undefined];
  }

  addSample(drawn: KeyFacts[], fair: boolean, nodeKeys: number, now: number): void {
    this.sampledAt = now;
    if (this.rounds.length === 0) {
      // An unfair sample has seen few slots, which matters only where a tag chooses the slot.
      const usable = drawn.filter(({ key }) => fair || hashTagOf(key) === undefined);
      [this.basis, this.tallied] = [{ drawn: usable, weight: nodeKeys / drawn.length }, undefined];
    }
    this.note(drawn);
    this.rounds = drawn.length === 0 && nodeKeys === 0 ? [] : [...this.rounds, drawn].slice(-ROUNDS_KEPT);
    const all = this.rounds.flat();
    this.sampledKeys = namesOf(all);
    const sizes = Float64Array.from(all, ({ bytes }) => bytes).sort();
    const at = (quantile: number): number => sizes[Math.ceil(quantile * sizes.length) - 1] ?? 0;
    const mean = (some: Float64Array): number => sumOf(some, (size) => size) / (some.length || 1);
    this.sample = all.length === 0 ? undefined : { mean: mean(sizes), p50: at(0.5), p99: at(0.99), max: at(1) };
    this.ordinaryKeyBytes = mean(sizes.subarray(0, Math.ceil(sizes.length * (1 - SMALLEST_TAG_SHARE))));
    const fewest = Math.max(FEWEST_TAG_SIGHTINGS, all.length * SMALLEST_TAG_SHARE);
    const seenOften = fair ? [...byTag(all)].filter(([, keys]) => keys.length >= fewest) : [];
    this.sampledTags = seenOften.map(([tag, keys]) => scaleUp(tag, keys, nodeKeys / all.length));
  }

  /** Takes quick estimates. A key that was measured closely keeps that correction. */
  note(measured: KeyFacts[]): void {
    const known = new Map(this.keys.map((entry) => [idOf(entry), entry]));
    const { floor } = this;
    for (const facts of measured) {
      const { key, db, bytes } = facts;
      const entry = known.get(idOf(facts));
      if (!entry) {
        if (bytes > floor && !facts.wholeName)
          known.set(idOf(facts), { key, db, bytes, quickBytes: bytes, isCloselyMeasured: false });
      } else if (Math.abs(bytes / entry.quickBytes - 1) > UNCHANGED || !entry.isCloselyMeasured) {
        const corrected = Math.round((entry.bytes * bytes) / entry.quickBytes);
        Object.assign(entry, { bytes: corrected, quickBytes: bytes, isCloselyMeasured: false });
      }
    }
    this.keys = largest(known.values(), 'bytes', KEYS_KEPT);
  }

  forget(isGone: (entry: KnownKey) => boolean): void {
    this.keys = this.keys.filter((entry) => !isGone(entry));
  }

  noteTag(facts: MeasuredTag): void {
    this.measuredTags.set(facts.tag, facts);
    const kept = largest(this.measuredTags.values(), 'bytes', TAGS_KEPT).filter(({ keys }) => keys > 0);
    this.measuredTags.clear();
    for (const tag of kept) this.measuredTags.set(tag.tag, tag);
  }
}
