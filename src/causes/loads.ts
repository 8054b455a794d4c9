// Apportions a node's CPU and bandwidth to commands and keys. Commandstats times only the command itself: for a cheap
// one that is a few percent of its cost, and the rest follows the number of calls and bytes.
import type { Key } from '../keys/name.js';
import { hashTagOf } from '../keys/slot.js';
import type { RankedKey, Sighting, Traffic } from '../probes/traffic.js';
import {
  isCompanion,
  isPlainStringCommand,
  mayReplyMuch,
  readsWholeValue,
  slowsWithSize,
  takesKeys,
  worksOn,
} from '../redis/commands.js';
import type { CommandCounts } from '../redis/info.js';
import type { CommandRates } from '../skew/command-rates.js';
import { largest, sumOf } from '../skew/compare.js';
import type { Load, LoadCase, Versus } from './rule.js';
import { foldTags } from './standouts.js';

/** All a second. */
export interface LoadFigures {
  cpu: Versus;
  bytesIn: Versus;
  bytesOut: Versus;
  commands: CommandRates;
  peerCommands: CommandRates;
}

const EXPENSIVE_SECONDS = 100e-6;
const HUGE_VALUE_BYTES = 4 * 2 ** 20;
/** Moving this many bytes costs about as much as one more call. */
const BYTES_PER_CALL = 20_000;
const MOST_SECONDS_PER_CALL = 50e-6;
/** No command builds its reply faster than memory is copied. */
const COPIED_BYTES_PER_SECOND = 5e9;
/** A reply that is no stored value is put together piece by piece. */
const COMPOSED_BYTES_PER_SECOND = 3e8;
const FEWEST_BYTES_PER_CALL = 25;
const NONE: CommandCounts = { calls: 0, seconds: 0 };

const surplusOf = ({ own, peers }: Versus): number => Math.max(0, own - peers);

class Model {
  /** Cores for each call beyond the peers', apart from the command's own time. */
  private readonly overhead: number;

  constructor(readonly figures: LoadFigures) {
    const extras = [...figures.commands.keys()].map((command) => this.extra(command));
    const units =
      sumOf(extras, ({ calls }) => calls) + (surplusOf(figures.bytesIn) + surplusOf(figures.bytesOut)) / BYTES_PER_CALL;
    const untimed = Math.max(0, surplusOf(figures.cpu) - sumOf(extras, ({ seconds }) => seconds));
    this.overhead = Math.min(MOST_SECONDS_PER_CALL, untimed / (units || 1));
  }

  /** How much more of the command this node runs than its peers. */
  extra(command: string): CommandCounts {
    const [own = NONE, peers = NONE] = [this.figures.commands.get(command), this.figures.peerCommands.get(command)];
    return { calls: Math.max(0, own.calls - peers.calls), seconds: Math.max(0, own.seconds - peers.seconds) };
  }

  cpuOf({ calls, seconds }: CommandCounts, bytes: number, most: CommandCounts): number {
    return Math.min(seconds, most.seconds) + this.overhead * (Math.min(calls, most.calls) + bytes / BYTES_PER_CALL);
  }

  /** Slow on the whole, slow only here, or with no key that could be to blame in its place. */
  isExpensive(command: string): boolean {
    const [own = NONE, peers = NONE] = [this.figures.commands.get(command), this.figures.peerCommands.get(command)];
    if (!takesKeys(command)) return true;
    const perCall = own.seconds / own.calls;
    const isSlowerHere = perCall >= EXPENSIVE_SECONDS / 5 && perCall >= (3 * peers.seconds) / peers.calls;
    return !isPlainStringCommand(command) && (perCall >= EXPENSIVE_SECONDS || isSlowerHere);
  }
}

/** Scales the sample up to the commands' true rates. A command that was not seen gets one entry without a key. */
function scaleUp(sightings: Sighting[], commands: CommandRates): (Sighting & CommandCounts & { counted: string })[] {
  // Redis 6.2 counts `cluster slots` as `cluster`.
  const countedAs = ({ command }: Sighting): string =>
    commands.has(command) ? command : (command.split(' ')[0] ?? '');
  return [...commands].flatMap(([counted, rate]) => {
    const own = sightings.filter((sighting) => countedAs(sighting) === counted);
    const seen: Sighting[] = own.length > 0 ? own : [{ command: counted, calls: 1, requestBytes: 0, valueBytes: 0 }];
    const effort = ({ calls, valueBytes }: Sighting): number => calls * 200 + (slowsWithSize(counted) ? valueBytes : 0);
    const [scale, efforts] = [rate.calls / sumOf(seen, ({ calls }) => calls), sumOf(seen, effort)];
    return seen.map((sighting) => ({
      ...sighting,
      counted,
      calls: sighting.calls * scale,
      requestBytes: sighting.requestBytes * scale,
      valueBytes: sighting.valueBytes * scale,
      seconds: (rate.seconds * effort(sighting)) / efforts,
    }));
  });
}

function fromSightings(sightings: Sighting[], model: Model): Load[] {
  const { commands, bytesIn, bytesOut } = model.figures;
  // The feed does not show replies. Those that carry a whole value are served first from the node's real output, and
  // what is left goes to the others, as far as their keys' sizes and their time allow.
  const entries = scaleUp(sightings, commands).map((entry) => {
    const isWhole = readsWholeValue(entry.command) && entry.valueBytes > 0;
    const speed =
      takesKeys(entry.command) || entry.command === 'publish' ? COPIED_BYTES_PER_SECOND : COMPOSED_BYTES_PER_SECOND;
    const most = mayReplyMuch(entry.command) ? Math.min(entry.valueBytes || Infinity, entry.seconds * speed) : 0;
    return { ...entry, sure: isWhole ? entry.valueBytes : 0, possible: isWhole ? 0 : most };
  });
  const fit = (available: number, wanted: number): number => Math.max(0, Math.min(1, available / (wanted || 1)));
  const sure = sumOf(entries, (entry) => entry.sure);
  const [sureFit, possibleFit] = [
    fit(bytesOut.own, sure),
    fit(
      bytesOut.own - sure,
      sumOf(entries, ({ possible }) => possible),
    ),
  ];
  const requestFit = fit(
    bytesIn.own,
    sumOf(entries, ({ requestBytes }) => requestBytes),
  );
  return entries.map((entry) => {
    const { command, counted, key, tag, calls, seconds } = entry;
    const bandwidth = entry.requestBytes * requestFit + entry.sure * sureFit + entry.possible * possibleFit;
    const isSlow = !isPlainStringCommand(command) && seconds / calls >= EXPENSIVE_SECONDS;
    const isExpensive = key === undefined ? model.isExpensive(counted) : isSlow;
    // Traffic that is not tied to a key counts only as far as the peers lack it.
    const extra = model.extra(counted);
    const beyondPeers =
      key === undefined && tag === undefined ? fit(extra.seconds, commands.get(counted)?.seconds ?? 0) : 1;
    const cpu = model.cpuOf(entry, bandwidth * beyondPeers, extra);
    return {
      command,
      key,
      tag,
      cpu,
      bandwidth: bandwidth * beyondPeers,
      isExpensive,
      isHugeValue: bandwidth / calls >= HUGE_VALUE_BYTES,
    };
  });
}

/** A ranking gives time and bytes, but no calls and mostly no command. Those are inferred from commandstats. */
function fromRanking(ranking: RankedKey[], model: Model): Load[] {
  const { commands } = model.figures;
  const withKeys = [...commands.keys()].filter(takesKeys);
  const costly = largest(
    withKeys.filter((name) => model.isExpensive(name)),
    (name) => model.extra(name).seconds,
  );
  const cheap = withKeys.filter((name) => !model.isExpensive(name));
  const total = (counts: CommandCounts[]): CommandCounts => ({
    calls: sumOf(counts, (c) => c.calls),
    seconds: sumOf(counts, (c) => c.seconds),
  });
  const [cheapRate, cheapExtra] = [
    total(cheap.map((name) => commands.get(name) ?? NONE)),
    total(cheap.map((name) => model.extra(name))),
  ];
  const loads = ranking.map(({ key, tag, seconds, bytes, size = 0, type, command: logged }): Load => {
    const fits = (name: string): boolean => worksOn(name, type ?? '') && model.extra(name).seconds >= seconds / 2;
    const command = logged ?? (type === undefined ? undefined : costly.find(fits));
    const rate = command === undefined ? cheapRate : (commands.get(command) ?? NONE);
    const byTime = (seconds * rate.calls) / (rate.seconds || Infinity);
    // A key that was only slow once, as when an exporter sized it, has time but hardly any bytes.
    const calls = logged === undefined ? Math.min(byTime, bytes / FEWEST_BYTES_PER_CALL) : byTime;
    const cpu = model.cpuOf({ calls, seconds }, bytes, command === undefined ? cheapExtra : model.extra(command));
    const isExpensive = command !== undefined && !isPlainStringCommand(command);
    const isHugeValue = type === 'string' && size >= HUGE_VALUE_BYTES && bytes >= size / 2;
    return { command, key: tag === undefined ? key : undefined, tag, cpu, bandwidth: bytes, isExpensive, isHugeValue };
  });
  // What the ranked keys leave of an expensive command stays with the command.
  const rest = fromSightings([], model).filter(({ isExpensive }) => isExpensive);
  const unranked = Math.max(0, model.figures.bytesOut.own - sumOf(loads, ({ bandwidth }) => bandwidth));
  for (const load of rest) {
    const named = loads.filter(({ command }) => command === load.command);
    load.cpu = Math.max(0, load.cpu - sumOf(named, ({ cpu }) => cpu));
    load.bandwidth = Math.max(0, Math.min(unranked, load.bandwidth - sumOf(named, ({ bandwidth }) => bandwidth)));
  }
  return [...loads, ...rest];
}

/** Their overhead then falls on the calls that they come with. A flood of PINGs alone stays what it is. */
function withoutCompanions(figures: LoadFigures): CommandRates {
  const model = new Model(figures);
  const keyedCalls = sumOf([...figures.commands.keys()].filter(takesKeys), (name) => model.extra(name).calls);
  return new Map(
    [...figures.commands].filter(([name]) => !isCompanion(name) || model.extra(name).calls > 10 * keyedCalls),
  );
}

export function estimateLoads(traffic: Traffic, figures: LoadFigures): Load[] {
  const model = new Model({ ...figures, commands: withoutCompanions(figures) });
  return 'ranking' in traffic ? fromRanking(traffic.ranking, model) : fromSightings(traffic.sightings, model);
}

/** Sums the cheap loads by key and by tag. */
export function loadStandouts(loads: Load[], resource: LoadCase['resource']): LoadCase['standouts'] {
  const keys = new Map<Key, { key: Key; amount: number; isHugeValue: boolean }>();
  const tags = new Map<Key, number>();
  for (const load of loads.filter(({ isExpensive }) => !isExpensive)) {
    const { key, tag = key && hashTagOf(key) } = load;
    if (tag) tags.set(tag, (tags.get(tag) ?? 0) + load[resource]);
    if (key === undefined) continue;
    const { amount = 0, isHugeValue = false } = keys.get(key) ?? {};
    keys.set(key, { key, amount: amount + load[resource], isHugeValue: isHugeValue || load.isHugeValue });
  }
  return foldTags([...keys.values()], tags);
}
