// The one plain report that metrics, text, JSON and HTML are all made from. Keys in it are still raw bytes.
import type { WholeName } from './keys/long-names.js';
import type { Key, NameContext } from './keys/name.js';
import type { Resource, SkewResource } from './limits.js';
import type { OpenSlot } from './plan.js';

export interface ClusterReport {
  name: string;
  up: boolean;
  /** Why the cluster is down, and the fix. */
  problem?: string;
  resharding: boolean;
  /** Milliseconds since the epoch. Every other time here is on the monotonic clock. */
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
  evidence: NodeEvidence;
}

export type Counter = 'cpuSeconds' | 'bytesIn' | 'bytesOut' | 'commands' | 'evictions' | 'oomErrors';

export interface NodeEvidence {
  sample?: { at: number; mean: number; p50: number; p99: number; max: number };
  /** Each list holds a few entries, largest first. */
  largestKeys: KeyFacts[];
  hashTags: TagFacts[];
  hotKeys: HotKey[];
  commands: { command: string; cores: number }[];
  /** Whether the server permits each probe that was tried. */
  probes: Record<string, boolean>;
}

export interface KeyFacts {
  key: Key;
  bytes: number;
  db: number;
  type?: string;
  encoding?: string;
  /** For a string, its length. */
  elements?: number;
  /** Absent for a key that does not expire. */
  ttlMs?: number;
  /** Set where the name was too long to fetch or keep. `key` is then a short form, which no server knows. */
  wholeName?: WholeName;
}

export interface TagFacts {
  /** With its braces. */
  tag: Key;
  keys: number;
  bytes: number;
}

export interface HotKey {
  key: Key;
  command?: string;
  cores: number;
  bytesPerSecond: number;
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

export type CauseName =
  'big_key' | 'hash_tag' | 'hot_key' | 'expensive_command' | 'uneven_slots' | 'client_buffers' | 'unexplained';

export interface Cause {
  cause: CauseName;
  /** How much of the excess it explains, from 0 to 1. */
  share: number;
  command?: string;
  key?: Key;
  tag?: Key;
  /** What is known of `key`. */
  facts?: KeyFacts;
}

export interface Search {
  /** `limited`: it ended with the excess unexplained, and a probe that might have helped was not available. */
  state: 'searching' | 'finished' | 'limited';
  /** From 0 to 1. */
  progress: number;
  /** When evidence last came in. */
  updatedAt: number;
}

export interface Finding extends Measure {
  shard: string;
  resource: SkewResource;
  /** Every shard is full, so `ratio` is the shard's crowding and `excess` the bytes that it displaces. */
  crowded: boolean;
  /** Largest share first. */
  causes: Cause[];
  search: Search;
  /** Those of its node. */
  names?: NameContext;
}

/** The primaries that own slots and gave no data. */
export const silentPrimaries = ({ nodes }: ClusterReport): NodeReport[] =>
  nodes.filter(({ role, shard, state }) => role === 'primary' && shard !== undefined && state !== 'up');
