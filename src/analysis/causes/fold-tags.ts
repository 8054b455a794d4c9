// Decides whether a key or its tag is to blame.
import { addTo } from '../../model/compare.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import type { Key } from '../../model/keys/name.js';
import type { Holding, KeySubject } from '../../model/subject.js';
import { DOMINANT } from '../tuning.js';

/** Each byte or call ends up under a key or under a tag, never both. `tags` are totals that include the listed keys. */
export function foldTags(
  keys: (Omit<KeySubject, 'kind'> & Omit<Holding, 'subject'>)[],
  tags: Map<Key, number>,
): Holding[] {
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
    ...alone.map(({ key, db, facts, amount, error, isTied }): Holding => ({
      subject: { kind: 'key', key, db, facts },
      amount,
      error,
      isTied,
    })),
    ...[...rest].flatMap(([tag, amount]): Holding[] => (amount > 0 ? [{ subject: { kind: 'tag', tag }, amount }] : [])),
  ];
}
