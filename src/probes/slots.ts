import { largest, median, sumOf } from '../model/compare.js';
import type { Key } from '../model/keys/name.js';
import { listSlots } from '../model/keys/slot.js';
import { asList, asMap, asNumber, asTexts, type Reply, type Request } from '../redis/reply.js';
import { askEach, askFirst } from './ask.js';
import type { Gate } from './gate.js';
import type { Probe } from './permissions.js';

const TOP_SLOTS = 10;
/** GETKEYSINSLOT has no cursor, and more than this would hold the server too long. */
const MOST_KEYS_LISTED = 2000;

/** Keys that expire and are written again make two counts differ by up to this part. */
const WAVERING_KEYS = 0.01;

export interface SlotAmount {
  slot: number;
  amount: number;
}

export function parseSlotStats(reply: Reply | undefined, metric: string): SlotAmount[] {
  return asList(reply).map((entry) => {
    const [slot, metrics] = asList(entry);
    return { slot: asNumber(slot) ?? 0, amount: asNumber(asMap(metrics).get(metric)) ?? 0 };
  });
}

async function topSlots(gate: Gate, probe: Probe, metric: string, limit: number): Promise<SlotAmount[] | undefined> {
  const reply = gate.slots && (await gate.one(probe, ['CLUSTER', 'SLOT-STATS', 'ORDERBY', metric, 'LIMIT', limit]));
  return reply === undefined ? undefined : parseSlotStats(reply, metric);
}

/** The slots that take the most memory, where the server keeps count of that. */
export const heaviestSlots = (gate: Gate): Promise<SlotAmount[] | undefined> =>
  topSlots(gate, 'slot_memory', 'memory-bytes', TOP_SLOTS);

async function countEverySlot(gate: Gate, db?: number): Promise<SlotAmount[]> {
  const slots = listSlots(gate.slots ?? []);
  const counts = await askEach(gate, 'slot_counts', slots, (slot) => ['CLUSTER', 'COUNTKEYSINSLOT', slot], { db });
  return (counts ?? []).map((count, index) => ({ slot: slots[index] as number, amount: asNumber(count) ?? 0 }));
}

/** The keys of the fullest database that lie in none of the node's slots, less as many as can have come and gone meanwhile. */
export async function countOrphans(gate: Gate): Promise<number> {
  const db = gate.mainDb;
  const keysNow = async (): Promise<number> =>
    (await gate.read()).reading.databases.find(({ index }) => index === db)?.keys ?? 0;
  if (!gate.slots || gate.reading.isMigrating) return 0;
  const [before, counts, after] = [await keysNow(), await countEverySlot(gate, db), await keysNow()];
  const doubt = Math.abs(after - before) + before * WAVERING_KEYS;
  const orphans = Math.min(before, after) - sumOf(counts, 'amount');
  return counts.length > 0 && orphans > doubt ? orphans : 0;
}

/** The slots with several times as many keys as is usual on the node. */
export async function crowdedSlots(gate: Gate): Promise<number[]> {
  const counts = (await topSlots(gate, 'slot_stats', 'key-count', 10 * TOP_SLOTS)) ?? (await countEverySlot(gate));
  const usual = median(counts.map(({ amount }) => amount));
  return largest(counts, 'amount', TOP_SLOTS)
    .filter(({ amount }) => amount > 3 * usual + 10)
    .map(({ slot }) => slot);
}

export async function countKeys(gate: Gate, slot: number, db = gate.mainDb): Promise<number | undefined> {
  return asNumber(await gate.one('slot_counts', ['CLUSTER', 'COUNTKEYSINSLOT', slot], db));
}

/** The slot's first keys, and how many it has in all. */
export async function keysInSlot(
  gate: Gate,
  slot: number,
  db = gate.mainDb,
  most = MOST_KEYS_LISTED,
): Promise<{ names: Key[]; total: number } | undefined> {
  if (!gate.slots) return undefined;
  const toRequest = (count: number): Request => ['CLUSTER', 'GETKEYSINSLOT', slot, count];
  const listed = await askFirst(gate, 'slot_keys', most, toRequest, db);
  if (!listed) return undefined;
  const names = asTexts(listed.entries);
  if (listed.isWhole) return { names, total: names.length };
  const total = await countKeys(gate, slot, db);
  return total === undefined ? undefined : { names, total: Math.max(total, names.length) };
}
