// A node's clients, as CLIENT LIST, PUBSUB, the slow log and a traffic sample show them.
import type { Key } from './keys/name.js';

/** Each part is empty where it is not set. Names are bytes, as keys are. */
export interface Identity {
  name: Key;
  user: Key;
  library: Key;
  host: string;
}

/** A service: the connections that belong together. A part in which they differ is empty, and a name gets stars. */
export interface Client extends Identity {
  /** How much of the excess it brings. */
  share: number;
}

export interface ClientCounts {
  commands: number;
  bytesIn: number;
  bytesOut: number;
}

export interface ClientConnection extends Identity {
  id: number;
  address: string;
  ageSeconds: number;
  /** Since it last sent or was sent anything. */
  idleSeconds: number;
  memory: number;
  channels: number;
  patterns: number;
  /** The last one at each look. */
  lastCommands: string[];
  /** Running totals. Only newer servers keep them. */
  totals?: ClientCounts;
  /** A second, between two looks. */
  rates?: ClientCounts;
  /** How many connections it stands for, where only some were listed. */
  weight: number;
}

/** Calls of one command by one connection. */
export interface Caller {
  address: string;
  name?: Key;
  command: string;
  key?: Key;
  amount: number;
}

export interface Channel {
  channel: Key;
  /** Absent where the server gave an impossible count. */
  subscribers?: number;
  /** Its messages stay within the shard. */
  isSharded: boolean;
}

export const isSubscriber = ({ channels, patterns }: ClientConnection): boolean => channels + patterns > 0;

/** A keepalive or a new subscription now and then stays under so many commands a second. */
const MOST_CALLS_OF_LISTENER = 10;

/** It gets little but messages. With RESP3, a subscriber can read keys too. */
export const isListener = (connection: ClientConnection): boolean =>
  isSubscriber(connection) && (connection.rates?.commands ?? 0) <= MOST_CALLS_OF_LISTENER;

export const hostOf = (address: string): string => /^\[?([\w.:%-]{1,64}?)\]?:\d+$/.exec(address)?.[1] ?? '';
