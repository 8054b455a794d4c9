import { addTo, largest, sumOf } from '../../model/compare.js';
import { SLOT_COUNT } from '../../model/keys/slot.js';
import { GOAL, type Plan, type Resize, type SizedCluster, type SlotSize } from '../../model/plan.js';
import { rebalanceAround } from './open-slots.js';

const bytesOf = (slots: SlotSize[]): number => sumOf(slots, 'bytes');

/** By bytes, the largest slot goes first, each to the emptiest shard. By count, each shard gets an equal range. */
function fullestOf(slots: SlotSize[], shards: number, base: number): Pick<Resize, 'fullest' | 'fullestByCount'> {
  const [byBytes, byCount] = [new Float64Array(shards), new Float64Array(shards)];
  for (const { slot, bytes } of largest(slots, 'bytes')) {
    byBytes[byBytes.reduce((best, load, index) => (load < byBytes[best]! ? index : best), 0)]! += bytes;
    byCount[Math.floor((slot * shards) / SLOT_COUNT)]! += bytes;
  }
  return { fullest: base + Math.max(...byBytes), fullestByCount: base + Math.max(...byCount) };
}

export function makePlan(
  { shards, holdings, openSlots }: SizedCluster,
  wanted: { threshold: number; shards?: number; maxmemory?: number },
): Plan {
  const slots = shards.flatMap((shard) => shard.slots);
  const count = wanted.shards ?? shards.length;
  // What a node takes apart from its keys counts towards maxmemory too.
  const base = Math.max(...shards.map((it) => Math.max(0, it.memory - bytesOf(it.slots)) + it.replicationMemory));
  const limits = shards.map((shard) => shard.maxMemory).filter(Boolean);
  const maxMemory = wanted.maxmemory ?? (limits.length > 0 ? Math.min(...limits) : undefined);
  const isResize = (wanted.shards ?? wanted.maxmemory) !== undefined;
  const resize = isResize ? { shards: count, maxMemory, ...fullestOf(slots, count, base) } : undefined;
  const balanced = rebalanceAround(shards, openSlots);
  const memoryAfter = new Map(shards.map(({ node, memory }) => [node, memory]));
  for (const { from, bytes } of balanced.moves) addTo(memoryAfter, from.node, -bytes);
  for (const { to, bytes } of balanced.moves) addTo(memoryAfter, to.node, bytes);
  const fairShare = bytesOf(slots) / count;
  // Next to what an empty node takes, a key may be more than a fair share and still not matter.
  const oversized = holdings.filter(({ amount }) => amount + base > (fairShare + base) * GOAL);
  return {
    ...balanced,
    fits: !resize?.maxMemory || resize.fullest <= resize.maxMemory,
    isSkewed: balanced.ratioBefore > wanted.threshold,
    canMoveSlots: shards.every(({ id }) => id !== undefined),
    shards: shards.map((shard) => ({ ...shard, memoryAfter: memoryAfter.get(shard.node) ?? 0 })),
    openSlots,
    resize,
    oversized: largest(oversized, 'amount').map((holding) => ({ ...holding, smallestNode: base + holding.amount })),
    fairShare,
  };
}
