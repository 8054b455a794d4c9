import { isCompanion, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { Key } from '../../model/keys/name.js';
import { hashTagOf } from '../../model/keys/slot.js';
import type { Traffic } from '../../model/traffic.js';
import type { Load, LoadCase } from '../causes/rule.js';
import { foldTags } from '../causes/standouts.js';
import type { CommandRates } from '../skew/command-rates.js';
import { fromRanking } from './from-ranking.js';
import { fromSightings } from './from-sample.js';
import { type LoadFigures, Model } from './model.js';

/** Their overhead then falls on the calls that they come with. A flood of PINGs alone stays what it is. */
function withoutCompanions(figures: LoadFigures): CommandRates {
  const model = new Model(figures);
  const keyedCalls = sumOf([...figures.commands.keys()].filter(takesKeys), (name) => model.extra(name).calls);
  return new Map(
    [...figures.commands].filter(([name]) => !isCompanion(name) || model.extra(name).calls > 10 * keyedCalls),
  );
}

export function estimateLoads(traffic: Traffic, figures: LoadFigures): Load[] {
  const model = new Model({ ...figures, commands: withoutCompanions(figures) });
  return 'ranking' in traffic ? fromRanking(traffic.ranking, model) : fromSightings(traffic.sightings, model);
}

/** Sums the cheap loads by key and by tag. */
export function loadStandouts(loads: Load[], resource: LoadCase['resource']): LoadCase['standouts'] {
  const keys = new Map<Key, { key: Key; amount: number; isHugeValue: boolean }>();
  const tags = new Map<Key, number>();
  for (const load of loads.filter(({ isExpensive }) => !isExpensive)) {
    const { key, tag = key && hashTagOf(key) } = load;
    if (tag) tags.set(tag, (tags.get(tag) ?? 0) + load[resource]);
    if (key === undefined) continue;
    const { amount = 0, isHugeValue = false } = keys.get(key) ?? {};
    keys.set(key, { key, amount: amount + load[resource], isHugeValue: isHugeValue || load.isHugeValue });
  }
  return foldTags([...keys.values()], tags);
}
