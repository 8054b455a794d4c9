import { compareToPeers, sumOf } from '../../model/compare.js';
import { GOAL, type Move, type Rebalance, type SizedShard, type SlotSize, SLOW_KEY_BYTES } from '../../model/plan.js';
import { RESOURCES } from '../../model/resources.js';
import { memorySizes } from '../skew/shards.js';
import { AIM, OVERSHOOT, WORTHWHILE } from '../tuning.js';

interface Bin {
  shard: SizedShard;
  memory: number;
  size: number;
  /** A primary without slots is no shard, and so has no ratio. */
  isShard: boolean;
  /** Smallest first. */
  movable: SlotSize[];
}

function worstRatio(bins: Bin[], bySize: boolean, memoryOf = (bin: Bin): number => bin.memory): number {
  const shards = bins.filter(({ isShard }) => isShard);
  const sizes = bySize ? shards.map(({ size }) => size) : undefined;
  const memories = shards.map(memoryOf);
  const ratios = compareToPeers(memories, RESOURCES.memory.smallestDenominator, sizes).map(({ ratio }) => ratio);
  return ratios.length === 0 ? 1 : Math.max(...ratios);
}

/** Takes the largest slot that fits the gap, or else the smallest one if even that narrows it. */
function takeSlot(from: Bin, to: Bin, level: number): SlotSize | undefined {
  const gap = Math.min(from.memory - level * from.size, level * to.size - to.memory);
  let [low, high] = [0, from.movable.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((from.movable[middle] as SlotSize).bytes <= gap * OVERSHOOT) low = middle + 1;
    else high = middle;
  }
  const index = Math.max(0, low - 1);
  const slot = from.movable[index];
  const narrowsGap = slot && (to.memory + slot.bytes) / to.size < from.memory / from.size;
  return narrowsGap ? from.movable.splice(index, 1)[0] : undefined;
}

function greedy(shards: SizedShard[], mayMove: (slot: SlotSize) => boolean): Rebalance {
  const sizes = memorySizes(shards);
  const bins = shards.map((shard, index) => ({
    shard,
    memory: shard.memory - (shard.overhead ?? 0),
    size: sizes?.[index] ?? 1,
    isShard: shard.shard !== undefined,
    movable: shard.id === undefined ? [] : shard.slots.filter(mayMove).sort((a, b) => a.bytes - b.bytes),
  }));
  const level = sumOf(bins, 'memory') / sumOf(bins, 'size');
  const moves: Move[] = [];
  const [ratios, measured]: [number[], number[]] = [[], []];
  const hasOverhead = shards.some(({ overhead }) => overhead);
  const note = (): void => {
    ratios.push(worstRatio(bins, sizes !== undefined));
    const whole = ({ memory, shard }: Bin): number => memory + (shard.overhead ?? 0);
    measured.push(hasOverhead ? worstRatio(bins, sizes !== undefined, whole) : (ratios.at(-1) as number));
  };
  note();
  while ((ratios.at(-1) as number) > (moves.length === 0 ? GOAL : AIM)) {
    bins.sort((a, b) => a.memory / a.size - b.memory / b.size);
    const [to, from] = [bins[0] as Bin, bins.at(-1) as Bin];
    const slot = takeSlot(from, to, level);
    if (!slot) break;
    from.memory -= slot.bytes;
    to.memory += slot.bytes;
    to.isShard = true;
    moves.push({ ...slot, from: from.shard, to: to.shard });
    note();
  }
  const best = ratios.reduce((lowest, ratio) => Math.min(lowest, ratio));
  const count = ratios.findIndex((ratio) => ratio <= (best <= GOAL ? best : best + WORTHWHILE));
  return { moves: moves.slice(0, count), ratioBefore: measured[0] as number, ratioAfter: measured[count] as number };
}

/** Few moves that bring the worst memory ratio to the goal, or as near as they can. */
export function rebalance(shards: SizedShard[]): Rebalance {
  const isQuick = ({ largestKey }: SlotSize): boolean => largestKey < SLOW_KEY_BYTES;
  const gentle = greedy(shards, isQuick);
  if (gentle.ratioAfter <= GOAL || shards.every(({ slots }) => slots.every(isQuick))) return gentle;
  const any = greedy(shards, () => true);
  return any.ratioAfter < gentle.ratioAfter - 2 * WORTHWHILE ? any : gentle;
}
