// What INFO says of a node, and the figures that follow from it.
import type { Address } from './address.js';

export const COUNTERS = [
  'cpuSeconds',
  'bytesIn',
  'bytesOut',
  'commands',
  'evictions',
  'oomErrors',
  'misses',
  'connections',
  'redirects',
  'changes',
] as const;
export type Counter = (typeof COUNTERS)[number];

export interface Database {
  index: number;
  keys: number;
  expires: number;
}

export interface Reading {
  /** The server's clock, in seconds. */
  serverTime?: number;
  runId?: string;
  replicationId?: string;
  uptime?: number;
  version?: string;
  loading: boolean;
  isReplica: boolean;
  /** What a replica replicates. */
  upstream?: Address;
  clusterEnabled: boolean;
  /** A child process is saving. Idle times stand still meanwhile. */
  isForked: boolean;
  /** It is sending or receiving the keys of a slot. */
  isMigrating: boolean;
  /** The last RDB that it loaded, from disk or from a primary. Redis 6.2 does not say. */
  lastLoad?: { keys: number; expired: number };
  appendOnly: boolean;
  /** It was promoted before it had replicated a single write. */
  wasPromotedUnsynced: boolean;
  /** Shards behind a Tair proxy. */
  nodeCount?: number;
  usedMemory?: number;
  peakMemory?: number;
  residentMemory?: number;
  /** Values that are deleted, but whose memory is not free yet. */
  pendingFrees: number;
  maxMemory?: number;
  maxmemoryPolicy?: string;
  /** The replication backlog, replica buffers and the AOF buffer. */
  replicationMemory: number;
  /** What an empty server would use too. */
  baseMemory: number;
  /** What the tables of keys take, and the few other things that are neither data nor buffers. */
  tableMemory: number;
  notCountedForEviction: number;
  clientBuffers?: number;
  /** What is in no key: the bytes of scripts and of links to other nodes, and the keys that clients have it track. */
  overhead: Record<'scriptBytes' | 'scripts' | 'linkBytes' | 'trackedKeys' | 'trackedItems', number>;
  clients?: number;
  /** How many have a subscriber. */
  pubsub: Record<'channels' | 'shardChannels' | 'patterns', number>;
  /** How many more clients it would accept. 0 where it does not say. */
  freeConnections: number;
  keys?: number;
  /** Those with keys, fullest first. */
  databases: Database[];
  /** Network counters still include replication here. */
  counters: Partial<Record<Counter, number>>;
  replication: {
    bytesIn?: number;
    bytesOut?: number;
    offset?: number;
    replicas: number;
    fullSyncs?: number;
    syncing: boolean;
  };
  /** Over the last second or two. */
  recent: { bytesIn: number; commands: number };
}

export interface CommandCounts {
  calls: number;
  seconds: number;
}

export type CommandRates = Map<string, CommandCounts>;

export interface NodeState {
  address: string;
  reading: Reading;
  rates: ReadonlyMap<Counter, number>;
  rateSeconds: number;
}

export function comparedMemory({ usedMemory, replicationMemory }: Reading): number | undefined {
  return usedMemory === undefined ? undefined : Math.max(0, usedMemory - replicationMemory);
}

/** Memory less buffers and what an empty server takes. */
export function dataMemory(reading: Reading): number {
  return Math.max(0, (comparedMemory(reading) ?? 0) - reading.baseMemory - (reading.clientBuffers ?? 0));
}

export function fullnessOf({ usedMemory, maxMemory, notCountedForEviction }: Reading): number | undefined {
  if (usedMemory === undefined || !maxMemory) return undefined;
  return Math.max(0, usedMemory - notCountedForEviction) / maxMemory;
}
