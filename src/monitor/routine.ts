import type { Log } from '../app/log.js';
import { messageOf } from '../model/errors.js';
import { keepUp, readCommandStats } from '../search/measure.js';
import type { WatchedNode } from './node.js';

/** With the scrapes' own INFO, this stays under 0.3% of a core. */
const SHARE_OF_CORE = 0.002;

/** Runs each node's routine probes in the background, one at a time for each node. */
export class Routine {
  private readonly busy = new WeakSet<WatchedNode>();
  private readonly dueAt = new WeakMap<WatchedNode, number>();

  constructor(
    private readonly sampleEveryMs: number,
    private readonly log: Log,
  ) {}

  async visit(nodes: Iterable<WatchedNode>): Promise<void> {
    await Promise.all(
      [...nodes].filter((node) => node.state && !this.busy.has(node)).map((node) => this.visitNode(node)),
    );
  }

  private async visitNode(node: WatchedNode): Promise<void> {
    this.busy.add(node);
    try {
      await readCommandStats(node);
      if (performance.now() < (this.dueAt.get(node) ?? 0)) return;
      const [startedAt, spentBefore] = [performance.now(), node.link.usage.cpuSeconds];
      await keepUp(node);
      // A hunt's calls in between count too, which only makes the round rest longer.
      const restMs = ((node.link.usage.cpuSeconds - spentBefore) * 1000) / SHARE_OF_CORE;
      this.dueAt.set(node, startedAt + Math.max(this.sampleEveryMs, restMs));
    } catch (error) {
      this.log.debug(`Sampling ${node.member.address} failed and will be repeated: ${messageOf(error)}.`);
    } finally {
      this.busy.delete(node);
    }
  }
}
