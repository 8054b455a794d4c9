// Puts what is known of a node and its peers into the terms that causes are judged by.
import { sumOf } from '../model/compare.js';
import type { WatchedNode } from '../monitor/node.js';
import { countSlots } from '../redis/cluster-nodes.js';
import { type Scene, versus } from '../search/searched-node.js';
import type { Holding, MemoryCase } from './causes/rule.js';
import { foldTags, withoutTwins } from './causes/standouts.js';
import { comparedMemory, dataMemory, memorySizes } from './skew/shards.js';

/** Smaller holdings can neither be a cause nor hide one. */
const SMALLEST_PART = 0.02;
/** The server's tables take up to about this much for each key beyond what MEMORY USAGE reports. */
const MOST_OVERHEAD_BYTES = 100;
const LEAST_OVERHEAD_BYTES = 8;

const keysOf = ({ prober }: WatchedNode): number => prober.reading?.keys ?? 0;
export const slotsOf = ({ member }: WatchedNode): number | undefined =>
  member.cluster && countSlots(member.cluster.slots);

export function dataOf({ prober: { reading } }: WatchedNode): number {
  return reading ? dataMemory(reading) : 0;
}

function holdingsOf({ ledger }: WatchedNode, overhead: number, excess: number): Holding[] {
  const keys = ledger.keys.map((facts) => ({ key: facts.key, amount: facts.bytes, facts }));
  const tags = new Map(ledger.tags.map(({ tag, keys: count, bytes }) => [tag, bytes + count * overhead]));
  return foldTags(keys, tags).filter(({ amount }) => amount >= excess * SMALLEST_PART);
}

/** The memory that neither the node's ordinary keys nor its known large ones account for. */
export function unseenBytes(node: WatchedNode): number {
  const { ledger } = node;
  const beyondOrdinary = (bytes: number, keys: number): number => Math.max(0, bytes - keys * ledger.ordinaryMean);
  const known = Math.max(
    sumOf(ledger.keys, ({ bytes }) => beyondOrdinary(bytes, 1)),
    sumOf(ledger.tags, ({ bytes, keys }) => beyondOrdinary(bytes, keys)),
  );
  return dataOf(node) - keysOf(node) * (ledger.ordinaryMean + LEAST_OVERHEAD_BYTES) - known;
}

/** The peer in the middle, or the emptier of the two there. What it holds too is not what sets the node apart. */
export function referencePeer({ peers }: Scene): WatchedNode | undefined {
  return peers.toSorted((a, b) => dataOf(a) - dataOf(b))[Math.floor((peers.length - 1) / 2)];
}

const sizeOf = ({ prober }: WatchedNode): number => prober.reading?.maxMemory ?? 0;
const memoryOf = ({ prober: { reading } }: WatchedNode): number => (reading && comparedMemory(reading)) ?? 0;

/** Whether the excess was measured against the peers' share of `maxmemory`, and not against their bytes. */
function isJudgedBySize(scene: Scene): boolean {
  const { node, peers, skew } = scene;
  if (!memorySizes([node, ...peers].flatMap(({ prober }) => prober.reading ?? []))) return false;
  const byShare = versus(scene, (other) => memoryOf(other) / sizeOf(other)).peers * sizeOf(node);
  return skew.crowded || byShare > versus(scene, memoryOf).peers;
}

export function memoryCase(scene: Scene, reference: WatchedNode): MemoryCase {
  const { node, skew } = scene;
  const bySize = isJudgedBySize(scene);
  const scaled = (figure: (other: WatchedNode) => number | undefined): ReturnType<typeof versus> =>
    versus(scene, (other) => (figure(other) ?? 0) * (bySize ? sizeOf(node) / sizeOf(other) : 1));
  const overhead = LEAST_OVERHEAD_BYTES + Math.max(0, unseenBytes(reference) / (keysOf(reference) || Infinity));
  const [own = [], theirs = []] = [node, reference].map((holder) =>
    holdingsOf(holder, overhead <= MOST_OVERHEAD_BYTES ? overhead : LEAST_OVERHEAD_BYTES, skew.excess),
  );
  return {
    standouts: withoutTwins(own, theirs),
    data: scaled(dataOf),
    keys: scaled(keysOf),
    slots: scaled(slotsOf),
    clientBuffers: scaled(({ prober }) => prober.reading?.clientBuffers),
  };
}
