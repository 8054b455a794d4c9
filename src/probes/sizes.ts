import { describeWhole, shortFormOf } from '../model/keys/long-names.js';
import { type Key, keyToBytes } from '../model/keys/name.js';
import type { KeyFacts } from '../model/subject.js';
import { asNumber, asText, type Reply, type Request } from '../redis/reply.js';
import { asArgument, askEach, askOf } from './ask.js';
import type { Batch } from './batch.js';
import type { Answer, Gate } from './gate.js';

/** By default MEMORY USAGE looks at five elements, and is wrong in the same way for all hashes with one large field. */
export const EXACT_ELEMENTS = 32;
const FIRST_SAMPLES = 250;
const LONGEST_CALL_SECONDS = 0.003;
const MOST_GROWTH = 4;
const LENGTH_COMMANDS: Record<string, string> = {
  string: 'STRLEN',
  list: 'LLEN',
  hash: 'HLEN',
  set: 'SCARD',
  zset: 'ZCARD',
  stream: 'XLEN',
  array: 'ARCOUNT',
};

async function reviewSlowKeys(gate: Gate, keys: Key[], db: number): Promise<void> {
  const slow = keys.filter((key) => gate.slowKeys.sizeOf(key, db) !== undefined).map((key) => ({ key, db }));
  const types = await askOf(gate, 'key_type', slow, 'TYPE');
  slow.forEach(({ key }, index) => gate.slowKeys.noteType(key, db, asText(types?.[index]) ?? ''));
}

/** The server's quick estimate of each key's memory. Keys that are gone or have moved are left out. */
export async function measureKeys(gate: Gate, keys: Key[], db = gate.mainDb, batch?: Batch): Promise<KeyFacts[]> {
  const { slowKeys } = gate;
  // A sample of a small node draws the same key again and again.
  const distinct = [...new Set(keys)];
  await reviewSlowKeys(gate, distinct, db);
  const toRequest = (key: Key): Request | undefined =>
    slowKeys.sizeOf(key, db) === undefined
      ? ['MEMORY', 'USAGE', asArgument(key), 'SAMPLES', EXACT_ELEMENTS]
      : undefined;
  const onAnswer = (asked: Key[], answer: Answer): void => {
    const sized = asked.map((key, index) => ({ key, db, bytes: asNumber(answer.replies[index]) ?? 0 }));
    slowKeys.note(sized, answer.seconds);
  };
  const replies = await askEach(gate, 'memory_usage', distinct, toRequest, { db, batch, onAnswer });
  const byKey = new Map<Key, Reply | undefined>(distinct.map((key, index) => [key, replies?.[index]]));
  return (replies ? keys : []).flatMap((key): KeyFacts[] => {
    const reply = byKey.get(key);
    const bytes = asNumber(reply) ?? slowKeys.sizeOf(key, db);
    if (bytes !== undefined) return [{ key, bytes, db }];
    if (reply !== undefined) return [];
    // There was no room to send its name, which is the least that it takes.
    const name = keyToBytes(key);
    return [{ key: shortFormOf(name), bytes: name.length, db, wholeName: describeWhole(name) }];
  });
}

/** The quick estimate looks at a few elements. This looks at more and more, for as long as a call stays short. */
export async function measureClosely(gate: Gate, facts: KeyFacts): Promise<number | undefined> {
  const { key, db, wholeName } = facts;
  await reviewSlowKeys(gate, [key], db);
  let bytes: number | undefined;
  for (let samples = FIRST_SAMPLES; !wholeName && gate.slowKeys.sizeOf(key, db) === undefined;) {
    const previous = bytes;
    let seconds = Infinity;
    const request: Request = ['MEMORY', 'USAGE', asArgument(key), 'SAMPLES', samples];
    const replies = await askEach(gate, 'memory_samples', [key], () => request, {
      db,
      onAnswer: (_, answer) => (seconds = answer.seconds),
    });
    bytes = asNumber(replies?.[0]);
    // No element takes less than eight bytes, so by then all have been seen.
    const sawAll = bytes === undefined || samples * 8 > Math.max(bytes, previous ?? Infinity);
    const growth = Math.min(MOST_GROWTH, LONGEST_CALL_SECONDS / seconds);
    if (sawAll || growth < 1.5 || samples >= 2 ** 29) break;
    samples = Math.floor(samples * growth);
  }
  return bytes;
}

/** Fills in the type of keys. It counts a hit for each, and leaves idle times alone. */
export async function addTypes(gate: Gate, keys: KeyFacts[]): Promise<void> {
  const types = await askOf(gate, 'key_type', keys, 'TYPE');
  keys.forEach((facts, index) => (facts.type = /^(?!none$)[\w.-]{1,32}$/.exec(asText(types?.[index]) ?? '')?.[0]));
}

/** Fills in how long keys have to live, and gives those that still exist. It counts a hit for each. */
export async function addExpiries<T extends KeyFacts>(gate: Gate, keys: T[]): Promise<T[]> {
  const lifetimes = (await askOf(gate, 'key_ttl', keys, 'PTTL'))?.map(asNumber);
  keys.forEach((facts, index) => (facts.ttlMs = (lifetimes?.[index] ?? -1) < 0 ? undefined : lifetimes?.[index]));
  return keys.filter((_, index) => (lifetimes?.[index] ?? -2) >= -1);
}

/**
 * Fills in everything else. Without CLIENT NO-TOUCH, asking for a length counts as a use of
 * the key, so it is then asked only of those that `mayTouch`.
 */
export async function addDetails(gate: Gate, keys: KeyFacts[], mayTouch: (facts: KeyFacts) => boolean): Promise<void> {
  await addTypes(gate, keys);
  const encodings = await askOf(gate, 'key_encoding', keys, 'OBJECT', 'ENCODING');
  keys.forEach((facts, index) => (facts.encoding = /^\w{1,32}$/.exec(asText(encodings?.[index]) ?? '')?.[0]));
  await addExpiries(gate, keys);
  const { noTouch } = await gate.link.prepareProbe();
  await addLengths(gate, noTouch ? keys : keys.filter(mayTouch));
}

/** Fills in the length of keys whose type is known. */
export async function addLengths(gate: Gate, keys: KeyFacts[]): Promise<void> {
  for (const [type, command] of Object.entries(LENGTH_COMMANDS)) {
    const ofType = keys.filter((facts) => facts.type === type);
    const lengths = await askOf(gate, 'key_length', ofType, command);
    ofType.forEach((facts, index) => (facts.elements = asNumber(lengths?.[index])));
  }
}
