import { largest, sumOf } from '../../model/compare.js';
import { SLOT_COUNT } from '../../model/keys/slot.js';
import { GOAL, type Plan, type SizedCluster, type SlotSize } from '../../model/plan.js';
import { rebalanceAround } from './open-slots.js';

const bytesOf = (slots: SlotSize[]): number => sumOf(slots, ({ bytes }) => bytes);

/** Largest slot first, each to the emptiest shard. */
function fullestByBytes(slots: SlotSize[], shards: number): number {
  const loads = new Float64Array(shards);
  for (const { bytes } of largest(slots, (slot) => slot.bytes)) {
    const emptiest = loads.reduce((best, load, index) => (load < (loads[best] as number) ? index : best), 0);
    loads[emptiest] = (loads[emptiest] as number) + bytes;
  }
  return Math.max(...loads);
}

function fullestByCount(slots: SlotSize[], shards: number): number {
  const loads = new Float64Array(shards);
  for (const { slot, bytes } of slots) {
    const owner = Math.floor((slot * shards) / SLOT_COUNT);
    loads[owner] = (loads[owner] as number) + bytes;
  }
  return Math.max(...loads);
}

export function makePlan(
  { shards, holdings, openSlots }: SizedCluster,
  wanted: { threshold: number; shards?: number; maxmemory?: number },
): Plan {
  const slots = shards.flatMap((shard) => shard.slots);
  const count = wanted.shards ?? shards.length;
  // What a node takes apart from its keys counts towards maxmemory too.
  const base = Math.max(
    ...shards.map((shard) => Math.max(0, shard.memory - bytesOf(shard.slots)) + shard.replicationMemory),
  );
  const limits = shards.map(({ maxMemory }) => maxMemory).filter(Boolean);
  const isResize = (wanted.shards ?? wanted.maxmemory) !== undefined;
  const resize = isResize
    ? {
        shards: count,
        maxMemory: wanted.maxmemory ?? (limits.length > 0 ? Math.min(...limits) : undefined),
        fullest: base + fullestByBytes(slots, count),
        fullestByCount: base + fullestByCount(slots, count),
      }
    : undefined;
  const balanced = rebalanceAround(shards, openSlots);
  const moved = new Map<string, number>();
  for (const { from, to, bytes } of balanced.moves)
    moved.set(from.node, (moved.get(from.node) ?? 0) - bytes).set(to.node, (moved.get(to.node) ?? 0) + bytes);
  const fairShare = bytesOf(slots) / count;
  // Next to what an empty node takes, a key may be more than a fair share and still not matter.
  const oversized = holdings.filter(({ amount }) => amount + base > (fairShare + base) * GOAL);
  return {
    ...balanced,
    fits: !resize?.maxMemory || resize.fullest <= resize.maxMemory,
    isSkewed: balanced.ratioBefore > wanted.threshold,
    canMoveSlots: shards.every(({ id }) => id !== undefined),
    shards: shards.map((shard) => ({ ...shard, memoryAfter: shard.memory + (moved.get(shard.node) ?? 0) })),
    openSlots,
    resize,
    oversized: largest(oversized, ({ amount }) => amount).map((holding) => ({
      ...holding,
      smallestNode: base + holding.amount,
    })),
    fairShare,
  };
}
