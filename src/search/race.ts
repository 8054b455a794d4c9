// Tells apart the keys of a saturated node, which are all in use again by the first ordinary look after a tick.
import { type Share, standingsOf } from '../analysis/load/shares.js';
import { PASSED_OVER_CALLS } from '../analysis/tuning.js';
import type { Place } from '../model/subject.js';
import type { Gaps } from '../model/traffic.js';
import { FirstUses, MOST_CLOSELY } from '../probes/first-uses.js';
import type { Gate } from '../probes/gate.js';

const MOST_ROUNDS = 400;
/** More keys than this are thinned out first, so many at a time. */
const [FEW_ENOUGH, MOST_SWEPT] = [6 * MOST_CLOSELY, 30_000];

export class Race<T extends Place> {
  /** The busiest keys, with their shares of the node's commands. */
  winners = new Map<T, Share>();
  isOver = false;
  private readonly firstUses: FirstUses;
  private readonly ticks: Gaps<T>[] = [];
  /** Keys that cannot win stay in the looks, as a clock for those that can. */
  private out: T[] = [];
  private rounds = 0;
  private isThinning = true;

  constructor(
    gate: Gate,
    private keys: T[],
  ) {
    this.firstUses = new FirstUses(gate);
  }

  /** Watches one tick. */
  async round(): Promise<void> {
    this.isThinning &&= this.keys.length > FEW_ENOUGH;
    const hasRun = this.keys.length > 0 && (await (this.isThinning ? this.thin() : this.compare()));
    this.isOver ||= !hasRun || ++this.rounds >= MOST_ROUNDS;
    if (this.isOver) this.firstUses.close();
  }

  private async thin(): Promise<boolean> {
    const [swept, waiting] = [this.keys.slice(0, MOST_SWEPT), this.keys.slice(MOST_SWEPT)];
    const gaps = await this.firstUses.sweep(swept);
    if (!gaps) return false;
    const left = swept.filter((key) => (gaps.get(key)?.unused ?? 0) < PASSED_OVER_CALLS);
    this.isThinning = gaps.size === 0 || left.length < 0.9 * swept.length || waiting.length > 0;
    this.keys = [...waiting, ...left];
    return true;
  }

  private async compare(): Promise<boolean> {
    const [entrants, waiting] = [this.keys.slice(0, MOST_CLOSELY), this.keys.slice(MOST_CLOSELY)];
    const gaps = await this.firstUses.closely([...entrants, ...this.out].slice(0, MOST_CLOSELY));
    if (!gaps) return false;
    this.ticks.push(gaps);
    const { left, out, winners, hasHope } = standingsOf([...entrants, ...this.out], this.ticks);
    [this.keys, this.out] = [[...left, ...waiting], out.slice(0, 2 * MOST_CLOSELY)];
    if (waiting.length === 0) [this.winners, this.isOver] = [winners, winners.size > 0];
    return hasHope;
  }
}
