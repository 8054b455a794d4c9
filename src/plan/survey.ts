import type { Holding } from '../causes/rule.js';

export interface SlotSize {
  slot: number;
  bytes: number;
  largestKey: number;
}

export interface SurveyedShard {
  node: string;
  /** Only in a Redis Cluster, where slots can be moved. */
  id?: string;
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

/** What a plan is made from. */
export interface Survey {
  shards: SurveyedShard[];
  /** The largest keys and tags. */
  holdings: Holding[];
}
