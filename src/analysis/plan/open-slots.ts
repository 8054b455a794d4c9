import type { Move, OpenSlot, Rebalance, SizedShard } from '../../model/plan.js';
import { rebalance } from './moves.js';

function finishingMoves(shards: SizedShard[], openSlots: OpenSlot[]): Move[] {
  const byNode = new Map(shards.map((shard) => [shard.node, shard]));
  return openSlots.flatMap(({ slot, move }) => {
    const [from, to] = move ? [byNode.get(move.from), byNode.get(move.to)] : [];
    if (!from || !to) return [];
    return [{ bytes: 0, largestKey: 0, ...from.slots.find((size) => size.slot === slot), slot, from, to }];
  });
}

/** Finishes the moves that are half done, since the target may hold new keys, and balances what that leaves. */
export function rebalanceAround(shards: SizedShard[], openSlots: OpenSlot[]): Rebalance {
  if (openSlots.length === 0) return rebalance(shards);
  const open = new Set(openSlots.map(({ slot }) => slot));
  const finishing = finishingMoves(shards, openSlots);
  const afterwards = new Map(
    shards.map((shard) => [shard, { ...shard, slots: shard.slots.filter(({ slot }) => !open.has(slot)) }]),
  );
  for (const { from, to, slot, bytes } of finishing) {
    const [source, target] = [afterwards.get(from), afterwards.get(to)] as [SizedShard, SizedShard];
    source.memory -= bytes;
    target.memory += bytes;
    target.shard ??= `${slot}`;
  }
  const { moves, ratioAfter } = rebalance([...afterwards.values()]);
  const { ratioBefore } = rebalance(shards.map((shard) => ({ ...shard, slots: [] })));
  return { moves: [...finishing, ...moves], ratioBefore, ratioAfter };
}
