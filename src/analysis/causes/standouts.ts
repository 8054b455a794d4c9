// Decides whether a key or its tag is to blame, and cancels what a peer has too.
import { addTo } from '../../model/compare.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import type { Key } from '../../model/keys/name.js';
import type { Holding, KeySubject } from '../../model/subject.js';
import { DOMINANT, OTHER_SHAPE_DISTANCE } from '../tuning.js';

/** Each byte or call ends up under a key or under a tag, never both. `tags` are totals that include the listed keys. */
export function foldTags(keys: (Omit<KeySubject, 'kind'> & { amount: number })[], tags: Map<Key, number>): Holding[] {
  const totals = new Map<Key, number>();
  for (const { key, amount } of keys) {
    const tag = hashTagOf(key);
    if (tag !== undefined) addTo(totals, tag, amount);
  }
  for (const [tag, amount] of tags) totals.set(tag, Math.max(amount, totals.get(tag) ?? 0));
  const rest = new Map(totals);
  const alone = keys.filter(({ key, amount }) => {
    const tag = hashTagOf(key);
    if (tag === undefined) return true;
    const isDominant = amount > DOMINANT * (totals.get(tag) ?? 0);
    if (isDominant) addTo(rest, tag, -amount);
    return isDominant;
  });
  return [
    ...alone.map(({ amount, ...key }): Holding => ({ subject: { kind: 'key', ...key }, amount })),
    ...[...rest].flatMap(([tag, amount]): Holding[] => (amount > 0 ? [{ subject: { kind: 'tag', tag }, amount }] : [])),
  ];
}

/** `index:{a}:7` and `index:{b}:12` have one shape. */
const shapeOf = ({ subject }: Holding): string =>
  (subject.kind === 'key' ? subject.key.replace(hashTagOf(subject.key) ?? '', '') : `\n${subject.tag}`)
    .slice(0, 256)
    .replace(/\d+/g, '');

/** Pairs each of the peer's holdings with the node's most similar one, by size and by name, and keeps what is left over. */
export function withoutTwins(own: Holding[], peer: Holding[]): Holding[] {
  const peerShapes = peer.map(shapeOf);
  const pairs = own.flatMap((mine) => {
    const shape = shapeOf(mine);
    return peer.map((theirs, index) => ({
      mine,
      theirs,
      distance:
        Math.abs(Math.log(mine.amount / theirs.amount)) + (shape === peerShapes[index] ? 0 : OTHER_SHAPE_DISTANCE),
    }));
  });
  const twins = new Map<Holding, number>();
  const taken = new Set<Holding>();
  for (const { mine, theirs } of pairs.sort((a, b) => a.distance - b.distance)) {
    if (twins.has(mine) || taken.has(theirs)) continue;
    twins.set(mine, theirs.amount);
    taken.add(theirs);
  }
  return own
    .map((mine) => ({ ...mine, amount: mine.amount - (twins.get(mine) ?? 0) }))
    .filter(({ amount }) => amount > 0);
}
