import { isPlainStringCommand, takesKeys, worksOn } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import type { CommandCounts } from '../../model/reading.js';
import type { RankedKey } from '../../model/traffic.js';
import type { Load } from '../causes/rule.js';
import { FEWEST_BYTES_PER_CALL, HUGE_VALUE_BYTES } from '../tuning.js';
import { fromSightings } from './from-sample.js';
import { type Model, NONE } from './model.js';

const totalOf = (all: CommandCounts[]): CommandCounts => ({
  calls: sumOf(all, 'calls'),
  seconds: sumOf(all, 'seconds'),
});

/** A ranking gives time and bytes, but no calls and mostly no command. Those are inferred from commandstats. */
export function fromRanking(ranking: RankedKey[], model: Model): Load[] {
  const { commands } = model.figures;
  const withKeys = [...commands.keys()].filter(takesKeys);
  const expensive = withKeys.filter((name) => model.isExpensive(name));
  const costly = largest(expensive, (name) => model.extra(name).seconds);
  const cheap = withKeys.filter((name) => !model.isExpensive(name));
  const cheapRate = totalOf(cheap.map((name) => commands.get(name) ?? NONE));
  const cheapExtra = totalOf(cheap.map((name) => model.extra(name)));
  const loads = ranking.map(({ key, tag, seconds, bytes, size = 0, type, command: logged }): Load => {
    // A ranking's second may be far busier than the window. Then the cheap commands cannot account for it either.
    const least = Math.min(seconds / 2, cheapRate.seconds || Number.MIN_VALUE);
    const fits = (name: string): boolean => worksOn(name, type ?? '') && model.extra(name).seconds >= least;
    const command = logged ?? (type === undefined ? undefined : costly.find(fits));
    const rate = command === undefined ? cheapRate : (commands.get(command) ?? NONE);
    const byTime = (seconds * rate.calls) / (rate.seconds || Infinity);
    // A key that was only slow once, as when an exporter sized it, has time but hardly any bytes.
    const calls = logged === undefined ? Math.min(byTime, bytes / FEWEST_BYTES_PER_CALL) : byTime;
    const cpu = model.cpuOf({ calls, seconds }, bytes, command === undefined ? cheapExtra : model.extra(command));
    const isExpensive = command !== undefined && !isPlainStringCommand(command);
    const isHugeValue = type === 'string' && size >= HUGE_VALUE_BYTES && bytes >= size / 2;
    return { command, key: tag === undefined ? key : undefined, tag, cpu, bandwidth: bytes, isExpensive, isHugeValue };
  });
  // What the ranked keys leave of an expensive command stays with the command.
  const rest = fromSightings([], model).filter(({ isExpensive }) => isExpensive);
  const unranked = Math.max(0, model.figures.bytesOut.own - sumOf(loads, 'bandwidth'));
  for (const load of rest) {
    const named = loads.filter(({ command }) => command === load.command);
    load.cpu = Math.max(0, load.cpu - sumOf(named, 'cpu'));
    load.bandwidth = Math.max(0, Math.min(unranked, load.bandwidth - sumOf(named, 'bandwidth')));
  }
  return [...loads, ...rest];
}
