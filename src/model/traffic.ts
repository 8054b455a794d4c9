// What the probes of CPU and bandwidth come back with.
import type { Key } from './keys/name.js';

/** A key whose cost the server measured, a second. */
export interface RankedKey {
  key: Key;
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
  tag?: Key;
  /** A call with several keys is shared among them. */
  calls: number;
  requestBytes: number;
  /** The sum of the key's memory over the calls. */
  valueBytes: number;
}

export type Traffic = { ranking: RankedKey[] } | { sightings: Sighting[] };
