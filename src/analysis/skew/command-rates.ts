import { largest, sumOf } from '../../model/compare.js';
import type { CommandRates } from '../../model/reading.js';
import {
  FEWEST_KEYS_A_BATCH,
  MONITORING_INFO_CALLS,
  PROBE_SECONDS,
  SECONDS_PER_KEY_SCANNED,
  TIMING_INFO_CALLS,
} from '../tuning.js';
import { Rates } from './rates.js';

/** What exporters run that applications seldom do. Redis 6.2 counts subcommands under their command. */
const PROBE_COMMAND =
  /^(randomkey|memory( usage)?|object.*|cluster( (slot-stats|(count|get)keysinslot))?|slowlog.*|commandlog.*|hotkeys.*|monitor|wait|client( (setname|no-touch|list|id))?|pubsub.*|xinfo.*|readonly)$/;

/** Takes out as much of each command as exporters can account for, whichever exporter ran it. */
function withoutProbes(rates: CommandRates): CommandRates {
  const callsOf = (...commands: string[]): number => sumOf(commands, (command) => rates.get(command)?.calls ?? 0);
  const [probes, sized] = [
    callsOf('info') / 2,
    callsOf('memory', 'memory usage', 'object', 'object idletime', 'object freq'),
  ];
  const readOnlyScripts = callsOf('evalsha_ro', 'eval_ro');
  // A scrape sends one DBSIZE with each INFO, and at most one CLUSTER NODES.
  const scrapes = Math.min(callsOf('info'), callsOf('dbsize'));
  const listings = callsOf('scan', 'randomkey');
  const batches = Math.min(probes, readOnlyScripts + Math.min(listings, sized / FEWEST_KEYS_A_BATCH));
  // A scan uses plain EVAL only where it cannot have EVAL_RO.
  const scanCommand = readOnlyScripts > 0 ? /^(scan|eval(sha)?_ro)$/ : /^(scan|eval(sha)?)$/;
  const timingCalls =
    2 * (sized + callsOf('scan')) + (callsOf('object', 'object idletime') > 0 ? TIMING_INFO_CALLS : 0);
  for (const [command, { calls, seconds }] of rates) {
    let ours = 0;
    if (PROBE_COMMAND.test(command)) ours = (probes * PROBE_SECONDS) / seconds;
    // Where the application runs scripts too, a scan's few take no more than the commands in them.
    else if (/^eval(sha)?$/.test(command) && calls > 2 * probes)
      ours = Math.min(0.5, (batches && sized * SECONDS_PER_KEY_SCANNED) / seconds);
    else if (scanCommand.test(command)) ours = batches === 0 ? 0 : (batches * PROBE_SECONDS) / seconds;
    else if (command === 'dbsize' || command === 'cluster nodes') ours = (scrapes + 1) / calls;
    else if (command === 'info') ours = (scrapes + timingCalls + MONITORING_INFO_CALLS) / calls;
    if (ours < 1) rates.set(command, { calls: calls * (1 - ours), seconds: seconds * (1 - ours) });
    else rates.delete(command);
  }
  return rates;
}

const COMMANDS_SHOWN = 3;

/** Calls and time a second for each command, from successive readings of commandstats. */
export class CommandHistory {
  /** Absent until two readings are in. */
  rates?: CommandRates;
  /** All that clients have run since the first reading. */
  readonly seen = new Set<string>();
  /** The few that take the most time. */
  costliest: { command: string; cores: number }[] = [];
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
      const growth = used.map(([name, now]) => [name, now[field] - (last.stats.get(name)?.[field] ?? 0)] as const);
      this[field].add(at, at - last.at, growth);
    }
    const seconds = this.seconds.current();
    if (seconds.size === 0) return;
    const rates: CommandRates = new Map();
    for (const [name, calls] of this.calls.current()) rates.set(name, { calls, seconds: seconds.get(name) ?? 0 });
    this.rates = withoutProbes(rates);
    for (const command of this.rates.keys()) this.seen.add(command);
    const costs = Array.from(this.rates, ([command, rate]) => ({ command, cores: rate.seconds }));
    this.costliest = largest(costs, 'cores', COMMANDS_SHOWN);
  }
}
