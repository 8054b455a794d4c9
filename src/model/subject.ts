// What can be blamed for an excess.
import type { Client } from './clients.js';
import type { WholeName } from './keys/long-names.js';
import type { Key } from './keys/name.js';
import type { Figure, Usage } from './usage.js';

export interface KeyFacts {
  key: Key;
  bytes: number;
  db: number;
  type?: string;
  encoding?: string;
  /** For a string, its length. */
  elements?: number;
  /** Absent for a key that does not expire. */
  ttlMs?: number;
  /** Set where the name was too long to fetch or keep. `key` is then a short form, which no server knows. */
  wholeName?: WholeName;
}

export interface TagFacts {
  /** With its braces. */
  tag: Key;
  keys: number;
  bytes: number;
}

export interface KeySubject {
  kind: 'key';
  key: Key;
  /** Absent where the source does not say. */
  db?: number;
  /** Known where the key was found by its size. */
  facts?: KeyFacts;
}

export interface TagSubject {
  kind: 'tag';
  tag: Key;
}

export interface GroupSubject {
  kind: 'group';
  pattern: Key;
  count: number;
  /** Up to ten, heaviest first. */
  members: Key[];
  /** Where all of those lie in one. */
  db?: number;
}

export interface CommandSubject {
  kind: 'command';
  command: string;
  /** Where much of the command's cost lies on one key. */
  key?: Key;
  db?: number;
}

export interface ChannelSubject {
  kind: 'channel';
  /** Or a pattern. */
  channel: Key;
}

/** What takes a node's memory apart from its keys, or what sets it apart from its peers. */
export type Aspect = 'scripts' | 'tracking' | 'cluster_links' | 'orphaned_keys' | 'version' | 'replicas' | 'speed';

export interface AspectSubject {
  kind: 'aspect';
  aspect: Aspect;
}

export type Subject = KeySubject | TagSubject | GroupSubject | CommandSubject | ChannelSubject | AspectSubject;

/** A key or a hash tag, with its memory or its load. */
export interface Holding {
  subject: KeySubject | TagSubject;
  amount: number;
  /** The standard error of an amount that was sampled. */
  error?: number;
  /** The evidence does not tell it from others of its family, so it is never named alone. */
  isTied?: boolean;
}

export type CauseName =
  | 'big_key'
  | 'hash_tag'
  | 'hot_key'
  | 'key_group'
  | 'expensive_command'
  | 'pubsub'
  | 'connections'
  | 'redirects'
  | 'replica_reads'
  | 'server_overhead'
  | 'node_differs'
  | 'uneven_slots'
  | 'client_buffers'
  | 'unexplained';

export interface Cause {
  cause: CauseName;
  /** How much of the excess it explains, from 0 to 1. */
  share: number;
  /** Absent where the cause is the node's own, such as its slots. */
  subject?: Subject;
  /** How the culprit is used, where the evidence shows that. The advice follows it. */
  usage?: Usage;
  /** The name of the library that owns the culprit. */
  library?: string;
  figure?: Figure;
  /** Those behind it, largest share first. Absent where the server cannot show them. */
  clients?: Client[];
}

export const keyOf = ({ subject }: { subject?: Subject }): Key | undefined =>
  subject && 'key' in subject ? subject.key : undefined;
export const dbOf = ({ subject }: { subject?: Subject }): number | undefined =>
  subject && 'db' in subject ? subject.db : undefined;
export const groupOf = ({ subject }: { subject?: Subject }): GroupSubject | undefined =>
  subject?.kind === 'group' ? subject : undefined;
export const tagOf = ({ subject }: { subject?: Subject }): Key | undefined =>
  subject?.kind === 'tag' ? subject.tag : undefined;
export const commandOf = ({ subject }: { subject?: Subject }): string | undefined =>
  subject?.kind === 'command' ? subject.command : undefined;
export const factsOf = ({ subject }: { subject?: Subject }): KeyFacts | undefined =>
  subject?.kind === 'key' ? subject.facts : undefined;

/** Where a key lives. */
export type Place = Pick<KeyFacts, 'key' | 'db'>;
export const idOf = ({ db = 0, key }: { db?: number; key?: Key }): string => `${db} ${key}`;

export const namesOf = (keys: { key: Key }[]): Key[] => keys.map(({ key }) => key);
export const byDatabase = <T extends Place>(keys: T[]): [db: number, keys: T[]][] =>
  Array.from(new Set(keys.map(({ db }) => db)), (db) => [db, keys.filter((facts) => facts.db === db)]);
