// Sums loads by key, by tag and by name pattern.
import { addTo, largest } from '../../model/compare.js';
import { Families } from '../../model/keys/families.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import type { Key } from '../../model/keys/name.js';
import { idOf, tagOf } from '../../model/subject.js';
import { foldTags } from '../causes/fold-tags.js';
import type { Holdings } from '../causes/standouts.js';
import type { Load } from './model.js';

/** Lighter keys can neither be a cause nor hide one, and pairing them all would take long. */
const MOST_SINGLES = 64;

export function holdingsOf(loads: Load[], costOf: (load: Load) => number): Holdings {
  const keys = new Map<string, { key: Key; db?: number; amount: number; error: number; isTied?: boolean }>();
  const [tags, variances, families] = [new Map<Key, number>(), new Map<Key, number>(), new Families()];
  for (const load of loads) {
    const { key, db, isTied, weight = 1, tag = key && hashTagOf(key) } = load;
    const [amount, error] = [costOf(load), costOf(load) * load.error];
    if (tag) addTo(tags, tag, amount * weight);
    if (tag) addTo(variances, tag, (error * weight) ** 2);
    if (key === undefined || !(amount > 0)) continue;
    if (weight > 1) families.add({ key, db, amount }, weight, error);
    else {
      const known = keys.get(idOf(load)) ?? { amount: 0, error: 0 };
      keys.set(idOf(load), { key, db, isTied, amount: known.amount + amount, error: Math.hypot(known.error, error) });
    }
  }
  for (const one of keys.values()) families.add(one, 1, one.error);
  const singles = foldTags([...keys.values()], tags).map((holding) => {
    const variance = variances.get(tagOf(holding) ?? '');
    return variance === undefined ? holding : { ...holding, error: Math.sqrt(variance) };
  });
  return { singles: largest(singles, 'amount', MOST_SINGLES), families: families.list() };
}
