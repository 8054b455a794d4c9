import { compareToPeers, sumOf } from '../../model/compare.js';
import type { SlotSize, SurveyedShard } from '../../model/plan.js';
import { memorySizes, SMALLEST_DENOMINATOR } from '../skew/shards.js';

export const GOAL = 1.05;
/** A little under the goal, so that the ratio that is measured afterwards meets it too. */
const AIM = 1.04;
/** Where the goal is out of reach, moves that gain less than this in all are not worth making. */
const WORTHWHILE = 0.01;
/** MIGRATE holds both nodes until a key has arrived, so slots with keys from this size on move only as a last resort. */
export const SLOW_KEY_BYTES = 64 * 2 ** 20;

export interface Move extends SlotSize {
  from: SurveyedShard;
  to: SurveyedShard;
}

export interface Rebalance {
  moves: Move[];
  ratioBefore: number;
  ratioAfter: number;
}

interface Bin {
  shard: SurveyedShard;
  memory: number;
  size: number;
  /** A primary without slots is no shard, and so has no ratio. */
  isShard: boolean;
  /** Smallest first. */
  movable: SlotSize[];
}

function worstRatio(bins: Bin[], bySize: boolean): number {
  const shards = bins.filter(({ isShard }) => isShard);
  const sizes = bySize ? shards.map(({ size }) => size) : undefined;
  const ratios = compareToPeers(
    shards.map(({ memory }) => memory),
    SMALLEST_DENOMINATOR.memory,
    sizes,
  ).map(({ ratio }) => ratio);
  return ratios.length === 0 ? 1 : Math.max(...ratios);
}

/** Takes the largest slot that fits the gap, or else the smallest one if even that narrows it. */
function takeSlot(from: Bin, to: Bin, level: number): SlotSize | undefined {
  const gap = Math.min(from.memory - level * from.size, level * to.size - to.memory);
  let [low, high] = [0, from.movable.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((from.movable[middle] as SlotSize).bytes <= gap * 1.1) low = middle + 1;
    else high = middle;
  }
  const index = Math.max(0, low - 1);
  const slot = from.movable[index];
  return slot && (to.memory + slot.bytes) / to.size < from.memory / from.size
    ? from.movable.splice(index, 1)[0]
    : undefined;
}

function greedy(shards: SurveyedShard[], mayMove: (slot: SlotSize) => boolean): Rebalance {
  const sizes = memorySizes(shards);
  const bins = shards.map((shard, index) => ({
    shard,
    memory: shard.memory,
    size: sizes?.[index] ?? 1,
    isShard: shard.shard !== undefined,
    movable: shard.id === undefined ? [] : shard.slots.filter(mayMove).sort((a, b) => a.bytes - b.bytes),
  }));
  const level = sumOf(bins, ({ memory }) => memory) / sumOf(bins, ({ size }) => size);
  const moves: Move[] = [];
  const ratios = [worstRatio(bins, sizes !== undefined)];
  while ((ratios.at(-1) as number) > (moves.length === 0 ? GOAL : AIM)) {
    bins.sort((a, b) => a.memory / a.size - b.memory / b.size);
    const [to, from] = [bins[0] as Bin, bins.at(-1) as Bin];
    const slot = takeSlot(from, to, level);
    if (!slot) break;
    from.memory -= slot.bytes;
    to.memory += slot.bytes;
    to.isShard = true;
    moves.push({ ...slot, from: from.shard, to: to.shard });
    ratios.push(worstRatio(bins, sizes !== undefined));
  }
  const best = ratios.reduce((lowest, ratio) => Math.min(lowest, ratio));
  const count = ratios.findIndex((ratio) => ratio <= (best <= GOAL ? best : best + WORTHWHILE));
  return { moves: moves.slice(0, count), ratioBefore: ratios[0] as number, ratioAfter: ratios[count] as number };
}

/** Few moves that bring the worst memory ratio to the goal, or as near as they can. */
export function rebalance(shards: SurveyedShard[]): Rebalance {
  const isQuick = ({ largestKey }: SlotSize): boolean => largestKey < SLOW_KEY_BYTES;
  const gentle = greedy(shards, isQuick);
  if (gentle.ratioAfter <= GOAL || shards.every(({ slots }) => slots.every(isQuick))) return gentle;
  const any = greedy(shards, () => true);
  return any.ratioAfter < gentle.ratioAfter - 2 * WORTHWHILE ? any : gentle;
}
