// A node's rates just now. Those of the rate window lag behind a load that stops, or that comes in bursts.
import { NodeCounters } from '../analysis/skew/counters.js';
import type { NodeState } from '../model/reading.js';
import type { Gate } from '../probes/gate.js';

const [SHORTEST_MS, LONGEST_MS] = [450, 3000];

type Mark = Awaited<ReturnType<Gate['read']>> & { at: number };

export class Pulse {
  private last?: Mark;
  private latest?: { at: number; state: Promise<NodeState> };

  constructor(private readonly gate: Gate) {}

  /** Over the last second or two. Callers that come together share it. */
  take(): Promise<NodeState> {
    const { last, latest } = this;
    const at = this.gate.clock.now();
    if (latest && at - latest.at < SHORTEST_MS) return latest.state;
    const start = last && at - last.at < LONGEST_MS ? Promise.resolve(last) : this.mark();
    this.latest = { at, state: start.then((mark) => this.since(mark)) };
    return this.latest.state;
  }

  async mark(): Promise<Mark> {
    return { ...(await this.gate.read()), at: this.gate.clock.now() };
  }

  async since(start: Mark): Promise<NodeState> {
    const leftMs = start.at + SHORTEST_MS - this.gate.clock.now();
    if (leftMs > 0) await this.gate.pause(leftMs);
    const end = (this.last = await this.mark());
    const counters = new NodeCounters((2 * (end.at - start.at)) / 1000);
    for (const { at, reading, own } of [start, end]) counters.record(at / 1000, reading, own);
    return { address: '', reading: end.reading, rates: counters.rates, rateSeconds: counters.rateSeconds };
  }
}
