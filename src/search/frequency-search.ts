// Finds the busiest keys under an LFU policy, by how quickly their counters rise. A counter stops at its top, and then
// shows a use only after the step down that every counter takes once a minute.
import { largest } from '../model/compare.js';
import { idOf } from '../model/subject.js';
import type { Poll, Wait } from '../model/traffic.js';
import { askUse } from '../probes/key-use.js';
import { BusyKeySearch, type Candidate, type Leads } from './busy-keys.js';

const [FIRST_COUNT, TOP_COUNT] = [5, 255];
/** The default of `lfu-log-factor`, which the exporter may not be allowed to read. Rates are checked against INFO. */
const LOG_FACTOR = 10;
const WATCHED = 200;
const [LOOKS_A_ROUND, LOOK_MS] = [4, 250];
/** Counters at the top need several minutes. */
const [ROUNDS, ROUNDS_AT_TOP] = [30, 300];

const usesPerStep = (count: number): number => Math.max(0, count - FIRST_COUNT) * LOG_FACTOR + 1;
const NO_COMMANDS = new Map();
const at = (seconds: number): Poll => ({ seconds, commands: NO_COMMANDS });

/** Time is scaled so that each step is like one use after a wait. */
export function stepsAsWaits(from: number, to: number, seconds: number): Wait[] {
  const [steps, scaled] = [to - from, seconds / usesPerStep((from + to) / 2)];
  if (from >= TOP_COUNT) return [];
  if (steps <= 0) return [{ lead: 0, before: at(scaled) }];
  if (to === TOP_COUNT) return [{ lead: 0, after: at(scaled / steps) }];
  const each = scaled / steps;
  return Array.from({ length: steps }, () => ({ lead: 0, before: at(each), after: at(each * 1.001) }));
}

/** Time without a step is added to the wait that it is part of. */
function appended(waits: Wait[], [first, ...rest]: Wait[]): Wait[] {
  const open = waits.at(-1);
  if (!first || !open || open.after) return first ? [first, ...rest] : [];
  waits.pop();
  const later = (poll?: Poll): Poll => at((open.before?.seconds ?? 0) + (poll?.seconds ?? 0));
  return [{ lead: 0, before: later(first.before), after: first.after && later(first.after) }, ...rest];
}

export class FrequencySearch extends BusyKeySearch {
  protected readonly hasBacklog = false;
  private readonly counts = new Map<Candidate, { count: number; at: number }>();

  constructor(node: BusyKeySearch['node'], leads: Leads) {
    super(node, 'FREQ', leads);
  }

  override get fewestRoundsToGiveUp(): number {
    return [...this.counts.values()].some(({ count }) => count >= TOP_COUNT - 1) ? ROUNDS_AT_TOP : ROUNDS;
  }

  protected async admit(keys: Candidate[]): Promise<void> {
    const counts = await askUse(this.gate, 'FREQ', keys);
    keys.forEach((key, index) => this.counts.set(key, { count: counts?.[index] ?? 0, at: -Infinity }));
    const costOf = ([{ bytes }, { count }]: [Candidate, { count: number }]): number => count ** 2 * (bytes + 2000);
    for (const [candidate] of largest(this.counts, costOf).slice(WATCHED)) this.counts.delete(candidate);
    this.pool.clear();
    for (const candidate of this.counts.keys()) this.pool.set(idOf(candidate), candidate);
  }

  protected async watch(): Promise<boolean> {
    const { gate, counts } = this;
    for (let looks = 0; looks < LOOKS_A_ROUND; looks++) {
      const [keys, now] = [[...this.pool.values()], gate.clock.now()];
      const seen = await askUse(gate, 'FREQ', keys);
      if (!seen) return false;
      // The minute has turned if any counter has fallen, and then those at the top fell too.
      const fall = Number(keys.some((key, index) => (seen[index] ?? Infinity) < (counts.get(key)?.count ?? 0)));
      for (const [index, candidate] of keys.entries()) {
        const [count, last] = [seen[index], counts.get(candidate) ?? { count: 0, at: -Infinity }];
        const seconds = (now - last.at) / 1000;
        const waits = count !== undefined && seconds < 1 ? stepsAsWaits(last.count - fall, count, seconds) : [];
        this.note(candidate, count === undefined ? undefined : appended(candidate.waits, waits));
        counts.set(candidate, { count: count ?? 0, at: now });
      }
      await gate.pause(LOOK_MS);
    }
    return true;
  }

  protected weighted(): [Candidate, number][] {
    return Array.from(this.pool.values(), (candidate) => [candidate, 1]);
  }
}
