import { calmLimits, type Limits } from '../../model/limits.js';
import type { ShardReport, Skew } from '../../model/report.js';
import { SKEW_RESOURCES, type SkewResource } from '../../model/resources.js';

function skewOf(report: ShardReport, resource: SkewResource, { threshold, floors }: Limits): Skew | undefined {
  const { shard, crowding } = report;
  const measure = report.measures[resource];
  if (!measure) return undefined;
  if (measure.ratio > threshold && measure.excess > floors[resource])
    return { ...measure, shard, resource, crowded: false };
  if (resource !== 'memory' || crowding === undefined || crowding <= threshold) return undefined;
  // Whatever crowds the shard takes the room of this many bytes of ordinary keys.
  return { ...measure, shard, resource, crowded: true, ratio: crowding, excess: measure.value * (1 - 1 / crowding) };
}

/** What is over the limits. Like an alert, a skew that `isOpen` lasts until it is calm. */
export function findSkews(
  shards: ShardReport[],
  limits: Limits,
  isOpen: (shard: string, resource: SkewResource) => boolean,
): Skew[] {
  const calm = calmLimits(limits);
  return shards.flatMap((report) =>
    SKEW_RESOURCES.flatMap((name) => skewOf(report, name, isOpen(report.shard, name) ? calm : limits) ?? []),
  );
}
