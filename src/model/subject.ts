// What can be blamed for an excess.
import type { WholeName } from './keys/long-names.js';
import type { Key } from './keys/name.js';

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

export type Subject = KeySubject | TagSubject | GroupSubject | CommandSubject;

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
  | 'connections'
  | 'uneven_slots'
  | 'client_buffers'
  | 'unexplained';

export interface Cause {
  cause: CauseName;
  /** How much of the excess it explains, from 0 to 1. */
  share: number;
  /** Absent where the cause is the node's own, such as its slots. */
  subject?: Subject;
}

export const keyOf = ({ subject }: { subject?: Subject }): Key | undefined =>
  subject && 'key' in subject ? subject.key : undefined;
export const dbOf = ({ subject }: { subject?: Subject }): number | undefined =>
  subject && 'db' in subject ? subject.db : undefined;
export const groupOf = ({ subject }: { subject?: Subject }): GroupSubject | undefined =>
  subject?.kind === 'group' ? subject : undefined;
export const tagOf = ({ subject }: { subject?: Subject }): Key | undefined =>
  subject?.kind === 'tag' ? subject.tag : undefined;
export const factsOf = ({ subject }: { subject?: Subject }): KeyFacts | undefined =>
  subject?.kind === 'key' ? subject.facts : undefined;

/** Where a key lives. */
export type Place = Pick<KeyFacts, 'key' | 'db'>;
export const idOf = ({ db = 0, key }: { db?: number; key?: Key }): string => `${db} ${key}`;

export const namesOf = (keys: { key: Key }[]): Key[] => keys.map(({ key }) => key);
export const byDatabase = <T extends Place>(keys: T[]): [db: number, keys: T[]][] =>
  Array.from(new Set(keys.map(({ db }) => db)), (db) => [db, keys.filter((facts) => facts.db === db)]);
