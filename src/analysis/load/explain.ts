// From the evidence, and what one source saw of the traffic, to the causes of an excess of CPU or bandwidth.
import { hasSubcommands, isCompanion, takesKeys } from '../../model/commands.js';
import { addTo, largest, median, sumOf } from '../../model/compare.js';
import { type Evidence, versus, type Versus } from '../../model/evidence.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import type { Key } from '../../model/keys/name.js';
import type { CommandRates, Counter } from '../../model/reading.js';
import type { HotKey } from '../../model/report.js';
import type { Cause, Holding } from '../../model/subject.js';
import type { Traffic } from '../../model/traffic.js';
import { explainedShare, loadCauses } from '../causes/explain.js';
import type { Load, LoadCase } from '../causes/rule.js';
import { foldTags } from '../causes/standouts.js';
import { FLOOD_OF_COMPANIONS } from '../tuning.js';
import { fromRanking } from './from-ranking.js';
import { fromSightings } from './from-sample.js';
import { type LoadFigures, Model } from './model.js';

export interface LoadDiagnosis {
  causes: Cause[];
  hotKeys: HotKey[];
  /** The part of the excess that needs no further source. */
  namedShare: number;
}

const HOT_KEYS_KEPT = 5;

function figuresOf(evidence: Evidence): LoadFigures {
  const rate = (counter: Counter): Versus => versus(evidence, ({ rates }) => rates.get(counter));
  const commands: CommandRates = evidence.node.commands ?? new Map();
  const known = evidence.peers.flatMap((peer) => peer.commands ?? []);
  const peerCommands = new Map(
    [...commands.keys()].map((command) => {
      const of = (field: 'calls' | 'seconds'): number => median(known.map((rates) => rates.get(command)?.[field] ?? 0));
      return [command, { calls: of('calls'), seconds: of('seconds') }];
    }),
  );
  return { cpu: rate('cpuSeconds'), bytesIn: rate('bytesIn'), bytesOut: rate('bytesOut'), commands, peerCommands };
}

/** Their overhead then falls on the calls that they come with. A flood of PINGs alone stays what it is. */
function withoutCompanions(figures: LoadFigures): CommandRates {
  const model = new Model(figures);
  const keyedCalls = sumOf([...figures.commands.keys()].filter(takesKeys), (name) => model.extra(name).calls);
  const isFlood = (name: string): boolean => model.extra(name).calls > FLOOD_OF_COMPANIONS * keyedCalls;
  return new Map([...figures.commands].filter(([name]) => !isCompanion(name) || isFlood(name)));
}

/** Sums the cheap loads by key and by tag. */
function standoutsOf(loads: Load[], resource: LoadCase['resource']): Holding[] {
  const [keys, tags] = [new Map<Key, number>(), new Map<Key, number>()];
  for (const load of loads) {
    const { key, tag = key && hashTagOf(key) } = load;
    if (tag) addTo(tags, tag, load[resource]);
    if (key !== undefined) addTo(keys, key, load[resource]);
  }
  const byKey = Array.from(keys, ([key, amount]) => ({ key, amount }));
  return foldTags(byKey, tags);
}

/** A command is only half an answer until its key is known, or on Redis 6.2 its subcommand. */
const isHalfKnown = ({ subject }: Cause): boolean =>
  subject?.kind === 'command' &&
  subject.key === undefined &&
  (takesKeys(subject.command) || hasSubcommands(subject.command));

export function explainLoad(evidence: Evidence, resource: LoadCase['resource'], traffic: Traffic): LoadDiagnosis {
  const { value, excess } = evidence.skew;
  const figures = figuresOf(evidence);
  const model = new Model({ ...figures, commands: withoutCompanions(figures) });
  const loads = 'ranking' in traffic ? fromRanking(traffic.ranking, model) : fromSightings(traffic.sightings, model);
  const cheap = loads.filter(({ isExpensive }) => !isExpensive);
  const loadCase = {
    resource,
    loads,
    standouts: standoutsOf(cheap, resource),
    hugeValues: new Set(cheap.flatMap(({ key, isHugeValue }) => (isHugeValue ? (key ?? []) : []))),
    usage: { own: value, peers: value - excess },
    commands: versus(evidence, ({ rates }) => rates.get('commands')),
    slots: versus(evidence, ({ slots }) => slots),
  };
  const causes = loadCauses(loadCase, excess);
  const keyed = loads.flatMap(({ key, command, cpu, bandwidth }) =>
    key === undefined ? [] : [{ key, command, cpu, bandwidth }],
  );
  const namedShare = explainedShare(causes.filter((cause) => !isHalfKnown(cause)));
  return { causes, hotKeys: largest(keyed, resource, HOT_KEYS_KEPT), namedShare };
}

/** The searches for CPU and for bandwidth may end at different sources, and the slow log knows no bytes. */
export function mergeHotKeys(all: HotKey[]): HotKey[] {
  const merged = new Map<string, HotKey>();
  for (const hot of all) {
    const { cpu, bandwidth } = merged.get(`${hot.command} ${hot.key}`) ?? hot;
    const higher = { cpu: Math.max(cpu, hot.cpu), bandwidth: Math.max(bandwidth, hot.bandwidth) };
    merged.set(`${hot.command} ${hot.key}`, { ...hot, ...higher });
  }
  return [...merged.values()];
}
