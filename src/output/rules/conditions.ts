// What each shard alert looks for at one moment.
import { calmLimits, FULL, type Limits, ROOM } from '../../model/limits.js';
import { RESOURCES, type SkewResource } from '../../model/resources.js';
import { duration, lines, number, ratioOf, RECORDED, SHARD } from './promql.js';
import type { Condition } from './sustained.js';

/** Cores from which a main thread is saturated, and up to which it has recovered. */
const SATURATED = { over: 0.9, calm: 0.8 };

/** A shard that is filling has no ratio, but is known to hold little. */
const measuredIn = (resource: SkewResource): string =>
  resource === 'memory' ? `${ratioOf(resource)} or redis_skew_shard_refilling` : ratioOf(resource);

const SHARDS = `count without (shard) (group by (${SHARD}) (${ratioOf('memory')}))`;

/** Keeps the shards of clusters where, seen from one of `troubled`, at least half of its peers are not. */
export const unlikeHalfItsPeers = (troubled: string): string =>
  `and ignoring (shard) 2 * count without (shard) (${troubled}) - 1 <= ${SHARDS}`;

function beyond(resource: SkewResource, { threshold, floors }: Limits): string {
  return lines(
    `${ratioOf(resource)} > ${number(threshold)}`,
    `and ignoring (resource) ${RESOURCES[resource].metrics.excess} > ${number(floors[resource])}`,
  );
}

export function skewed(resource: SkewResource, limits: Limits): Condition {
  const tense = beyond(resource, calmLimits(limits));
  return { over: beyond(resource, limits), tense, measured: measuredIn(resource) };
}

export function crowded(limits: Limits): Condition {
  const past = ({ threshold }: Limits): string => `redis_skew_shard_crowding_ratio > ${number(threshold)}`;
  // The crowding ratio goes away when the shards get room, which is calm and not a gap.
  return { over: past(limits), tense: past(calmLimits(limits)), measured: measuredIn('memory') };
}

export function full(rateWindowMs: number): Condition {
  const fullness = 'redis_skew_shard_fullness_ratio';
  const sheds = `${ratioOf('evictions')} > 0 or rate(redis_skew_node_oom_errors_total[${duration(rateWindowMs)}]) > 0`;
  const pressedFrom = (share: number): string =>
    `(${fullness} >= ${share} or ${fullness} and ignoring (shard, resource) (${sheds}))`;
  const { tight, cornered } = RECORDED;
  return {
    inputs: [
      { record: tight, expr: `group by (${SHARD}) ${pressedFrom(ROOM)}` },
      // A shard without `maxmemory` is never tight.
      { record: cornered, expr: `${tight} ${unlikeHalfItsPeers(tight)}` },
    ],
    over: lines(pressedFrom(FULL), `and on (${SHARD}) ${cornered}`),
    tense: cornered,
    measured: measuredIn('memory'),
  };
}

export function saturated(limits: Limits): Condition {
  const busy = (cores: number, skew: Limits): string =>
    lines(`${RESOURCES.cpu.metrics.value} >= ${cores}`, `and ignoring (resource) ${beyond('cpu', skew)}`);
  const tense = busy(SATURATED.calm, calmLimits(limits));
  return { over: busy(SATURATED.over, limits), tense, measured: measuredIn('cpu') };
}
