import type { CommandCounts } from '../redis/info.js';
import { Rates } from './rates.js';

export type CommandRates = Map<string, CommandCounts>;

/** What exporters run, which applications may run too. Redis 6.2 counts subcommands under their command. */
const PROBE_COMMAND =
  /^(scan|randomkey|eval(sha)?(_ro)?|memory( usage)?|object.*|cluster( (slot-stats|(count|get)keysinslot))?|slowlog.*|commandlog.*|hotkeys.*|monitor|wait)$/;
/** Every probe of every exporter lies between two INFO calls, and takes less than 5 ms. */
const PROBE_SECONDS_PER_INFO = 0.0025;

/** Takes out as much of those commands as exporters can account for, whichever exporter ran them. */
function withoutProbes(rates: CommandRates): CommandRates {
  const allowance = (rates.get('info')?.calls ?? 0) * PROBE_SECONDS_PER_INFO;
  for (const [command, { calls, seconds }] of rates) {
    if (!PROBE_COMMAND.test(command)) continue;
    if (seconds <= allowance) rates.delete(command);
    else rates.set(command, { calls: calls * (1 - allowance / seconds), seconds: seconds - allowance });
  }
  return rates;
}

/** Calls and time a second for each command, from successive readings of commandstats. */
export class CommandHistory {
  /** Absent until two readings are in. */
  rates?: CommandRates;
  private readonly calls: Rates;
  private readonly seconds: Rates;
  private last?: { at: number; stats: CommandRates };

  constructor(windowSeconds: number) {
    this.calls = new Rates(windowSeconds);
    this.seconds = new Rates(windowSeconds);
  }

  record(at: number, stats: CommandRates): void {
    const { last } = this;
    this.last = { at, stats };
    const wasReset = [...(last?.stats ?? [])].some(([command, { calls }]) => (stats.get(command)?.calls ?? 0) < calls);
    if (!last || wasReset) return;
    const used = [...stats].filter(([command, { calls }]) => calls > (last.stats.get(command)?.calls ?? 0));
    for (const field of ['calls', 'seconds'] as const) {
      this[field].add(
        at,
        at - last.at,
        used.map(([command, now]) => [command, now[field] - (last.stats.get(command)?.[field] ?? 0)]),
      );
    }
    const seconds = this.seconds.current();
    if (seconds.size === 0) return;
    this.rates = withoutProbes(
      new Map(
        [...this.calls.current()].map(([command, calls]) => [command, { calls, seconds: seconds.get(command) ?? 0 }]),
      ),
    );
  }
}
