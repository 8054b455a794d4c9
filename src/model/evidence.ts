// All that a diagnosis is made from: plain data about a skewed node and its peers.
import type { Channel, ClientConnection } from './clients.js';
import { median } from './compare.js';
import type { Family } from './keys/families.js';
import type { Key } from './keys/name.js';
import type { CommandRates, NodeState } from './reading.js';
import type { Skew } from './report.js';
import type { KeyFacts, TagFacts } from './subject.js';

export interface NodeEvidence extends NodeState {
  /** How many its shard owns, in a Redis Cluster. */
  slots?: number;
  /** Absent until commandstats has been read twice. */
  commands?: CommandRates;
  /** Every command that it has run for clients since we began to watch. */
  commandsSeen?: ReadonlySet<string>;
  /** These three are absent until a search has asked, and where the node does not say. */
  connections?: ClientConnection[];
  channels?: Channel[];
  /** The keys that lie in slots which it does not own. */
  orphanedKeys?: number;
  /** The largest that were seen, largest first. */
  keys: KeyFacts[];
  tags: TagFacts[];
  /** The mean size of its sampled keys, without the largest few. */
  ordinaryKeyBytes: number;
  /** The names of those. */
  sampledKeys: Key[];
  /** Its memory by name pattern, as the last search saw it. */
  families: Family[];
}

export interface Evidence {
  skew: Skew;
  node: NodeEvidence;
  /** For each other shard, the node that stands for it. */
  peers: NodeEvidence[];
}

/** The skewed node's figure, and the median of its peers' for a node of its size. */
export interface Versus {
  own: number;
  peers: number;
}

export function versus({ node, peers }: Evidence, figure: (node: NodeEvidence) => number | undefined): Versus {
  return { own: figure(node) ?? 0, peers: median(peers.flatMap((peer) => figure(peer) ?? [])) };
}
