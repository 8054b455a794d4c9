import type { Settings } from '../model/settings.js';
import { namesOf } from '../model/subject.js';
import type { RankedKey, Traffic } from '../model/traffic.js';
import { loggedKeys } from '../probes/commands.js';
import { Gate } from '../probes/gate.js';
import { rankHotKeys } from '../probes/hotkeys.js';
import { addTypes, measureKeys } from '../probes/sizes.js';
import { rankBySlot } from '../probes/slot-load.js';
import { TrafficWatch } from '../probes/traffic-watch.js';
import { SearchedNode } from './searched-node.js';

/** Each source is asked again after this long; sooner while the cause is unknown, but never more than 3 times a minute. */
const [FRESH_MS, UNSURE_MS, MOST_A_MINUTE] = [30_000, 3000, 3];
const LARGE_BYTES = 8192;

/** Gentlest first. */
export const TRAFFIC_SOURCES = ['slow log', 'HOTKEYS', 'traffic sample', 'slot statistics'] as const;
type Source = (typeof TRAFFIC_SOURCES)[number];

interface Answer {
  at: number;
  traffic: Promise<Traffic | undefined>;
}

async function sized(gate: Gate, ranking: RankedKey[] | undefined): Promise<Traffic | undefined> {
  if (!ranking) return undefined;
  const facts = await measureKeys(gate, namesOf(ranking));
  const large = facts.filter(({ bytes }) => bytes >= LARGE_BYTES);
  await addTypes(gate, large);
  const byKey = new Map(facts.map(({ key, bytes, type }) => [key, { size: bytes, type }]));
  return { ranking: ranking.map((ranked) => ({ ...ranked, ...byKey.get(ranked.key) })) };
}

/** A node's searches for CPU and bandwidth share what each source said, and so does one that begins again. */
export class TrafficSources {
  private readonly answers = new Map<Source, Answer[]>();
  private readonly probes: Record<Source, () => Promise<Traffic | undefined>>;

  constructor(
    private readonly node: Pick<SearchedNode, 'gate' | 'counters' | 'commands' | 'relatives'>,
    { rateWindowMs, trafficSampling }: Settings,
  ) {
    const { gate, counters, commands } = node;
    const watch = new TrafficWatch(gate, rateWindowMs);
    this.probes = {
      'slow log': async () => sized(gate, await loggedKeys(gate, rateWindowMs / 1000)),
      HOTKEYS: async () => sized(gate, await rankHotKeys(gate)),
      async 'traffic sample'() {
        const sightings = trafficSampling && (await watch.sightings(counters.rates, commands.rates ?? new Map()));
        return sightings ? { sightings } : undefined;
      },
      'slot statistics': async () => sized(gate, await rankBySlot(gate)),
    };
  }

  ask(source: Source, isUnsure: boolean): Answer {
    const now = this.node.gate.clock.now();
    const recent = (this.answers.get(source) ?? []).filter(({ at }) => now - at < 60_000);
    const last = recent.at(-1);
    if (last && (now - last.at < (isUnsure ? UNSURE_MS : FRESH_MS) || recent.length >= MOST_A_MINUTE)) return last;
    const traffic = this.probes[source]().then((seen) => {
      const entries = seen && ('ranking' in seen ? seen.ranking : seen.sightings);
      this.node.relatives.addSome(entries?.flatMap(({ key }) => key ?? []) ?? []);
      return seen;
    });
    this.answers.set(source, [...recent, { at: now, traffic }]);
    return { at: now, traffic };
  }
}
