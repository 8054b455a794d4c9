import { type Evidence, type NodeEvidence, versus } from '../../model/evidence.js';
import type { Reading } from '../../model/reading.js';
import type { Aspect } from '../../model/subject.js';
import type { Figure } from '../../model/usage.js';
import { LEAST_OVERHEAD_BYTES, TRACKED_ITEM_BYTES, TRACKED_KEY_BYTES } from '../tuning.js';
import { type CauseRule, type Claim, within } from './rule.js';

export function trackingBytes(reading: Reading): number {
  const { trackedKeys, trackedItems } = reading.overhead;
  return trackedKeys * TRACKED_KEY_BYTES + Math.max(0, trackedItems - trackedKeys) * TRACKED_ITEM_BYTES;
}

/** The server sizes no key of another node's slot. Orphans count as ordinary keys, until a scan leaves `unseen` to them. */
export function overheadOf(evidence: Evidence, unseen: number): Claim[] {
  const { reading, orphanedKeys = 0, ordinaryKeyBytes } = evidence.node;
  const claim = (aspect: Aspect, bytesOf: (node: NodeEvidence) => number, figure?: Figure): Claim => {
    const { own, peers } = versus(evidence, bytesOf);
    return { subject: { kind: 'aspect', aspect }, amount: own - peers, figure };
  };
  const orphanBytes = orphanedKeys && Math.max(unseen, orphanedKeys * (ordinaryKeyBytes + LEAST_OVERHEAD_BYTES));
  return [
    claim('scripts', (node) => node.reading.overhead.scriptBytes, { of: 'scripts', count: reading.overhead.scripts }),
    claim('cluster_links', (node) => node.reading.overhead.linkBytes),
    claim('tracking', (node) => trackingBytes(node.reading), {
      of: 'tracked_keys',
      count: reading.overhead.trackedKeys,
    }),
    claim('orphaned_keys', (node) => (node === evidence.node ? orphanBytes : 0), {
      of: 'orphaned_keys',
      count: orphanedKeys,
    }),
  ];
}

export const serverOverhead: CauseRule = {
  name: 'server_overhead',
  memory({ overhead }, left) {
    const claims: Claim[] = [];
    for (const claim of overhead.filter(({ amount }) => amount > 0)) {
      claims.push(...within(left, claim));
      left -= claim.amount;
    }
    return claims;
  },
};
