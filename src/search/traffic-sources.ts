import type { Caller } from '../model/clients.js';
import type { NodeState } from '../model/reading.js';
import type { Settings } from '../model/settings.js';
import { byDatabase, idOf, type KeyFacts, namesOf, type Place } from '../model/subject.js';
import type { BusyKey, NameLengths, RankedKey, Sighting, Traffic } from '../model/traffic.js';
import { loggedKeys } from '../probes/commands.js';
import type { Gate } from '../probes/gate.js';
import { type CountedKey, readHotKeys } from '../probes/hotkeys.js';
import { askUse, useOn } from '../probes/key-use.js';
import { addTypes, measureKeys } from '../probes/sizes.js';
import { rankBySlot } from '../probes/slot-load.js';
import { EPISODE_GAP_MS, TrafficWatch } from '../probes/traffic-watch.js';
import type { BusyKeySearch } from './busy-keys.js';
import { FrequencySearch } from './frequency-search.js';
import { IdleSearch } from './idle-search.js';
import type { SearchedNode } from './searched-node.js';

/** Each source is asked again after this long; sooner while the cause is unknown, but never more than 3 times a minute. */
const [FRESH_MS, UNSURE_MS, MOST_A_MINUTE] = [30_000, 3000, 3];
const RETRY_REFUSED_MS = 5 * 60_000;
const LARGE_BYTES = 8192;
const SUSPECTS = 32;
/** Valkey counts a sample of the calls. */
const COUNTING_ERROR = 0.15;

/** Gentlest first. Each answers within a second or two. */
export const TRAFFIC_SOURCES = ['slow log', 'HOTKEYS', 'traffic sample', 'slot statistics'] as const;
export type Source = (typeof TRAFFIC_SOURCES)[number];

interface Answer {
  at: number;
  traffic?: Traffic;
  /** The node's rates meanwhile, where the source measured for a second. */
  moment?: NodeState;
}

async function factsOfAll(gate: Gate, places: Place[], typedFrom: number): Promise<KeyFacts[]> {
  const facts: KeyFacts[] = [];
  for (const [db, own] of byDatabase(places)) facts.push(...(await measureKeys(gate, namesOf(own), db)));
  await addTypes(
    gate,
    facts.filter(({ bytes }) => bytes >= typedFrom),
  );
  return facts;
}

/** A ranking names no database. Where several have the name, it is the one in which the key was used last. */
async function sized(gate: Gate, ranking: RankedKey[] | undefined): Promise<Traffic | undefined> {
  if (!ranking) return undefined;
  const places = gate.databases.flatMap((db) => ranking.map(({ key }) => ({ key, db })));
  const facts = await factsOfAll(gate, places, LARGE_BYTES);
  const doubles = facts.filter((one) => facts.some((other) => other.key === one.key && other.db !== one.db));
  const idle = (await askUse(gate, 'IDLETIME', doubles)) ?? [];
  const inUse = facts.filter((one) => !doubles.includes(one) || (idle[doubles.indexOf(one)] ?? Infinity) <= 2);
  return {
    ranking: ranking.map((ranked) => {
      const [only, other] = inUse.filter(({ key }) => key === ranked.key);
      return only && !other ? { ...ranked, db: only.db, size: only.bytes, type: only.type } : ranked;
    }),
  };
}

async function asBusyKeys(gate: Gate, counted: CountedKey[]): Promise<Traffic> {
  const facts = new Map((await factsOfAll(gate, counted, 0)).map((one) => [idOf(one), one]));
  const busy = counted.map(({ calls, ...place }): BusyKey => {
    const error = calls * COUNTING_ERROR;
    const pace = { calls, error, mostCalls: calls + 2 * error, mostShare: 0, carries: new Map() };
    return { ...place, bytes: 0, ...facts.get(idOf(place)), ...pace, weight: 1 };
  });
  return { busy, isWhole: true };
}

const callersOf = ({ command, key, tag, callers = new Map() }: Sighting): Caller[] =>
  Array.from(callers, ([address, amount]) => ({ address, command, key: key ?? tag, amount }));

/** A node's searches for CPU and bandwidth share what each source said, and so does one that begins again. */
export class TrafficSources {
  /** Who called what in the last traffic sample. */
  callers?: Caller[];
  private readonly answers = new Map<Source, { at: number; answer: Promise<Answer> }[]>();
  private readonly probes: Record<Source, () => Promise<Traffic | undefined>>;
  private busyKeySearch?: BusyKeySearch;

  constructor(
    private readonly node: SearchedNode,
    { rateWindowMs, trafficSampling }: Settings,
  ) {
    const { gate, counters, commands } = node;
    const watch = new TrafficWatch(gate, rateWindowMs);
    this.probes = {
      'slow log': async () => sized(gate, await loggedKeys(gate, rateWindowMs / 1000)),
      async HOTKEYS() {
        const { ranking, counted } = await readHotKeys(gate);
        return counted ? asBusyKeys(gate, counted) : sized(gate, ranking);
      },
      'traffic sample': async () => {
        const sightings = trafficSampling && (await watch.sightings(counters.rates, commands.rates ?? new Map()));
        this.callers = sightings ? sightings.flatMap(callersOf) : undefined;
        return sightings ? { sightings } : undefined;
      },
      'slot statistics': async () => sized(gate, await rankBySlot(gate)),
    };
  }

  ask(source: Source, isUnsure: boolean): Promise<Answer> {
    const now = this.node.gate.clock.now();
    const recent = (this.answers.get(source) ?? []).filter(({ at }) => now - at < 60_000);
    const last = recent.at(-1);
    if (last && (now - last.at < (isUnsure ? UNSURE_MS : FRESH_MS) || recent.length >= MOST_A_MINUTE))
      return last.answer;
    const answer = this.probe(source, now);
    this.answers.set(source, [...recent, { at: now, answer }]);
    return answer;
  }

  /** The search of this episode. The keys that the last one found, and the node's large keys, are watched first. */
  busyKeys(outdated?: BusyKeySearch, nameLengths?: () => NameLengths | undefined): BusyKeySearch {
    const { node, busyKeySearch: last } = this;
    const now = node.gate.clock.now();
    const isOver =
      last && (now - last.steppedAt > EPISODE_GAP_MS || (last.isRefused && now - last.startedAt > RETRY_REFUSED_MS));
    if (last && last !== outdated && !isOver && last.use === useOn(node.gate)) return last;
    const suspects = [
      ...(last?.traffic?.busy.slice(0, SUSPECTS) ?? []),
      ...node.ledger.keys.filter(({ bytes }) => bytes >= LARGE_BYTES),
    ];
    const Search = useOn(node.gate) === 'FREQ' ? FrequencySearch : IdleSearch;
    return (this.busyKeySearch = new Search(node, { suspects, nameLengths: nameLengths?.() }));
  }

  private async probe(source: Source, at: number): Promise<Answer> {
    const { pulse, relatives } = this.node;
    const start = source === 'HOTKEYS' || source === 'slot statistics' ? await pulse.mark() : undefined;
    const traffic = await this.probes[source]();
    if (!traffic) return { at };
    const entries = 'ranking' in traffic ? traffic.ranking : 'busy' in traffic ? traffic.busy : traffic.sightings;
    relatives.addSome(entries.flatMap(({ key }) => key ?? []));
    return { at, traffic, moment: start && (await pulse.since(start)) };
  }
}
