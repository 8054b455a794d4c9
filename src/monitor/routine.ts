// Keeps what is known of a node true, skewed or not.
import type { Context } from '../model/settings.js';
import { readCommandStats } from '../probes/commands.js';
import { addTypes } from '../probes/sizes.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import { remeasureKeys, remeasureTag, sampleKeys } from '../search/measure.js';
import { SearchedNode } from '../search/searched-node.js';

export const KEYS_SHOWN = 3;
const [KEYS_AT_FIRST, KEYS_A_ROUND, KEYS_REMEASURED, TAGS_REMEASURED] = [200, 50, 8, 3];
const SAMPLE_EVERY_MS = 15_000;
/** With the scrapes' own INFO, this stays under 0.3% of a core. */
const SHARE_OF_CORE = 0.002;

async function sampleRound(node: SearchedNode): Promise<void> {
  const { ledger, gate } = node;
  const ledgerSize = ledger.keys.length;
  const shown = ledger.keys.filter(
    (it, rank) => it.isCloselyMeasured || (rank < KEYS_REMEASURED && it.bytes >= LARGE_KEY_BYTES),
  );
  await remeasureKeys(node, shown);
  // Those that move up in place of keys that have gone may be gone too.
  if (ledger.keys.length < ledgerSize) await remeasureKeys(node);
  await sampleKeys(node, ledger.sample ? KEYS_A_ROUND : KEYS_AT_FIRST);
  for (const facts of [...ledger.measuredTags.values()].slice(0, TAGS_REMEASURED)) await remeasureTag(node, facts);
  for (const entry of ledger.keys.slice(0, KEYS_SHOWN)) {
    if (entry.type === undefined && entry.bytes >= LARGE_KEY_BYTES) await addTypes(gate, [entry]);
  }
}

export class Routine {
  private isBusy = false;
  private dueAt = -Infinity;

  constructor(
    private readonly node: SearchedNode,
    private readonly context: Context,
  ) {}

  /** Runs the probes that are due, unless the last visit has not ended. It never rejects. */
  async visit(): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    const note = (error: unknown): unknown => this.context.faults.note(`Sampling ${this.node.address}`, error);
    await this.readCommands().catch(note);
    await this.sample().catch(note);
    this.isBusy = false;
  }

  private async readCommands(): Promise<void> {
    const stats = await readCommandStats(this.node.gate);
    if (stats) this.node.commands.record(this.context.clock.now() / 1000, stats);
  }

  private async sample(): Promise<void> {
    const [{ clock, settings }, { usage }] = [this.context, this.node.gate.link];
    const [startedAt, spentBefore] = [clock.now(), usage.cpuSeconds];
    if (startedAt < this.dueAt) return;
    await sampleRound(this.node);
    // A search's calls in between count too, which only makes the round rest longer.
    const restMs = ((usage.cpuSeconds - spentBefore) * 1000) / SHARE_OF_CORE;
    // A little early, so that it is due at the tick that comes after that long.
    this.dueAt = startedAt + Math.max(0.9 * Math.min(SAMPLE_EVERY_MS, settings.rateWindowMs), restMs);
  }
}
