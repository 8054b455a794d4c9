// From the evidence to the causes of an excess of memory.
import { sumOf } from '../model/compare.js';
import { type Evidence, type NodeEvidence, versus, type Versus } from '../model/evidence.js';
import { comparedMemory, dataMemory } from '../model/reading.js';
import type { Cause } from '../model/subject.js';
import { memoryCauses } from './causes/explain.js';
import { foldTags } from './causes/fold-tags.js';
import { holdsSameInOtherVersion, memoryDifference } from './causes/node-differs.js';
import { overheadOf } from './causes/server-overhead.js';
import { type Holdings, standoutsOf } from './causes/standouts.js';
import { memorySizes } from './skew/shards.js';
import {
  LEAST_OVERHEAD_BYTES,
  MOST_OVERHEAD_BYTES,
  MOST_GROUP_ERROR,
  ONLY_FAMILY,
  SMALLEST_HOLDING,
  TWIN_MARGIN,
} from './tuning.js';

/** The peer that the node is compared with key by key. */
export interface Reference {
  peer: NodeEvidence;
  /** All its keys were seen, so it hides no twin. */
  isSearched: boolean;
  /** So were all of the skewed node's. */
  isNodeSearched?: boolean;
}

export interface MemoryDiagnosis {
  causes: Cause[];
  /** The largest key, tag or group that the peer could hold unseen. */
  peerMayHide: number;
  /** One was left out for that reason. */
  isInDoubt: boolean;
}

const keysOf = ({ reading, orphanedKeys = 0 }: NodeEvidence): number => (reading.keys ?? 0) - orphanedKeys;
const dataOf = ({ reading }: NodeEvidence): number => dataMemory(reading);
const sizeOf = ({ reading }: NodeEvidence): number => reading.maxMemory ?? 0;
const memoryOf = ({ reading }: NodeEvidence): number => comparedMemory(reading) ?? 0;

function holdingsOf(node: NodeEvidence, perKey: number, excess: number): Holdings {
  const singles = foldTags(
    node.keys.map((facts) => ({ key: facts.key, db: facts.db, amount: facts.bytes, facts })),
    new Map(node.tags.map(({ tag, keys, bytes }) => [tag, bytes + keys * perKey])),
  ).filter(({ amount }) => amount >= excess * SMALLEST_HOLDING);
  // Estimates that add up to more than the node holds are too high.
  const fit = Math.min(1, dataOf(node) / sumOf(singles, 'amount'));
  return { singles: singles.map((one) => ({ ...one, amount: one.amount * fit })), families: node.families };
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

/** Whether the excess was measured against the peers' share of `maxmemory`, and not against their bytes. */
function isJudgedBySize(evidence: Evidence): boolean {
  const { node, peers, skew } = evidence;
  if (!memorySizes([node, ...peers].map(({ reading }) => reading))) return false;
  const byShare = versus(evidence, (other) => memoryOf(other) / sizeOf(other)).peers * sizeOf(node);
  return skew.crowded || byShare > versus(evidence, memoryOf).peers;
}

/** A key, tag or group is named only once the peer is known not to hide its like. */
export function explainMemory(evidence: Evidence, { peer, isSearched, isNodeSearched }: Reference): MemoryDiagnosis {
  const [{ node }, { excess }] = [evidence, evidence.skew];
  const bySize = isJudgedBySize(evidence);
  const scaled = (figure: (other: NodeEvidence) => number | undefined): Versus =>
    versus(evidence, (other) => (figure(other) ?? 0) * (bySize ? sizeOf(node) / sizeOf(other) : 1));
  const overhead = LEAST_OVERHEAD_BYTES + Math.max(0, unseenBytes(peer) / (keysOf(peer) || Infinity));
  const perKey = overhead <= MOST_OVERHEAD_BYTES ? overhead : LEAST_OVERHEAD_BYTES;
  const peerMayHide = isSearched ? 0 : TWIN_MARGIN * unseenBytes(peer);
  const byVersion = holdsSameInOtherVersion(evidence) ? node.ordinaryKeyBytes / (peer.ordinaryKeyBytes || Infinity) : 1;
  const { claims } = standoutsOf(holdingsOf(node, perKey, excess), holdingsOf(peer, perKey, excess), {
    excess,
    perKey,
    peerScale: Math.max(
      1,
      (node.slots ?? 0) / (peer.slots || Infinity),
      bySize ? sizeOf(node) / sizeOf(peer) : 1,
      byVersion,
    ),
    mostError: MOST_GROUP_ERROR.memory,
    isCommon: () => false,
    isVague: (_, { own, peerKeys }) => own.keys >= keysOf(node) * ONLY_FAMILY && peerKeys >= keysOf(peer) * ONLY_FAMILY,
  });
  const standouts = claims.filter(({ amount }) => amount > peerMayHide);
  const figures = {
    data: scaled(dataOf),
    keys: scaled(keysOf),
    slots: scaled(({ slots }) => slots),
    clientBuffers: scaled(({ reading }) => reading.clientBuffers),
    clients: versus(evidence, ({ reading }) => reading.clients),
    overhead: overheadOf(evidence, isNodeSearched ? unseenBytes(node) - unseenBytes(peer) : 0),
    difference: isNodeSearched ? memoryDifference(evidence) : undefined,
  };
  const causes = memoryCauses({ ...figures, standouts }, excess);
  return { causes, peerMayHide, isInDoubt: standouts.length < claims.length };
}
