import type { Versus } from '../analysis/causes/rule.js';
import type { Skew } from '../analysis/skew/skews.js';
import { median } from '../model/compare.js';
import type { Cause, HotKey, Search } from '../model/report.js';
import type { WatchedNode } from '../monitor/node.js';

/** A skew as of the last reading, with the nodes that were compared. */
export interface Scene {
  skew: Skew;
  node: WatchedNode;
  /** For each other shard, the node that stands for it. */
  peers: WatchedNode[];
}

/** One way to look for causes. The watcher calls `step` again and again while the skew lasts. */
export interface Inquiry {
  /** All that were found, largest first. */
  readonly causes: Cause[];
  readonly search: Search;
  readonly hotKeys?: HotKey[];
  /** Does a short piece of work and brings the causes up to date. Gives false when there is nothing to do for now. */
  step(scene: Scene): Promise<boolean>;
}

export function versus({ node, peers }: Scene, figure: (node: WatchedNode) => number | undefined): Versus {
  return { own: figure(node) ?? 0, peers: median(peers.flatMap((peer) => figure(peer) ?? [])) };
}
