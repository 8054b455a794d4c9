// From the evidence to the causes of an excess of memory.
import { sumOf } from '../model/compare.js';
import { type Evidence, type NodeEvidence, versus, type Versus } from '../model/evidence.js';
import { comparedMemory, dataMemory, type Reading } from '../model/reading.js';
import type { Cause, Holding } from '../model/subject.js';
import { memoryCauses } from './causes/explain.js';
import { foldTags, withoutTwins } from './causes/standouts.js';
import { memorySizes } from './skew/shards.js';
import { LEAST_OVERHEAD_BYTES, MOST_OVERHEAD_BYTES, SMALLEST_HOLDING, SMALLEST_SHARE, TWIN_MARGIN } from './tuning.js';

/** The peer that the node is compared with key by key. */
export interface Reference {
  peer: NodeEvidence;
  /** All its keys were seen, so it hides no twin. */
  isSearched: boolean;
}

export interface MemoryDiagnosis {
  causes: Cause[];
  /** The largest key or tag that the peer could hold unseen. */
  peerMayHide: number;
  /** A key or tag was left out for that reason. */
  isInDoubt: boolean;
}

const keysOf = ({ reading }: NodeEvidence): number => reading.keys ?? 0;
const dataOf = ({ reading }: NodeEvidence): number => dataMemory(reading);
const sizeOf = ({ reading }: NodeEvidence): number => reading.maxMemory ?? 0;
const memoryOf = ({ reading }: NodeEvidence): number => comparedMemory(reading) ?? 0;

function holdingsOf({ keys, tags }: NodeEvidence, overhead: number, excess: number): Holding[] {
  return foldTags(
    keys.map((facts) => ({ key: facts.key, amount: facts.bytes, facts })),
    new Map(tags.map(({ tag, keys: count, bytes }) => [tag, bytes + count * overhead])),
  ).filter(({ amount }) => amount >= excess * SMALLEST_HOLDING);
}

/** The memory that neither the node's ordinary keys nor its known large ones account for. */
function unseenBytes(node: NodeEvidence): number {
  const beyondOrdinary = (bytes: number, keys: number): number => Math.max(0, bytes - keys * node.ordinaryKeyBytes);
  const known = Math.max(
    sumOf(node.keys, ({ bytes }) => beyondOrdinary(bytes, 1)),
    sumOf(node.tags, ({ bytes, keys }) => beyondOrdinary(bytes, keys)),
  );
  return dataOf(node) - keysOf(node) * (node.ordinaryKeyBytes + LEAST_OVERHEAD_BYTES) - known;
}

/** The peer in the middle, or the emptier of the two there. What it holds too is not what sets the node apart. */
export function referencePeer<Peer extends { reading: Reading }>(peers: Peer[]): Peer | undefined {
  return peers.toSorted((a, b) => dataMemory(a.reading) - dataMemory(b.reading))[Math.floor((peers.length - 1) / 2)];
}

/** Whether the excess was measured against the peers' share of `maxmemory`, and not against their bytes. */
function isJudgedBySize(evidence: Evidence): boolean {
  const { node, peers, skew } = evidence;
  if (!memorySizes([node, ...peers].map(({ reading }) => reading))) return false;
  const byShare = versus(evidence, (other) => memoryOf(other) / sizeOf(other)).peers * sizeOf(node);
  return skew.crowded || byShare > versus(evidence, memoryOf).peers;
}

/** A key or tag is named only once the peer is known not to hide its like. */
export function explainMemory(evidence: Evidence, { peer, isSearched }: Reference): MemoryDiagnosis {
  const [{ node }, { excess }] = [evidence, evidence.skew];
  const bySize = isJudgedBySize(evidence);
  const scaled = (figure: (other: NodeEvidence) => number | undefined): Versus =>
    versus(evidence, (other) => (figure(other) ?? 0) * (bySize ? sizeOf(node) / sizeOf(other) : 1));
  const overhead = LEAST_OVERHEAD_BYTES + Math.max(0, unseenBytes(peer) / (keysOf(peer) || Infinity));
  const [own = [], theirs = []] = [node, peer].map((holder) =>
    holdingsOf(holder, overhead <= MOST_OVERHEAD_BYTES ? overhead : LEAST_OVERHEAD_BYTES, excess),
  );
  const peerMayHide = isSearched ? 0 : TWIN_MARGIN * unseenBytes(peer);
  const weighty = withoutTwins(own, theirs).filter(({ amount }) => amount >= excess * SMALLEST_SHARE);
  const standouts = weighty.filter(({ amount }) => amount > peerMayHide);
  const figures = {
    data: scaled(dataOf),
    keys: scaled(keysOf),
    slots: scaled(({ slots }) => slots),
    clientBuffers: scaled(({ reading }) => reading.clientBuffers),
  };
  const causes = memoryCauses({ ...figures, standouts }, excess);
  return { causes, peerMayHide, isInDoubt: standouts.length < weighty.length };
}
