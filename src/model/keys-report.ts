// What `keys` reports, from a live scan or from backups. Key names in it are still raw bytes.
import { compareToPeers, sumOf } from './compare.js';
import type { CensusResult } from './keys/census.js';
import { RESOURCES } from './resources.js';

/** One node, or one backup file. */
export interface NodeTotals {
  /** The node's address, or the backup's path. */
  node: string;
  keys: number;
  /** The sum of its keys' sizes. */
  bytes: number;
  /** Its bytes against the median of the others'. Absent when it has no peer. */
  ratio?: number;
  backup?: BackupFacts;
}

export interface BackupFacts {
  /** Such as `Redis 7.0.15`. */
  server?: string;
  /** Milliseconds since the epoch. */
  savedAt?: number;
  /** Keys that had expired by then. They count nowhere else. */
  expiredKeys: number;
  /** False when the server wrote no checksum. */
  checksummed: boolean;
}

export interface KeysReport extends CensusResult {
  totalKeys: number;
  totalBytes: number;
  nodes: NodeTotals[];
  /** The scan was interrupted, so larger keys may exist. */
  partial: boolean;
}

export function buildKeysReport(census: CensusResult, nodes: NodeTotals[], partial = false): KeysReport {
  const sizes = nodes.map(({ bytes }) => Math.round(bytes));
  // Nodes that were scanned to different depths cannot be compared.
  const comparisons = partial ? [] : compareToPeers(sizes, RESOURCES.memory.smallestDenominator);
  return {
    ...census,
    totalKeys: Math.round(sumOf(nodes, 'keys')),
    totalBytes: sumOf(sizes, Number),
    nodes: nodes.map((node, index) => ({
      ...node,
      keys: Math.round(node.keys),
      bytes: sizes[index] as number,
      ratio: comparisons[index]?.ratio,
    })),
    partial,
  };
}
