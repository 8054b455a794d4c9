// Cancels the keys and tags that a peer has too.
import { largest } from '../../model/compare.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import { shapeOf } from '../../model/keys/patterns.js';
import type { Holding } from '../../model/subject.js';
import { SMALLEST_SHARE, SURE_ERRORS } from '../tuning.js';

/** A holding's `amount` is what it has beyond its twin. That is 0 where chance could account for it. */
export interface Compared extends Holding {
  whole: number;
  hasTwin: boolean;
}

/** `index:{a}:7` and `index:{b}:12` are of one kind. */
const narrowKindOf = ({ subject }: Holding): string =>
  subject.kind === 'key' ? shapeOf(subject.key.replace(hashTagOf(subject.key) ?? '', '')) : `\n${shapeOf(subject.tag)}`;

/** So are `inbox:alice` and `inbox:bob`, which share their first word and their punctuation. */
const wideKindOf = (holding: Holding): string => narrowKindOf(holding).replace(/(?<=[a-z].*[^a-z])[a-z]+/gi, '*');

const relativeError = ({ amount, error = 0 }: Holding): number => error / amount;

const gapOf = (one: Holding, other?: Holding): number => Math.abs(Math.log(one.amount / (other?.amount ?? 0)));

const outweighs = (one: Holding, other: Holding): boolean =>
  Math.log(one.amount / other.amount) > SURE_ERRORS * Math.hypot(relativeError(one), relativeError(other));

/** Pairs two lists in the order of their amounts. One that outweighs its match is passed over if the next fits better. */
function pairsOf(own: Compared[], peer: Compared[]): [Compared, Compared][] {
  const [mine, theirs] = [largest(own, 'amount'), largest(peer, 'amount')];
  const pairs: [Compared, Compared][] = [];
  while (mine[0] && theirs[0]) {
    const [one, other] = [mine[0], theirs[0]];
    if (outweighs(one, other) && gapOf(other, mine[1]) < gapOf(other, one)) mine.shift();
    else if (outweighs(other, one) && gapOf(one, theirs[1]) < gapOf(one, other)) theirs.shift();
    else pairs.push([mine.shift()!, theirs.shift()!]);
  }
  return pairs;
}

function cancel([one, other]: [Compared, Compared]): void {
  const beyond = (a: Compared, b: Compared): number => (outweighs(a, b) ? a.amount - b.amount : 0);
  const both = { error: Math.hypot(one.error ?? 0, other.error ?? 0), hasTwin: true };
  const [mine, theirs] = [beyond(one, other), beyond(other, one)];
  Object.assign(one, both, { amount: mine });
  Object.assign(other, both, { amount: theirs });
}

/** Twins are looked for among names of the same kind, and then among what is left and heavy, whatever its name. */
export function withoutTwins(own: Holding[], peer: Holding[], excess: number): Compared[] {
  const [mine = [], theirs = []] = [own, peer].map((all) =>
    all.map((one) => ({ ...one, whole: one.amount, hasTwin: false })),
  );
  for (const kindOf of [narrowKindOf, wideKindOf]) {
    const kinds = new Map([...mine, ...theirs].flatMap((one) => (one.hasTwin ? [] : [[one, kindOf(one)] as const])));
    for (const kind of new Set(kinds.values())) {
      const isOfKind = (one: Compared): boolean => kinds.get(one) === kind;
      pairsOf(mine.filter(isOfKind), theirs.filter(isOfKind)).forEach(cancel);
    }
  }
  const isHeavy = ({ amount }: Compared): boolean => amount >= excess * SMALLEST_SHARE;
  pairsOf(mine.filter(isHeavy), theirs.filter(isHeavy)).forEach(cancel);
  return mine;
}
