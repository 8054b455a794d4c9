// Sums the memory or load of keys by name pattern, and learns the patterns from the keys.
import { addTo, largest } from '../compare.js';
import { detached } from '../detached.js';
import type { Key } from './name.js';
import { shapeOf, widerPatterns } from './patterns.js';

const MEMBERS_KEPT = 10;
/** A word that is part of a family's name comes up in more keys than this. */
const RARE = 2;
/** So many rare names that differ in one place show that an id stands there. */
const FEWEST_SIBLINGS = 4;
const MOST_SHAPES = 4000;
/** The keys of one band differ by at most this factor. */
const BAND_WIDTH = 4;

export interface Member {
  key: Key;
  db?: number;
  amount: number;
}

export interface Band {
  keys: number;
  amount: number;
  /** Of `amount`, from sampling and from the errors of single keys. */
  variance: number;
}

export interface Family {
  pattern: Key;
  /** By the logarithm of a key's amount, so that a few outsized keys stay apart from their many namesakes. */
  bands: Map<number, Band>;
  sightings: number;
  /** Its heaviest keys, heaviest first. */
  members: Member[];
}

const emptyFamily = (pattern: Key): Family => ({ pattern, bands: new Map(), sightings: 0, members: [] });

function join(into: Family, { bands, sightings, members }: Omit<Family, 'pattern'>): Family {
  for (const [index, band] of bands) {
    const { keys = 0, amount = 0, variance = 0 } = into.bands.get(index) ?? {};
    into.bands.set(index, { keys: keys + band.keys, amount: amount + band.amount, variance: variance + band.variance });
  }
  into.sightings += sightings;
  if ((members[0]?.amount ?? 0) > (into.members[MEMBERS_KEPT - 1]?.amount ?? 0)) {
    const byKey = new Map([...into.members, ...members].map((member) => [member.key, member]));
    into.members = largest(byKey.values(), 'amount', MEMBERS_KEPT);
  }
  return into;
}

export class Families {
  private byPattern = new Map<Key, Family>();

  /** The key stands for `weight` keys like it. `error` is the standard error of its own amount. */
  add({ key, db, amount }: Member, weight = 1, error = 0): void {
    if (!(amount > 0 && weight > 0)) return;
    const variance = weight * (weight - 1) * amount ** 2 + (weight * error) ** 2;
    const band = Math.floor(Math.log(amount) / Math.log(BAND_WIDTH));
    const bands = new Map([[band, { keys: weight, amount: amount * weight, variance }]]);
    this.put(shapeOf(key), { bands, sightings: 1, members: [{ key, db, amount }] });
    if (this.byPattern.size < MOST_SHAPES) return;
    this.byPattern = new Map(largest(this.list(), heaviest, MOST_SHAPES / 2).map((one) => [one.pattern, one]));
  }

  list(): Family[] {
    const rare = [...this.byPattern.values()].filter(({ sightings }) => sightings <= RARE);
    const choices = rare.map((family) => ({ family, wider: widerPatterns(family.pattern) }));
    const siblings = new Map<Key, number>();
    for (const pattern of choices.flatMap(({ wider }) => wider)) addTo(siblings, pattern, 1);
    for (const { family, wider } of choices) {
      const pattern = wider.find((one) => (siblings.get(one) ?? 0) >= FEWEST_SIBLINGS);
      if (pattern === undefined) continue;
      this.byPattern.delete(family.pattern);
      this.put(pattern, family);
    }
    return [...this.byPattern.values()];
  }

  private put(pattern: Key, part: Omit<Family, 'pattern'>): void {
    const family = this.byPattern.get(pattern) ?? emptyFamily(detached(pattern));
    this.byPattern.set(family.pattern, join(family, part));
  }
}

const heaviest = ({ bands }: Family): number => Math.max(...Array.from(bands.values(), ({ amount }) => amount));
