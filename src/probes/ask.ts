// The two ways to ask a node for many things: a request for each, or ever more of a list that has no cursor.
import { type Key, keyToBytes } from '../model/keys/name.js';
import { byDatabase, type Place } from '../model/subject.js';
import { asList, bytesOf, type Reply, type Request } from '../redis/reply.js';
import { Batch } from './batch.js';
import type { Answer, Gate } from './gate.js';
import type { Probe } from './permissions.js';

const MOST_REQUESTS = 500;
/** The server reads 16 KiB at a time and serves others in between, whose time would be taken for ours. */
const ONE_READ_BYTES = 15_000;

/** The client writes text much faster than bytes, and ASCII is the same in both. */
export const asArgument = (key: Key): string | Buffer => (/[\x80-\xff]/.test(key) ? keyToBytes(key) : key);

/** Keys in parts that the server reads in one piece, where each takes so many bytes beside its name. */
export function inOneRead<T extends Place>(keys: T[], bytesEach: number): T[][] {
  const parts: T[][] = [[]];
  let bytes = 0;
  for (const place of keys) {
    const size = place.key.length + bytesEach;
    if ((bytes += size) > ONE_READ_BYTES) [parts[parts.length], bytes] = [[], size];
    parts.at(-1)?.push(place);
  }
  return parts;
}

export const requestBatch = (): Batch => new Batch(MOST_REQUESTS);

interface EachOptions<T> {
  db?: number;
  /** One that has measured such items before. */
  batch?: Batch;
  onAnswer?: (asked: T[], answer: Answer) => void;
}

/** A reply for each item. It is absent where the item has no request, or one that the node has no room for. */
export async function askEach<T>(
  gate: Gate,
  probe: Probe,
  items: T[],
  toRequest: (item: T) => Request | undefined,
  { db, batch = requestBatch(), onAnswer }: EachOptions<T> = {},
): Promise<(Reply | undefined)[] | undefined> {
  const replies = items.map((): Reply | undefined => undefined);
  for (let next = 0; next < items.length;) {
    const asked: number[] = [];
    const answer = await gate.call({
      probe,
      db,
      batch,
      requests(count, { callBytes }) {
        const requests: Request[] = [];
        for (let bytes = 0; next < items.length && requests.length < count; next++) {
          const request = toRequest(items[next] as T);
          const size = request ? bytesOf(request) : Infinity;
          if (!request || size > callBytes) continue;
          if ((bytes += size) > ONE_READ_BYTES && requests.length > 0) break;
          requests.push(request);
          asked.push(next);
        }
        return requests;
      },
      onAnswer(given) {
        const askedItems = asked.map((index) => items[index] as T);
        onAnswer?.(askedItems, given);
        return asked.length;
      },
    });
    if (!answer) return undefined;
    asked.forEach((index, at) => (replies[index] = answer.replies[at]));
  }
  return replies;
}

/** The reply to one command for each key, in whichever database it lies. */
export async function askOf(
  gate: Gate,
  probe: Probe,
  keys: Place[],
  ...command: Request
): Promise<(Reply | undefined)[] | undefined> {
  const replies = new Map<Place, Reply | undefined>();
  for (const [db, own] of byDatabase(keys)) {
    const given = await askEach(gate, probe, own, ({ key }) => [...command, asArgument(key)], { db });
    if (!given) return undefined;
    own.forEach((place, index) => replies.set(place, given[index]));
  }
  return keys.map((place) => replies.get(place));
}

/** The first entries of a list, up to `most`, or fewer where more would take the node too long or too much memory. */
export async function askFirst(
  gate: Gate,
  probe: Probe,
  most: number,
  toRequest: (count: number) => Request,
  db?: number,
): Promise<{ entries: Reply[]; isWhole: boolean } | undefined> {
  const batch = new Batch(most);
  let [entries, asked]: [Reply[], number] = [[], 0];
  // A step that would add little is not worth sending the whole list again.
  while (entries.length === asked && asked < most && batch.size(gate.headroom.callBytes) > asked * 1.1) {
    const answer = await gate.call({
      probe,
      db,
      batch,
      requests: (count, { unseenNames }) => [toRequest((asked = Math.min(count, asked + unseenNames)))],
      onAnswer: () => asked,
    });
    if (!Array.isArray(answer?.replies[0])) return undefined;
    entries = asList(answer.replies[0]);
  }
  return { entries, isWhole: entries.length < asked };
}
