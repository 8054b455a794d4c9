import type { Evidence } from '../model/evidence.js';
import type { Skew } from '../model/report.js';
import type { SearchedNode } from './searched-node.js';

/** A skew as of the last reading, with the nodes that were compared. */
export interface Scene {
  skew: Skew;
  node: SearchedNode;
  /** For each other shard, the node that stands for it. */
  peers: SearchedNode[];
}

export const evidenceOf = ({ skew, node, peers }: Scene): Evidence => ({
  skew,
  node: node.evidence,
  peers: peers.map((peer) => peer.evidence),
});
