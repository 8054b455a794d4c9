// What each shard alert looks for at one moment.
import { calmLimits, FULL, type Limits, ROOM } from '../../model/limits.js';
import { RESOURCES, type SkewResource } from '../../model/resources.js';
import { CLUSTER, duration, group, lines, NODE, number, ratioOf, RECORDED, SHARD } from './promql.js';
import type { Condition } from './sustained.js';

/** Cores from which a main thread is saturated, and up to which it has recovered. */
const SATURATED = { over: 0.9, calm: 0.8 };

/** A shard that is filling has no ratio, but is known to hold little. */
const measuredIn = (resource: SkewResource): string =>
  resource === 'memory' ? `${ratioOf(resource)} or redis_skew_shard_refilling` : ratioOf(resource);

function beyond(resource: SkewResource, { threshold, floors }: Limits): string {
  return lines(
    `${ratioOf(resource)} > ${number(threshold)}`,
    `and ignoring (resource) ${RESOURCES[resource].metrics.excess} > ${number(floors[resource])}`,
  );
}

export function skewed(resource: SkewResource, limits: Limits): Condition {
  return {
    over: beyond(resource, limits),
    tense: beyond(resource, calmLimits(limits)),
    measured: measuredIn(resource),
  };
}

export function crowded(limits: Limits): Condition {
  const past = ({ threshold }: Limits): string => `redis_skew_shard_crowding_ratio > ${number(threshold)}`;
  // The crowding ratio goes away when the shards get room, which is calm and not a gap.
  return { over: past(limits), tense: past(calmLimits(limits)), measured: measuredIn('memory') };
}

export function full(rateWindowMs: number): Condition {
  const pressedFrom = (share: number): string =>
    group(
      `redis_skew_shard_fullness_ratio >= ${share}`,
      `or ${group(
        'redis_skew_shard_fullness_ratio',
        `and on (${NODE}) (${ratioOf('evictions')} > 0 or rate(redis_skew_node_oom_errors_total[${duration(rateWindowMs)}]) > 0)`,
      )}`,
    );
  const shards = `count by (${CLUSTER}) (group by (${SHARD}) (${ratioOf('memory')}))`;
  // The tight shards of clusters where at least half of their peers are not. A shard without `maxmemory` never is.
  const tense = lines(
    RECORDED.tight,
    `and on (${CLUSTER}) 2 * count by (${CLUSTER}) (${RECORDED.tight}) - 1 <= ${shards}`,
  );
  return {
    inputs: [{ record: RECORDED.tight, expr: `group by (${SHARD}) ${pressedFrom(ROOM)}` }],
    over: lines(pressedFrom(FULL), `and on (${SHARD}) ${group(tense)}`),
    tense,
    measured: measuredIn('memory'),
  };
}

export function saturated(limits: Limits): Condition {
  const busy = (cores: number, skew: Limits): string =>
    lines(`${RESOURCES.cpu.metrics.value} >= ${cores}`, `and ignoring (resource) ${group(beyond('cpu', skew))}`);
  return {
    over: busy(SATURATED.over, limits),
    tense: busy(SATURATED.calm, calmLimits(limits)),
    measured: measuredIn('cpu'),
  };
}
