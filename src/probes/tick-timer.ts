// When a node's LRU clock will tick next.
import type { Gate, Send } from './gate.js';
import type { Probe } from './permissions.js';

export const TICK_MS = 1000;
/** The clock ticks in the first cron run after the server's second has turned. */
export const CRON_MS = 110;
/** The turn at the gate is taken this early, since another probe may have it, or the budget may be spent. */
const EARLY_MS = 150;
const BEFORE_TURN_MS = 25;
/** Each tick comes up to this much later than a second after the last. */
const MOST_DRIFT_MS = 15;

/** One look at the LRU clock. */
interface ClockLook {
  at: number;
  clock?: number | string;
}

export class TickTimer {
  /** The last look before the last tick that was seen, and how much later than a second each tick came. */
  private last?: { at: number; driftMs: number };

  constructor(private readonly gate: Gate) {}

  /** Of the tick that is nearest to now. Before one has been seen, it is never. */
  get expectedAt(): number {
    const { last } = this;
    return last ? last.at + this.ticksSince(this.gate.clock.now()) * (TICK_MS + last.driftMs) : Infinity;
  }

  note(at: number): void {
    const driftMs = (at - (this.last?.at ?? -Infinity)) / this.ticksSince(at) - TICK_MS;
    this.last = { at, driftMs: Math.abs(driftMs) < MOST_DRIFT_MS ? driftMs : 0 };
  }

  /** Has the gate to itself from a little before the server's second turns. */
  async atNextTurn<T>(probe: Probe, work: (send: Send) => Promise<T | undefined>): Promise<T | undefined> {
    const { gate } = this;
    await gate.pause(Math.max(0, this.untilNextTurn() - EARLY_MS));
    return gate.alone(probe, (send) => gate.pause(this.untilNextTurn()).then(() => work(send)));
  }

  /** Looks again and again, and gives the first look after the tick with the seconds since the last one before it. */
  async awaitTick<L extends ClockLook>(
    since: ClockLook | undefined,
    until: number,
    lookAgain: () => Promise<L | undefined>,
  ): Promise<{ first: L; lead: number } | undefined> {
    for (let before = since; before?.clock !== undefined && before.at < until;) {
      const now = await lookAgain();
      if (now && now.clock !== before.clock) {
        this.note(before.at);
        return { first: now, lead: (now.at - before.at) / 1000 };
      }
      before = now;
    }
    return undefined;
  }

  private ticksSince(at: number): number {
    return Math.max(1, Math.round((at - (this.last?.at ?? at)) / TICK_MS));
  }

  /** Without the server's time, its second turned at most one cron run before the last tick. */
  private untilNextTurn(): number {
    const { clock, link } = this.gate;
    const { serverTime } = link.reading;
    const turnedAt =
      serverTime === undefined ? this.last && this.last.at - CRON_MS : link.readAt - (serverTime % 1) * TICK_MS;
    return turnedAt === undefined ? 0 : TICK_MS - ((clock.now() - turnedAt + BEFORE_TURN_MS) % TICK_MS);
  }
}
