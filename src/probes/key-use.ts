// What OBJECT shows of a key's use. Each question counts a keyspace hit, and none counts as a use.
import type { Key } from '../model/keys/name.js';
import type { Place } from '../model/subject.js';
import { asNumber } from '../redis/reply.js';
import { askOf } from './ask.js';
import type { Gate } from './gate.js';

/** LFU policies keep a logarithmic count of uses where the others keep the time of the last. */
export type Use = 'IDLETIME' | 'FREQ';

/** Used in this second or the last, or some 250 times in all. */
export const IN_USE = { IDLETIME: 1, FREQ: 12 };
/** A shared object's count is fixed near the largest integer. */
const SHARED_REFCOUNT = 2 ** 20;

export const useOn = ({ reading }: Gate): Use => (reading.maxmemoryPolicy?.endsWith('lfu') ? 'FREQ' : 'IDLETIME');

export async function askUse(gate: Gate, use: Use, keys: Place[]): Promise<(number | undefined)[] | undefined> {
  return (await askOf(gate, use === 'FREQ' ? 'frequency' : 'idle_time', keys, 'OBJECT', use))?.map(asNumber);
}

export async function keysInUse(gate: Gate, use: Use, keys: Key[], db: number): Promise<Key[] | undefined> {
  const figures = await askUse(
    gate,
    use,
    keys.map((key) => ({ key, db })),
  );
  const isInUse = (figure = NaN): boolean => (use === 'FREQ' ? figure >= IN_USE.FREQ : figure <= IN_USE.IDLETIME);
  return figures && keys.filter((_, index) => isInUse(figures[index]));
}

/** Up to Redis 7.4, all keys that hold the same small integer share one idle time. Where that is not known, all may. */
export async function sharingIdleTimes<T extends Place>(gate: Gate, keys: T[]): Promise<T[]> {
  const counts = await askOf(gate, 'shared_values', keys, 'OBJECT', 'REFCOUNT');
  return keys.filter((_, index) => !counts || Number(counts[index]) >= SHARED_REFCOUNT);
}
