import { isPlainStringCommand, readsWholeValue, takesKeys, worksOn } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import type { RankedKey } from '../../model/traffic.js';
import { FEWEST_BYTES_PER_CALL, HUGE_VALUE_BYTES, RANKING_ERROR } from '../tuning.js';
import { fromSightings } from './from-sample.js';
import { type Load, type Model, NONE, totalOf, type Totals } from './model.js';

/** Adds what the loads of single keys leave of each expensive command. */
export function withRestOfCommands(loads: Load[], node: Totals, model: Model): Load[] {
  const rest = fromSightings([], node, model).filter(({ isExpensive }) => isExpensive);
  const unclaimed = Math.max(0, node.bytesOut - sumOf(loads, (load) => load.bytes * (load.weight ?? 1)));
  for (const load of rest) {
    const named = loads.filter(({ command }) => command === load.command);
    for (const field of ['calls', 'seconds', 'bytes'] as const)
      load[field] = Math.max(0, load[field] - sumOf(named, field));
    load.bytes = Math.min(unclaimed, load.bytes);
  }
  return [...loads, ...rest];
}

/** The server times a call by the wall clock, so one stall can be much of a key's second. A whole read's time follows its bytes. */
function withoutStall(load: Load, all: Load[]): Load {
  const alike = all.filter(({ command }) => command === load.command);
  if (!readsWholeValue(load.command ?? '') || load.bytes === 0) return load;
  const fair = (sumOf(alike, 'seconds') * load.bytes) / sumOf(alike, 'bytes');
  const part = Math.min(1, (2 * fair) / load.seconds);
  return { ...load, seconds: load.seconds * part, calls: load.calls * part };
}

/** A ranking gives time and bytes, but no calls and mostly no command. Those are inferred from commandstats. */
export function fromRanking(ranking: RankedKey[], node: Totals, model: Model): Load[] {
  const { commands } = node;
  const withKeys = [...commands.keys()].filter(takesKeys);
  const expensive = withKeys.filter((name) => model.isExpensive(name));
  const costly = largest(expensive, (name) => model.extra(name).seconds);
  const cheapRate = totalOf(
    withKeys.filter((name) => !model.isExpensive(name)).map((name) => commands.get(name) ?? NONE),
  );
  const loads = ranking.map(({ key, db, tag, seconds, bytes, size = 0, type, command: logged }): Load => {
    // A ranking's second may be far busier than the window. Then the cheap commands cannot account for it either.
    const least = Math.min(seconds / 2, cheapRate.seconds || Number.MIN_VALUE);
    const fits = (name: string): boolean => worksOn(name, type ?? '') && model.extra(name).seconds >= least;
    const command = logged ?? (type === undefined ? undefined : costly.find(fits));
    const rate = command === undefined ? cheapRate : (commands.get(command) ?? NONE);
    const byTime = (seconds * rate.calls) / (rate.seconds || Infinity);
    const isWholeValue = type === 'string' && bytes >= size / 2;
    // A key that was only slow once, as when an exporter sized it, has time but hardly any bytes.
    const calls =
      logged === undefined ? Math.min(byTime, bytes / (isWholeValue ? size / 2 : FEWEST_BYTES_PER_CALL)) : byTime;
    const error = logged === undefined ? Math.hypot(RANKING_ERROR, 1 / Math.sqrt(Math.max(4, calls))) : RANKING_ERROR;
    const isExpensive = command !== undefined && !isPlainStringCommand(command);
    const subject = tag === undefined ? { key, db } : { tag };
    const work = { calls, seconds: Math.min(seconds, rate.seconds), bytes };
    return { command, ...subject, ...work, error, isExpensive, isHugeValue: isWholeValue && size >= HUGE_VALUE_BYTES };
  });
  return withRestOfCommands(
    loads.map((load) => withoutStall(load, loads)),
    node,
    model,
  );
}
