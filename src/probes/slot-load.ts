import { largest, sumOf } from '../model/compare.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { RankedKey } from '../model/traffic.js';
import { asList } from '../redis/reply.js';
import { Batch } from './batch.js';
import type { Gate } from './gate.js';
import { keysInUse } from './key-use.js';
import { keysInSlot, parseSlotStats } from './slots.js';

const SLOTS_PER_CALL = 1024;
const BUSY_SLOTS = 8;
const SMALLEST_SHARE = 0.03;

type Load = Pick<RankedKey, 'seconds' | 'bytes'>;

async function runningTotals(gate: Gate): Promise<Map<number, Load & { at: number }>> {
  const totals = new Map<number, Load & { at: number }>();
  const ranges = gate.slots ?? [];
  const last = Math.max(...ranges.map(([, end]) => end));
  const batch = new Batch(SLOTS_PER_CALL);
  for (let from = Math.min(...ranges.map(([start]) => start)), to = from; from <= last; from = to + 1) {
    const answer = await gate.call({
      probe: 'slot_load',
      batch,
      requests: (count) => [['CLUSTER', 'SLOT-STATS', 'SLOTSRANGE', from, (to = Math.min(last, from + count - 1))]],
      // Slots of other shards cost nothing, and so tell nothing.
      onAnswer: ({ replies }) => asList(replies[0]).length,
    });
    if (!answer) break;
    const [reply] = answer.replies;
    const [time = [], bytesIn, bytesOut] = ['cpu-usec', 'network-bytes-in', 'network-bytes-out'].map((metric) =>
      parseSlotStats(reply, metric),
    );
    time.forEach(({ slot, amount }, index) => {
      const bytes = (bytesIn?.[index]?.amount ?? 0) + (bytesOut?.[index]?.amount ?? 0);
      totals.set(slot, { at: gate.clock.now() / 1000, seconds: amount / 1e6, bytes });
    });
  }
  return totals;
}

/** Whose load a slot's is: its one key in use, or the tag that all its keys in use share. */
async function ownerOf(gate: Gate, slot: number): Promise<Pick<RankedKey, 'key' | 'tag'> | undefined> {
  const { names = [], total = 0 } = (await keysInSlot(gate, slot)) ?? {};
  const inUse = (names.length > 1 && (await keysInUse(gate, 'IDLETIME', names, gate.mainDb))) || names;
  const [key] = inUse;
  if (key === undefined) return undefined;
  if (inUse.length === 1 && names.length === total) return { key };
  const tag = hashTagOf(key);
  return tag !== undefined && inUse.every((other) => hashTagOf(other) === tag) ? { key, tag } : undefined;
}

/** Ranks slots by their counters over a second, on a server that keeps them, and names the key behind each busy one. */
export async function rankBySlot(gate: Gate): Promise<RankedKey[] | undefined> {
  const counted =
    gate.slots && (await gate.one('slot_load', ['CLUSTER', 'SLOT-STATS', 'ORDERBY', 'cpu-usec', 'LIMIT', 1]));
  if (!counted) return undefined;
  const before = await runningTotals(gate);
  await gate.pause(1000);
  const loads = [...(await runningTotals(gate))].map(([slot, now]) => {
    const then = before.get(slot) ?? now;
    const elapsed = now.at - then.at || 1;
    return { slot, seconds: (now.seconds - then.seconds) / elapsed, bytes: (now.bytes - then.bytes) / elapsed };
  });
  const [seconds, bytes] = [sumOf(loads, 'seconds') || 1, sumOf(loads, 'bytes') || 1];
  const share = (load: Load): number => Math.max(load.seconds / seconds, load.bytes / bytes);
  const ranked: RankedKey[] = [];
  for (const { slot, ...load } of largest(loads, share, BUSY_SLOTS).filter((load) => share(load) >= SMALLEST_SHARE)) {
    const owner = await ownerOf(gate, slot);
    if (owner) ranked.push({ ...owner, ...load });
  }
  return ranked;
}
