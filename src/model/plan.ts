import type { Holding } from '../analysis/causes/rule.js';
import type { Endpoint } from '../config/cluster.js';

export interface SlotSize {
  slot: number;
  bytes: number;
  largestKey: number;
}

export interface SurveyedShard {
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
export interface Survey {
  shards: SurveyedShard[];
  /** The largest keys and tags. */
  holdings: Holding[];
  openSlots: OpenSlot[];
}
