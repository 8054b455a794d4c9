// Everything that is particular to a resource. Ratios, flags, metrics, rules, dashboards and renderers read it here.
import { comparedMemory, type NodeState } from './reading.js';

export type Unit = 'bytes' | 'cores' | 'bytesPerSecond' | 'count';

interface Compared {
  measure(node: NodeState): number | undefined;
  /** Keeps the ratio finite beside idle peers. */
  smallestDenominator: number;
  /** Clients may read from replicas, so the shard's busiest node stands for it. Otherwise its primary does. */
  ofBusiestNode: boolean;
}

interface Alerting extends Compared {
  /** The smallest excess that counts by default. */
  floor: number;
  unit: Unit;
  /** For a heading, and the end of the alert's name. */
  title: string;
  /** As in "holds twice the memory of its peers". */
  verb: string;
  noun: string;
  /** What the value is, for its metric's help. */
  meaning: string;
  metrics: { value: string; excess: string };
}

function bandwidthOf({ rates }: NodeState): number | undefined {
  const [bytesIn, bytesOut] = [rates.get('bytesIn'), rates.get('bytesOut')];
  return bytesIn === undefined || bytesOut === undefined ? undefined : bytesIn + bytesOut;
}

/** These raise alerts and get causes. */
const ALERTING = {
  memory: {
    measure: ({ reading }) => comparedMemory(reading),
    smallestDenominator: 2 ** 20,
    ofBusiestNode: false,
    floor: 64 * 2 ** 20,
    unit: 'bytes',
    title: 'Memory',
    verb: 'holds',
    noun: 'memory',
    meaning: "the primary's used_memory less replication and AOF buffers",
    metrics: { value: 'redis_skew_shard_memory_bytes', excess: 'redis_skew_memory_excess_bytes' },
  },
  cpu: {
    measure: ({ rates }) => rates.get('cpuSeconds'),
    smallestDenominator: 0.001,
    ofBusiestNode: true,
    floor: 0.05,
    unit: 'cores',
    title: 'CPU',
    verb: 'uses',
    noun: 'CPU',
    meaning: "the busiest node's main thread, over the rate window",
    metrics: { value: 'redis_skew_shard_cpu_cores', excess: 'redis_skew_cpu_excess_cores' },
  },
  bandwidth: {
    measure: bandwidthOf,
    smallestDenominator: 1024,
    ofBusiestNode: true,
    floor: 2 ** 20,
    unit: 'bytesPerSecond',
    title: 'Bandwidth',
    verb: 'uses',
    noun: 'bandwidth',
    meaning: "the busiest node's client bytes in and out, over the rate window",
    metrics: {
      value: 'redis_skew_shard_bandwidth_bytes_per_second',
      excess: 'redis_skew_bandwidth_excess_bytes_per_second',
    },
  },
  connections: {
    measure: ({ reading }) => reading.clients,
    smallestDenominator: 1,
    ofBusiestNode: true,
    floor: 500,
    unit: 'count',
    title: 'Connections',
    verb: 'has',
    noun: 'connections',
    meaning: 'connected_clients of the node that has the most',
    metrics: { value: 'redis_skew_shard_connections', excess: 'redis_skew_connections_excess' },
  },
} as const satisfies Record<string, Alerting>;

/** These only get a ratio. */
const OTHERS = {
  keys: { measure: ({ reading }) => reading.keys, smallestDenominator: 1, ofBusiestNode: false },
  commands: { measure: ({ rates }) => rates.get('commands'), smallestDenominator: 1, ofBusiestNode: true },
  evictions: { measure: ({ rates }) => rates.get('evictions'), smallestDenominator: 1, ofBusiestNode: false },
  rss: { measure: ({ reading }) => reading.residentMemory, smallestDenominator: 2 ** 20, ofBusiestNode: false },
} satisfies Record<string, Compared>;

export const RESOURCES = { ...ALERTING, ...OTHERS };
export type Resource = keyof typeof RESOURCES;
export type SkewResource = keyof typeof ALERTING;
export const ALL_RESOURCES = Object.keys(RESOURCES) as Resource[];
export const SKEW_RESOURCES = Object.keys(ALERTING) as SkewResource[];

export const byResource = <T>(valueOf: (resource: SkewResource) => T): Record<SkewResource, T> =>
  Object.fromEntries(SKEW_RESOURCES.map((resource) => [resource, valueOf(resource)])) as Record<SkewResource, T>;
