// The one plain report that metrics, text, JSON and HTML are all made from. Keys in it are still raw bytes.
import type { Key, NameContext } from './keys/name.js';
import type { OpenSlot } from './plan.js';
import type { Counter } from './reading.js';
import type { Resource, SkewResource } from './resources.js';
import type { Cause, KeyFacts, TagFacts } from './subject.js';

export interface ClusterReport {
  name: string;
  up: boolean;
  /** Why the cluster is down, and the fix. */
  problem?: string;
  /** Why nodes that the cluster lists have never been reached, and the fix. */
  unreachable?: string;
  /** How often the exporter has met a fault of its own here. */
  faults: number;
  resharding: boolean;
  /** Milliseconds since the epoch. */
  readAt: number;
  threshold: number;
  nodes: NodeReport[];
  /** The shards whose primary answered, in slot order. */
  shards: ShardReport[];
  /** Worst first. */
  findings: Finding[];
  /** Only `diagnose` asks for these. */
  openSlots?: OpenSlot[];
}

export type Role = 'primary' | 'replica';

export interface NodeReport {
  address: string;
  /** Absent for a node whose shard owns no slots. */
  shard?: string;
  role: Role;
  slots?: number;
  state: 'up' | 'loading' | 'down';
  problem?: string;
  version?: string;
  maxmemoryPolicy?: string;
  usedMemory?: number;
  maxMemory?: number;
  keys?: number;
  totals: Partial<Record<Counter, number>>;
  /** What the names of its keys are masked with. */
  names?: NameContext;
  details: NodeDetails;
}

export type SampledSizes = Record<'mean' | 'p50' | 'p99' | 'max', number>;

export interface NodeDetails {
  sample?: SampledSizes & { ageSeconds: number };
  /** Each list holds a few entries, largest first. */
  largestKeys: KeyFacts[];
  hashTags: TagFacts[];
  hotKeys: HotKey[];
  commands: { command: string; cores: number }[];
  /** Whether the server permits each probe that was tried. */
  probes: Record<string, boolean>;
  /** The keyspace hits that the probes have caused. */
  probeHits?: number;
}

export interface HotKey {
  key: Key;
  command?: string;
  cpu: number;
  bandwidth: number;
}

/** One shard's use of one resource, against the median of the other shards. */
export interface Measure {
  node: string;
  value: number;
  excess: number;
  ratio: number;
}

export interface ShardReport {
  shard: string;
  primary: string;
  /** Without a peer to compare with, there is no measure. */
  measures: Partial<Record<Resource, Measure>>;
  /** The share of `maxmemory` in use. */
  fullness?: number;
  /** Only while every shard is full: how much more this one evicts, or how many more keys the others hold. */
  crowding?: number;
  /** It restarted empty or was flushed, and has not caught up. It then has no measures, and is no one's peer. */
  filling?: boolean;
}

export interface SearchStatus {
  /**
   * The last two have ended with the excess unexplained. `limited`: a probe that might have helped was not available.
   * `failed`: the exporter met a fault of its own.
   */
  state: 'searching' | 'finished' | 'limited' | 'failed';
  /** From 0 to 1. */
  progress: number;
  /** Since evidence last came in. */
  ageSeconds: number;
}

export interface Skew extends Measure {
  shard: string;
  resource: SkewResource;
  /** Every shard is full, so `ratio` is the shard's crowding and `excess` the bytes that it displaces. */
  crowded: boolean;
}

export interface Finding extends Skew {
  /** The node is not the shard's primary. */
  isReplica?: boolean;
  /** It is reached through a Tair proxy. */
  isProxied?: boolean;
  /** Largest share first. */
  causes: Cause[];
  search: SearchStatus;
  /** The load is in the rate window, but was not there at the last look. */
  easing?: boolean;
  /** The search is limited, and a traffic sample could tell more. */
  needsSampling?: boolean;
  /** Those of its node. */
  names?: NameContext;
}

/** A primary without slots is no shard's. */
export const isShardPrimary = ({ role, shard }: Pick<NodeReport, 'role' | 'shard'>): boolean =>
  role === 'primary' && shard !== undefined;

export const silentPrimaries = ({ nodes }: ClusterReport): NodeReport[] =>
  nodes.filter((node) => isShardPrimary(node) && node.state !== 'up');
