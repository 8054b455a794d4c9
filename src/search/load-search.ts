import { explainedShare, explainLoad } from '../analysis/causes/explain.js';
import type { Load, LoadCase } from '../analysis/causes/rule.js';
import { estimateLoads, loadStandouts } from '../analysis/load/estimate.js';
import type { LoadFigures } from '../analysis/load/model.js';
import { slotsOf } from '../analysis/memory.js';
import type { CommandRates } from '../analysis/skew/command-rates.js';
import { hasSubcommands, takesKeys } from '../model/commands.js';
import { largest, median } from '../model/compare.js';
import type { Cause, Counter, HotKey, Search } from '../model/report.js';
import type { Settings } from '../model/settings.js';
import type { RankedKey, Traffic } from '../model/traffic.js';
import type { WatchedNode } from '../monitor/node.js';
import { loggedKeys } from '../probes/command-logs.js';
import { rankHotKeys } from '../probes/hotkeys.js';
import { addTypes, measureKeys } from '../probes/sizes.js';
import { rankBySlot } from '../probes/slot-load.js';
import { type Inquiry, type Scene, versus } from './searched-node.js';

/** Each source is asked again after this long; sooner while the cause is unknown, but never more than 3 times a minute. */
const [FRESH_MS, UNSURE_MS, MOST_A_MINUTE] = [30_000, 3000, 3];
/** Load is estimated more loosely than memory, so this much is reason enough to ask no further source. */
const ENOUGH_NAMED = 0.7;
const COMMANDSTATS_WAIT_MS = 20_000;
const HOT_KEYS_SHOWN = 5;
const LARGE_BYTES = 8192;

type Source = (node: WatchedNode, settings: Settings) => Promise<Traffic | undefined>;

async function sized({ prober }: WatchedNode, ranking: RankedKey[] | undefined): Promise<Traffic | undefined> {
  if (!ranking) return undefined;
  const facts = await measureKeys(
    prober,
    ranking.map(({ key }) => key),
  );
  await addTypes(
    prober,
    facts.filter(({ bytes }) => bytes >= LARGE_BYTES),
  );
  const byKey = new Map(facts.map((entry) => [entry.key, entry]));
  return {
    ranking: ranking.map((ranked) => ({
      ...ranked,
      size: byKey.get(ranked.key)?.bytes,
      type: byKey.get(ranked.key)?.type,
    })),
  };
}

/** Gentlest first. The first sees only slow commands; the others see all. */
const SOURCES: Source[] = [
  async (node, { rateWindowMs }) => sized(node, await loggedKeys(node.prober, rateWindowMs / 1000)),
  async (node) => sized(node, await rankHotKeys(node.prober)),
  async ({ traffic, counters, commands }, { trafficSampling }) => {
    const sightings = trafficSampling
      ? await traffic.sightings(counters.rates, commands.rates ?? new Map())
      : undefined;
    return sightings && { sightings };
  },
  async (node) => sized(node, await rankBySlot(node.prober)),
];

interface Answer {
  at: number;
  traffic: Promise<Traffic | undefined>;
}

/** A node's CPU and bandwidth inquiries share what each source said, and so does one that begins again. */
const answers = new WeakMap<WatchedNode, Answer[][]>();

function ask(node: WatchedNode, source: number, settings: Settings, isUnsure: boolean): Answer {
  const known = answers.get(node) ?? [];
  const recent = (known[source] ?? []).filter(({ at }) => performance.now() - at < 60_000);
  const last = recent.at(-1);
  const age = performance.now() - (last?.at ?? -Infinity);
  if (last && (age < (isUnsure ? UNSURE_MS : FRESH_MS) || recent.length >= MOST_A_MINUTE)) return last;
  const traffic = (SOURCES[source] as Source)(node, settings).then((seen) => {
    const entries = seen && ('ranking' in seen ? seen.ranking : seen.sightings);
    node.relatives.addSome(entries?.flatMap(({ key }) => key ?? []) ?? []);
    return seen;
  });
  const answer = { at: performance.now(), traffic };
  known[source] = [...recent, answer];
  answers.set(node, known);
  return answer;
}

function figuresOf(scene: Scene, commands: CommandRates): LoadFigures {
  const rate = (counter: Counter): ReturnType<typeof versus> =>
    versus(scene, ({ counters }) => counters.rates.get(counter));
  const known = scene.peers.flatMap((peer) => peer.commands.rates ?? []);
  const peerCommands = new Map(
    [...commands.keys()].map((command) => {
      const of = (field: 'calls' | 'seconds'): number => median(known.map((rates) => rates.get(command)?.[field] ?? 0));
      return [command, { calls: of('calls'), seconds: of('seconds') }];
    }),
  );
  return { cpu: rate('cpuSeconds'), bytesIn: rate('bytesIn'), bytesOut: rate('bytesOut'), commands, peerCommands };
}

/** A command is only half an answer until its key is known, or on Redis 6.2 its subcommand. */
const isHalfKnown = ({ command, key }: Cause): boolean =>
  command !== undefined && key === undefined && (takesKeys(command) || hasSubcommands(command));
const namedShare = (causes: Cause[]): number => explainedShare(causes.filter((cause) => !isHalfKnown(cause)));

/** Asks one source of traffic after another until the excess of CPU or bandwidth has a name. */
export class LoadInquiry implements Inquiry {
  causes: Cause[] = [];
  search: Search = { state: 'searching', progress: 0, updatedAt: performance.now() };
  hotKeys: HotKey[] = [];
  private readonly openedAt = performance.now();

  constructor(
    private readonly resource: LoadCase['resource'],
    private readonly settings: Settings,
  ) {}

  async step(scene: Scene): Promise<boolean> {
    const { node } = scene;
    const mayStillCome =
      !node.prober.permissions.isRefused('commandstats') && performance.now() - this.openedAt < COMMANDSTATS_WAIT_MS;
    if (!node.commands.rates && mayStillCome) return false;
    const figures = figuresOf(scene, node.commands.rates ?? new Map());
    let best = this.weigh({ sightings: [] }, figures, scene);
    let [hasSeenAll, updatedAt] = [false, performance.now()];
    for (let source = 0; source < SOURCES.length && namedShare(best.causes) < ENOUGH_NAMED; source++) {
      const answer = ask(node, source, this.settings, namedShare(this.causes) < ENOUGH_NAMED);
      const traffic = await answer.traffic;
      if (!traffic) continue;
      const weighed = this.weigh(traffic, figures, scene);
      if (source > 0) hasSeenAll = true;
      if (namedShare(weighed.causes) >= namedShare(best.causes)) [best, updatedAt] = [weighed, answer.at];
    }
    const isLimited = namedShare(best.causes) < ENOUGH_NAMED && !(hasSeenAll && node.commands.rates);
    this.causes = best.causes;
    this.hotKeys = largest(
      best.loads.filter(({ key }) => key !== undefined),
      (load) => load[this.resource],
      HOT_KEYS_SHOWN,
    ).map(({ key = '', command, cpu, bandwidth }) => ({ key, command, cores: cpu, bytesPerSecond: bandwidth }));
    this.search = { state: isLimited ? 'limited' : 'finished', progress: 1, updatedAt };
    return false;
  }

  private weigh(traffic: Traffic, figures: LoadFigures, scene: Scene): { causes: Cause[]; loads: Load[] } {
    const { resource } = this;
    const { value, excess } = scene.skew;
    const loads = estimateLoads(traffic, figures);
    const evidence = {
      resource,
      loads,
      standouts: loadStandouts(loads, resource),
      usage: { own: value, peers: value - excess },
      commands: versus(scene, ({ counters }) => counters.rates.get('commands')),
      slots: versus(scene, slotsOf),
    };
    return { causes: explainLoad(evidence, excess), loads };
  }
}
