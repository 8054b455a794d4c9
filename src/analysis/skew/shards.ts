// From the nodes' readings and rates to each shard's ratios.
import { compareToPeers } from '../../model/compare.js';
import { FULL } from '../../model/limits.js';
import { fullnessOf, type NodeState } from '../../model/reading.js';
import type { Measure, ShardReport } from '../../model/report.js';
import { ALL_RESOURCES, type Resource, RESOURCES } from '../../model/resources.js';
import { ENOUGH_TO_COMPARE, FEWEST_EVICTIONS_A_SECOND } from '../tuning.js';

export interface ShardState {
  shard: string;
  primary: NodeState;
  replicas: NodeState[];
}

/** What each primary's memory is a share of, where all of them have a `maxmemory`. */
export function memorySizes(primaries: { maxMemory?: number }[]): number[] | undefined {
  const sizes = primaries.map(({ maxMemory }) => maxMemory ?? 0);
  return sizes.includes(0) ? undefined : sizes;
}

function measure(shards: ShardState[], resource: Resource, bySize: boolean): Map<string, Measure> {
  const { measure: valueOf, ofBusiestNode, smallestDenominator } = RESOURCES[resource];
  const entries = shards.flatMap(({ shard, primary, replicas }) => {
    let [node, value] = [primary, valueOf(primary)];
    if (value === undefined) return [];
    for (const replica of ofBusiestNode ? replicas : []) {
      const candidate = valueOf(replica) ?? 0;
      if (candidate > value) [node, value] = [replica, candidate];
    }
    return [{ shard, node, value }];
  });
  const sizes = bySize ? memorySizes(entries.map(({ node }) => node.reading)) : undefined;
  const values = entries.map(({ value }) => value);
  return new Map(
    compareToPeers(values, smallestDenominator, sizes).map(({ ratio, excess }, index) => {
      const { shard, node, value } = entries[index] as (typeof entries)[number];
      return [shard, { node: node.address, value, ratio, excess }];
    }),
  );
}

/** In a cache that is full on every shard memory cannot differ, but keys and evictions can. */
function crowdingOf(shards: ShardState[]): Map<string, number> {
  if (shards.length < 2 || !shards.every(({ primary }) => (fullnessOf(primary.reading) ?? 0) >= FULL)) return new Map();
  const keysPerByte = ({ reading }: NodeState): number => Math.max(1, reading.keys ?? NaN) / (reading.maxMemory ?? NaN);
  // Not the mean of the two in the middle: one shard with many small keys would make both others of three look crowded.
  const densities = shards.map(({ primary }) => keysPerByte(primary)).sort((a, b) => a - b);
  const usual = densities[shards.length >> 1] ?? NaN;
  const evictions = measure(shards, 'evictions', true);
  return new Map(
    shards.map(({ shard, primary }) => {
      const { value = 0, ratio = 0 } = evictions.get(shard) ?? {};
      const fewestEvictions = Math.max(FEWEST_EVICTIONS_A_SECOND, ENOUGH_TO_COMPARE / primary.rateSeconds);
      const byKeys = usual * (primary.reading.maxMemory ?? 0) >= ENOUGH_TO_COMPARE ? usual / keysPerByte(primary) : 1;
      return [shard, Math.max(byKeys || 1, value >= fewestEvictions ? ratio : 0)];
    }),
  );
}

/** The shards whose labels are in `filling` are neither compared nor compared with. */
export function compareShards(shards: ShardState[], filling: ReadonlySet<string> = new Set()): ShardReport[] {
  const settled = shards.filter(({ shard }) => !filling.has(shard));
  const measured = ALL_RESOURCES.map((name) => [name, measure(settled, name, name === 'memory')] as const);
  const crowding = crowdingOf(settled);
  return shards.map(({ shard, primary }) => {
    const measures: ShardReport['measures'] = {};
    for (const [resource, byShard] of measured) if (byShard.has(shard)) measures[resource] = byShard.get(shard);
    const state = { fullness: fullnessOf(primary.reading), crowding: crowding.get(shard), filling: filling.has(shard) };
    return { shard, primary: primary.address, measures, ...state };
  });
}
