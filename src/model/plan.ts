import type { Endpoint } from './address.js';
import type { Holding } from './subject.js';

export interface SlotSize {
  slot: number;
  bytes: number;
  largestKey: number;
}

export interface SizedShard {
  node: string;
  /** Only in a Redis Cluster, where slots can be moved. */
  id?: string;
  /** Where it is reached from here, which `address_map` can make another place than `node`. */
  dial?: Pick<Endpoint, 'host' | 'port' | 'fallbackHost'>;
  /** Absent for a primary without slots. */
  shard?: string;
  /** As the memory ratio counts it. */
  memory: number;
  replicationMemory: number;
  /** The part of its memory, beyond its peers', that is in none of its slots: buffers, scripts, orphaned keys. */
  overhead?: number;
  /** 0 for no limit. */
  maxMemory: number;
  /** Those that hold keys. */
  slots: SlotSize[];
}

/** A slot that some primary marks as migrating or importing. */
export interface OpenSlot {
  slot: number;
  /** The primaries that mark it. */
  nodes: string[];
  /** Absent where the markers do not lead from its owner to one other primary. */
  move?: { from: string; to: string };
}

/** What a plan is made from. */
export interface SizedCluster {
  shards: SizedShard[];
  /** The largest keys and tags. */
  holdings: Holding[];
  openSlots: OpenSlot[];
}

export interface Move extends SlotSize {
  from: SizedShard;
  to: SizedShard;
}

export interface Rebalance {
  moves: Move[];
  ratioBefore: number;
  ratioAfter: number;
}

export interface Resize {
  shards: number;
  /** Absent where the nodes have no limit. */
  maxMemory?: number;
  /** The fullest shard's memory once slots are spread by their bytes. */
  fullest: number;
  /** The same when each shard just gets as many slots as the others, as most tools and services do it. */
  fullestByCount: number;
}

export interface Plan extends Rebalance {
  fits: boolean;
  isSkewed: boolean;
  canMoveSlots: boolean;
  shards: (SizedShard & { memoryAfter: number })[];
  openSlots: OpenSlot[];
  resize?: Resize;
  /** Keys and tags that are more than a shard's fair share, with the smallest node that would hold each. */
  oversized: (Holding & { smallestNode: number })[];
  fairShare: number;
}

/** The memory ratio that a plan aims for. */
export const GOAL = 1.05;
/** MIGRATE holds both nodes until a key has arrived, so slots with keys from this size on move only as a last resort. */
export const SLOW_KEY_BYTES = 64 * 2 ** 20;
