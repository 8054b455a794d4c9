// What is known of a command from its name: which arguments are keys, and what its cost depends on.
import { createRequire } from 'node:module';
import { getKeyIndexes, hasFlag } from '@ioredis/commands';
import type { Key } from './keys/name.js';

type Table = Record<string, { arity: number; subcommands?: object }>;
const TABLE = createRequire(import.meta.url)('@ioredis/commands/built/commands.json') as Table;

const words = (text: string): Set<string> => new Set(text.split(' '));
const WHOLE_READS = words('get getex getdel getset mget hgetall hvals smembers dump');
const PLAIN_STRING_COMMANDS = words('get getex getdel getset set setex psetex setnx append');
const COMPANIONS = words('multi exec discard unwatch select asking ping');
const WRITES_THAT_REPLY = /pop|move$|^(eval|fcall|xreadgroup|xautoclaim|xclaim)/;
const SMALL_REPLIES =
  /^(exists|type|p?ttl|.*len|.*card|.*count|.*ismember|hexists|zscore|z(rev)?rank|getbit|s?publish)$/;
/** Their keys follow from how many arguments there are, which a cut line no longer shows. */
const KEYS_NEED_ALL_ARGUMENTS = words('xread xreadgroup');

const MOST_KEYS = 10_000;

const isKnown = (name: string): boolean => Object.hasOwn(TABLE, name);
const baseName = (command: string): string => command.split(' ', 1)[0] ?? '';

export interface Invocation {
  /** In lower case, with a known subcommand after a space. */
  command: string;
  keys: Key[];
}

/** Keeps the command and its keys, and drops every other argument. A module's command has no known keys. */
export function toInvocation([first = '', ...args]: string[], isWhole: boolean): Invocation | undefined {
  const name = first.toLowerCase();
  if (!isKnown(name)) return /^[\w.-]{1,64}$/.test(name) ? { command: name, keys: [] } : undefined;
  const subcommand = args[0]?.toLowerCase() ?? '';
  const command = Object.hasOwn(TABLE[name]?.subcommands ?? {}, subcommand) ? `${name} ${subcommand}` : name;
  if (!isWhole && KEYS_NEED_ALL_ARGUMENTS.has(name)) return { command, keys: [] };
  // The library loops as far as a key count says, and any client may claim a billion. A false count names no keys.
  const bounded = args.map((arg) => (Number(arg) > MOST_KEYS ? '0' : arg));
  const indexes = getKeyIndexes(name, bounded);
  const isPossible = !isWhole || indexes.every((index) => index < args.length);
  return { command, keys: isPossible ? indexes.flatMap((index) => args[index] ?? []) : [] };
}

export function takesKeys(command: string): boolean {
  const [name = '', ...subcommand] = command.split(' ');
  return !isKnown(name) || hasFlag(name, 'movablekeys') || getKeyIndexes(name, [...subcommand, '', '']).length > 0;
}

export const takesOnlyKey = (command: string): boolean =>
  isKnown(command) && TABLE[command]?.arity === 2 && takesKeys(command);

export const hasSubcommands = (command: string): boolean =>
  isKnown(command) && TABLE[command]?.subcommands !== undefined;

/** The reply is the key's whole value. */
export const readsWholeValue = (command: string): boolean => WHOLE_READS.has(command);

export const movesWholeString = (command: string): boolean =>
  /^(m?get|getex|getdel|getset|m?set|p?setex|m?setnx)$/.test(command);

/** Slow only because the value is large, so the key is to blame and not the command. */
export const isPlainStringCommand = (command: string): boolean => PLAIN_STRING_COMMANDS.has(command);

export function mayReplyMuch(command: string): boolean {
  const name = baseName(command);
  if (SMALL_REPLIES.test(name)) return false;
  return !isKnown(name) || !hasFlag(name, 'write') || WRITES_THAT_REPLY.test(name) || readsWholeValue(name);
}

const COMMANDS_OF_TYPE = Object.entries({
  string: /^(m?get|m?set|psetex|incr|decr|append|strlen|substr|bit|pf|lcs)/,
  hash: /^h/,
  list: /^(b?l|b?rp)/,
  set: /^s(add|card|diff|inter|m?ismember|members|move|pop|rand|rem|scan|union)/,
  zset: /^(b?z|geo)/,
  stream: /^x/,
});

/** Scripts, a module's commands and the likes of DEL may work on any type. */
export function worksOn(command: string, type: string): boolean {
  const [own = type] = (isKnown(baseName(command)) && COMMANDS_OF_TYPE.find(([, names]) => names.test(command))) || [];
  return own === type;
}

export const isScript = (command: string): boolean => /^(eval|fcall)/.test(command);

/** Valkey keeps these replies ready, so they are large and yet quick. */
export const hasCachedReply = (command: string): boolean => /^(command|cluster)\b/.test(command);

/** What client libraries send on each new connection. */
export const isGreeting = (command: string): boolean =>
  /^(ping|hello|auth|select|readonly|client|info|quit)\b/.test(command);

/** It may have a value among its arguments. */
export function mayCarryValue(command: string): boolean {
  const name = baseName(command);
  return !isKnown(name) || hasFlag(name, 'write') || isScript(name) || name.endsWith('publish');
}

/** Sent along with other commands, whose cost it is part of. EXEC's time even includes theirs. */
export const isCompanion = (command: string): boolean => COMPANIONS.has(command);

export function slowsWithSize(command: string): boolean {
  const name = baseName(command);
  return readsWholeValue(name) || !isKnown(name) || !hasFlag(name, 'fast');
}

export const isPublish = (command: string): boolean => /^s?publish$/.test(command);

export const isWrite = (command: string): boolean => isKnown(baseName(command)) && hasFlag(baseName(command), 'write');

export const isRead = (command: string): boolean =>
  isKnown(command) && hasFlag(command, 'readonly') && takesKeys(command) && !isScript(command);

/** It takes the same time on any key. */
export const isConstantTime = (command: string): boolean =>
  takesKeys(command) && !isPublish(command) && isKnown(command) && hasFlag(command, 'fast');

/** It can tie several keys together, which must then share a slot. DEL and EXISTS mostly take one. */
export const mayJoinKeys = (command: string): boolean =>
  /^(multi|exec|watch)$/.test(command) ||
  (isKnown(command) &&
    !/^(del|unlink|exists|touch)$/.test(command) &&
    (hasFlag(command, 'movablekeys') || getKeyIndexes(command, ['a', 'b', 'c', 'd']).length > 1));

/** What cluster clients ask to learn the slots' owners, and the table of commands. */
export const isTopologyRequest = (command: string): boolean => /^(cluster|command)\b/.test(command);
