// What the probes of CPU and bandwidth come back with.
import type { Key } from './keys/name.js';
import type { CommandRates } from './reading.js';
import type { KeyFacts } from './subject.js';

/** A key whose cost the server measured, a second. */
export interface RankedKey {
  key: Key;
  db?: number;
  /** Set where the cost is that of all the keys with this tag. */
  tag?: Key;
  command?: string;
  seconds: number;
  bytes: number;
  /** Its memory. */
  size?: number;
  type?: string;
}

/** Calls of one command on one key, as seen in a traffic sample. */
export interface Sighting {
  command: string;
  /** Absent for a command without keys, and for keys seen too seldom to say anything of. */
  key?: Key;
  db?: number;
  tag?: Key;
  /** A call with several keys is shared among them. */
  calls: number;
  /** How often it came up in the feed. */
  times: number;
  requestBytes: number;
  /** How often it came from each client's address. */
  callers?: Map<string, number>;
  /** The sum of the key's memory over the calls. */
  valueBytes: number;
}

/** One look at some keys, with what has passed since the first look after the LRU clock ticked. */
export interface Poll {
  seconds: number;
  /** The clients' commands that take keys. */
  commands: CommandRates;
}

/** When a key was first used after one tick of the LRU clock. */
export interface Wait {
  /** The tick fell within this many seconds before the first look. */
  lead: number;
  /** The last look at which the key was still unused, and the first at which it was not. */
  before?: Poll;
  after?: Poll;
  /** The tick's last look, which shows how busy the node was. Set where the key was in every look. */
  end?: Poll;
}

/** How often a key is used, a second. */
export interface Pace {
  /** Uses that come together count as one, so this can be far too low. */
  calls: number;
  error: number;
  /** The most that the evidence allows: in calls, or as a part of all calls with keys, whichever is more. */
  mostCalls: number;
  mostShare: number;
  /** For each command, how surely none of its time passes while the key is unused, from 0 to 1. */
  carries: ReadonlyMap<string, number>;
}

/** After a tick, a key stayed unused for so many of the clients' commands, and was then used within so many more. */
export interface Gap {
  unused: number;
  usedWithin?: number;
}

/** Of one tick. What came before the first look is not counted, so a key that was in use by then has no gap. */
export type Gaps<T> = Map<T, Gap | undefined>;

export type NameLengths = [shortest: number, longest: number];

export interface BusyKey extends KeyFacts, Pace {
  /** How many keys in use it stands for. */
  weight: number;
  /** Its idle time is also that of other keys, any of which may be the busy one. */
  isShared?: boolean;
}

export interface BusyKeys {
  busy: BusyKey[];
  /** Every key of the node had its chance to be among them. */
  isWhole: boolean;
}

export type Traffic = { ranking: RankedKey[] } | { sightings: Sighting[] } | BusyKeys;

/** Only a ranking has rates of its own. The other sources are scaled to the rate window anyway. */
export function scaleTraffic(traffic: Traffic, factor: number): Traffic {
  if (!('ranking' in traffic)) return traffic;
  return {
    ranking: traffic.ranking.map((key) => ({ ...key, seconds: key.seconds * factor, bytes: key.bytes * factor })),
  };
}
