import type { Key } from '../keys/name.js';
import { listSlots } from '../redis/cluster-nodes.js';
import { asList, asMap, asNumber, asTexts, type Reply } from '../redis/reply.js';
import { largest, median } from '../skew/compare.js';
import type { Probe, Prober } from './prober.js';
import { askEach } from './sizes.js';

const TOP_SLOTS = 10;
/** GETKEYSINSLOT has no cursor, and more than this would hold the server too long. */
const MOST_KEYS_LISTED = 2000;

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

async function topSlots(
  prober: Prober,
  probe: Probe,
  metric: string,
  limit: number,
): Promise<SlotAmount[] | undefined> {
  const reply = prober.slots && (await prober.one(probe, ['CLUSTER', 'SLOT-STATS', 'ORDERBY', metric, 'LIMIT', limit]));
  return reply === undefined ? undefined : parseSlotStats(reply, metric);
}

/** The slots that take the most memory, where the server keeps count of that. */
export const heaviestSlots = (prober: Prober): Promise<SlotAmount[] | undefined> =>
  topSlots(prober, 'slot_memory', 'memory-bytes', TOP_SLOTS);

async function countEverySlot(prober: Prober): Promise<SlotAmount[]> {
  const slots = listSlots(prober.slots ?? []);
  const counts = await askEach(prober, 'slot_counts', slots, (slot) => ['CLUSTER', 'COUNTKEYSINSLOT', slot]);
  return (counts ?? []).map((count, index) => ({ slot: slots[index] as number, amount: asNumber(count) ?? 0 }));
}

/** The slots with several times as many keys as is usual on the node. */
export async function crowdedSlots(prober: Prober): Promise<number[]> {
  const counts = (await topSlots(prober, 'slot_stats', 'key-count', 10 * TOP_SLOTS)) ?? (await countEverySlot(prober));
  const usual = median(counts.map(({ amount }) => amount));
  return largest(counts, ({ amount }) => amount, TOP_SLOTS)
    .filter(({ amount }) => amount > 3 * usual + 10)
    .map(({ slot }) => slot);
}

export async function countKeys(prober: Prober, slot: number): Promise<number | undefined> {
  return asNumber(await prober.one('slot_counts', ['CLUSTER', 'COUNTKEYSINSLOT', slot], prober.mainDb));
}

/** The slot's first keys, and how many it has in all. */
export async function keysInSlot(prober: Prober, slot: number): Promise<{ names: Key[]; total: number } | undefined> {
  if (!prober.slots) return undefined;
  const listed = await prober.one('slot_keys', ['CLUSTER', 'GETKEYSINSLOT', slot, MOST_KEYS_LISTED], prober.mainDb);
  if (!Array.isArray(listed)) return undefined;
  const names = asTexts(listed);
  if (names.length < MOST_KEYS_LISTED) return { names, total: names.length };
  const total = await countKeys(prober, slot);
  return total === undefined ? undefined : { names, total };
}
