// From a node's successive readings to its running totals and rates.
import { type Counter, COUNTERS, type Reading } from '../../model/reading.js';
import { Rates } from './rates.js';

export type Counts = Partial<Record<Counter, number>>;

const isNetwork = (name: Counter): boolean => name === 'bytesIn' || name === 'bytesOut';

export function hasRestarted(before: Reading, after: Reading): boolean {
  return before.runId !== after.runId || (after.runId === undefined && (after.uptime ?? 0) < (before.uptime ?? 0));
}

/** Replication bytes in and out between two readings. Unknown during a full sync on a server that does not count them. */
function replicationGrowth(before: Reading, after: Reading): Counts | undefined {
  const [was, is] = [before.replication, after.replication];
  if (is.bytesIn !== undefined && is.bytesOut !== undefined) {
    return { bytesIn: is.bytesIn - (was.bytesIn ?? 0), bytesOut: is.bytesOut - (was.bytesOut ?? 0) };
  }
  const stream = (is.offset ?? 0) - (was.offset ?? 0);
  if (was.syncing || is.syncing || was.fullSyncs !== is.fullSyncs || stream < 0) return undefined;
  return { bytesIn: after.isReplica ? stream : 0, bytesOut: stream * is.replicas };
}

/** How much each counter grew, without replication. Unknown after CONFIG RESETSTAT. */
function growthBetween(before: Reading, after: Reading): [Counter, number][] | undefined {
  const replication = replicationGrowth(before, after);
  const growth: [Counter, number][] = [];
  for (const name of COUNTERS) {
    const [was, is] = [before.counters[name], after.counters[name]];
    if (was === undefined || is === undefined) continue;
    // System and user time are rounded apart, so their sum can dip by a microsecond.
    const hasFallen = is < was - 1e-5;
    // Each save takes off the changes that it has stored.
    if (hasFallen && name !== 'changes') return undefined;
    if (hasFallen) growth.push([name, is]);
    else if (replication || !isNetwork(name)) growth.push([name, is - was - (replication?.[name] ?? 0)]);
  }
  return growth;
}

export class NodeCounters {
  /** They only grow until the node restarts, and leave out replication. */
  totals: Counts = {};
  /** Per second, and without the exporter's own work. */
  rates = new Map<Counter, number>();
  /** The time that they span, which is less than their window after our start or the node's. */
  rateSeconds = 0;
  /** Network counters have a window of their own, since only they are unknown during a full sync. */
  private windows: Rates<Counter>[] = [];
  private last?: { at: number; reading: Reading; own: Counts };
  /** May dip where replication is estimated from the offset, which runs ahead of what was sent. */
  private sums: Counts = {};

  constructor(private readonly windowSeconds: number) {}

  /** `at` is our own monotonic clock, in seconds. `own` are the running totals of our own work. Says whether the node restarted. */
  record(at: number, reading: Reading, own: Counts): boolean {
    const { last } = this;
    this.last = { at, reading, own };
    const isRestart = last !== undefined && hasRestarted(last.reading, reading);
    if (!last || isRestart || last.reading.loading) {
      this.windows = [new Rates(this.windowSeconds), new Rates(this.windowSeconds)];
      [this.sums, this.totals] = [{}, {}];
    } else {
      this.addInterval(last, at, reading, own);
    }
    const { bytesIn = 0, bytesOut = 0 } = reading.replication;
    const replication: Counts = { bytesIn, bytesOut };
    const totals: Counts = {};
    for (const name of COUNTERS) {
      const value = reading.counters[name];
      if (value === undefined) continue;
      this.sums[name] ??= value - (replication[name] ?? 0);
      totals[name] = Math.max(this.totals[name] ?? 0, this.sums[name]);
    }
    [this.totals, this.rateSeconds] = [totals, this.windows[0]?.seconds ?? 0];
    this.rates = new Map(this.windows.flatMap((window) => [...window.current()]));
    return isRestart;
  }

  private addInterval(last: NonNullable<NodeCounters['last']>, at: number, reading: Reading, own: Counts): void {
    const growth = growthBetween(last.reading, reading);
    // The server's clock is free of network delay, but may be stepped.
    const [ours, theirs] = [at - last.at, (reading.serverTime ?? NaN) - (last.reading.serverTime ?? NaN)];
    const seconds = theirs > 0 && Math.abs(theirs - ours) < 1 ? theirs : ours;
    for (const [name, amount] of growth ?? []) this.sums[name] = (this.sums[name] ?? 0) + amount;
    for (const [index, window] of this.windows.entries()) {
      const part = growth?.filter(([name]) => Number(isNetwork(name)) === index) ?? [];
      const ofClients = part.map(
        ([name, amount]) => [name, amount - ((own[name] ?? 0) - (last.own[name] ?? 0))] as const,
      );
      if (part.length === 0 || seconds <= 0) window.expire(at);
      else window.add(at, seconds, ofClients);
    }
  }
}
