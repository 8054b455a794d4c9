import { type Sighting, suspectsFlush, type Trace, traceShards } from '../analysis/skew/filling.js';
import type { ShardState } from '../analysis/skew/shards.js';
import { PATIENCE_WINDOWS } from '../analysis/tuning.js';
import { within } from '../model/clock.js';
import { countSlots } from '../model/keys/slot.js';
import { parseCommandStats } from '../redis/info.js';
import { asText } from '../redis/reply.js';
import type { WatchedNode } from './node.js';
import type { Roster } from './roster.js';

/** The counts are asked for only once, so they get this long even if a silent node has used up the deadline. */
const LEAST_WAIT_MS = 250;

async function countFlushes({ link }: WatchedNode): Promise<number | undefined> {
  const [reply] = await link.send('scrapes', [['INFO', 'commandstats']]).catch(() => []);
  const stats = parseCommandStats(asText(reply) ?? '');
  return stats.size === 0 ? undefined : (stats.get('flushall')?.calls ?? 0) + (stats.get('flushdb')?.calls ?? 0);
}

/** Remembers each shard from one reading to the next, to tell which are filling. */
export class Refills {
  /** By shard label. A shard that does not answer keeps its trace. */
  private traces = new Map<string, Trace & { primary: string }>();

  constructor(private readonly roster: Roster) {}

  /** Each primary's count of flushes by its address, but only if a shard has just turned out smaller than it was. */
  async askForFlushes(shards: ShardState[], waitMs: number): Promise<Map<string, number | undefined>> {
    const counts = new Map<string, number | undefined>();
    if (!suspectsFlush(this.sight(shards, counts))) return counts;
    const nodes = shards.flatMap(({ primary }) => this.roster.nodes.get(primary.address) ?? []);
    const asked = nodes.map(async (node) => counts.set(node.address, await countFlushes(node)));
    await within<unknown>(Math.max(waitMs, LEAST_WAIT_MS), Promise.all(asked), () => {});
    return counts;
  }

  /** Takes in a reading, and gives the labels of the shards that are filling. */
  update(shards: ShardState[], flushes: ReadonlyMap<string, number | undefined>): Set<string> {
    // A lone shard has no peer to be judged by, so its verdict waits for one.
    if (shards.length < 2) return new Set();
    const { clock, settings } = this.roster.context;
    const traces = traceShards(this.sight(shards, flushes), {
      at: clock.now() / 1000,
      patienceSeconds: (PATIENCE_WINDOWS * settings.rateWindowMs) / 1000,
      resharding: this.roster.isResharding,
    });
    const labels = new Set(this.roster.members.map(({ shard }) => shard));
    this.traces = new Map([...this.traces].filter(([shard]) => labels.has(shard)));
    for (const [index, { shard, primary }] of shards.entries())
      this.traces.set(shard, { ...(traces[index] as Trace), primary: primary.address });
    return new Set(shards.filter((_, index) => traces[index]?.refill).map(({ shard }) => shard));
  }

  private sight(shards: ShardState[], flushes: ReadonlyMap<string, number | undefined>): Sighting[] {
    const byPrimary = new Map([...this.traces.values()].map((trace) => [trace.primary, trace]));
    const primaries = new Set(shards.map(({ primary }) => primary.address));
    return shards.map(({ shard, primary: { address, reading } }) => {
      // A slot move keeps the primary and may hand on the label. A failover keeps the label.
      const ofLabel = this.traces.get(shard);
      const before = byPrimary.get(address) ?? (ofLabel && !primaries.has(ofLabel.primary) ? ofLabel : undefined);
      const cluster = this.roster.nodes.get(address)?.member.cluster;
      return { reading, slots: cluster && countSlots(cluster.slots), flushes: flushes.get(address), before };
    });
  }
}
