import { type Key, keyToBytes } from '../keys/name.js';
import { asNumber, asText, type Reply, type Request } from '../redis/reply.js';
import type { KeyFacts } from '../report/model.js';
import { sumOf } from '../skew/compare.js';
import type { Probe, Prober } from './prober.js';

const MOST_PER_CALL = 500;
const MOST_REQUEST_BYTES = 15_000;
const FIRST_SAMPLES = 1000;
const LONGEST_CALL_SECONDS = 0.004;
const LENGTH_COMMANDS: Record<string, string> = {
  string: 'STRLEN',
  list: 'LLEN',
  hash: 'HLEN',
  set: 'SCARD',
  zset: 'ZCARD',
  stream: 'XLEN',
  array: 'ARCOUNT',
};

/** The client writes text much faster than bytes, and ASCII is the same in both. */
const asArgument = (key: Key): string | Buffer => (/[\x80-\xff]/.test(key) ? keyToBytes(key) : key);

const batchSizes = new WeakMap<Prober, number>();

/** The server reads 16 KiB at a time and serves others in between, whose time would be taken for ours. */
function fittingOneRead<T>(items: T[], toRequest: (item: T) => Request): Request[] {
  const requests: Request[] = [];
  let bytes = 0;
  for (const item of items) {
    const request = toRequest(item);
    bytes += 4 + sumOf(request, (arg) => 7 + (typeof arg === 'number' ? 5 : arg.length));
    if (bytes > MOST_REQUEST_BYTES && requests.length > 0) break;
    requests.push(request);
  }
  return requests;
}

/** One request for each item, in calls short enough not to hold the server. */
export async function askEach<T>(
  prober: Prober,
  probe: Probe,
  items: T[],
  toRequest: (item: T) => Request,
  db = 0,
): Promise<Reply[] | undefined> {
  const replies: Reply[] = [];
  let count = batchSizes.get(prober) ?? MOST_PER_CALL;
  while (replies.length < items.length) {
    const batch = await prober.run(
      probe,
      fittingOneRead(items.slice(replies.length, replies.length + count), toRequest),
      db,
    );
    if (!batch) return undefined;
    replies.push(...batch);
    // Some keys are slow to size, such as a stream with many consumers.
    const fitting = Math.ceil((batch.length * LONGEST_CALL_SECONDS) / prober.lastCost);
    count = Math.min(MOST_PER_CALL, 2 * count, prober.lastCost > LONGEST_CALL_SECONDS ? fitting : Infinity);
    batchSizes.set(prober, count);
  }
  return replies;
}

/** The server's quick estimate of each key's memory. Keys that are gone or have moved are left out. */
export async function measureKeys(prober: Prober, keys: Key[], db = prober.mainDb): Promise<KeyFacts[]> {
  // A sample of a small node draws the same key again and again.
  const distinct = [...new Set(keys)];
  const replies = await askEach(prober, 'memory_usage', distinct, (key) => ['MEMORY', 'USAGE', asArgument(key)], db);
  const sizes = new Map(distinct.map((key, index) => [key, asNumber(replies?.[index])]));
  return keys.flatMap((key) => {
    const bytes = sizes.get(key);
    return bytes === undefined ? [] : [{ key, bytes, db }];
  });
}

/** The quick estimate looks at five elements. This looks at more and more, for as long as a call stays short. */
export async function measureClosely(prober: Prober, { key, db }: KeyFacts): Promise<number | undefined> {
  let bytes: number | undefined;
  for (let samples = FIRST_SAMPLES; samples < 2 ** 31;) {
    const previous = bytes;
    bytes = asNumber(await prober.one('memory_samples', ['MEMORY', 'USAGE', asArgument(key), 'SAMPLES', samples], db));
    // No element takes less than eight bytes, so by then all have been seen.
    const sawAll = bytes === undefined || (bytes === previous && samples * 8 > bytes);
    const growth = Math.min(32, Math.floor(LONGEST_CALL_SECONDS / prober.lastCost));
    if (sawAll || growth < 2) break;
    samples *= growth;
  }
  return bytes;
}

const askOf = (
  prober: Prober,
  probe: Probe,
  keys: KeyFacts[],
  ...command: [string, ...string[]]
): Promise<Reply[] | undefined> =>
  askEach(prober, probe, keys, ({ key }) => [...command, asArgument(key)], keys[0]?.db);

/** Fills in the type of keys of one database. It counts a hit for each, and leaves idle times alone. */
export async function addTypes(prober: Prober, keys: KeyFacts[]): Promise<void> {
  const types = await askOf(prober, 'key_type', keys, 'TYPE');
  keys.forEach((facts, index) => (facts.type = /^(?!none$)[\w.-]{1,32}$/.exec(asText(types?.[index]) ?? '')?.[0]));
}

/** Fills in everything else of keys of one database. Before Redis 7.2, asking for a length counts as a use of the key. */
export async function addDetails(prober: Prober, keys: KeyFacts[]): Promise<void> {
  await addTypes(prober, keys);
  const encodings = await askOf(prober, 'key_encoding', keys, 'OBJECT', 'ENCODING');
  const lifetimes = await askOf(prober, 'key_ttl', keys, 'PTTL');
  keys.forEach((facts, index) => {
    const ttlMs = asNumber(lifetimes?.[index]) ?? -1;
    facts.encoding = /^\w{1,32}$/.exec(asText(encodings?.[index]) ?? '')?.[0];
    facts.ttlMs = ttlMs < 0 ? undefined : ttlMs;
  });
  for (const [type, command] of Object.entries(LENGTH_COMMANDS)) {
    const ofType = keys.filter((facts) => facts.type === type);
    const lengths = await askOf(prober, 'key_length', ofType, command);
    ofType.forEach((facts, index) => (facts.elements = asNumber(lengths?.[index])));
  }
}
