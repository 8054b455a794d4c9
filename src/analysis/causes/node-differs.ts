// The same data or calls can cost more on one node than on its peers.
import { isConstantTime } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import { type Evidence, type NodeEvidence, versus, type Versus } from '../../model/evidence.js';
import { RESOURCES } from '../../model/resources.js';
import type { Aspect } from '../../model/subject.js';
import { type Model, NONE } from '../load/model.js';
import { LEAST_TIME_TO_COMPARE, MOST_OVERHEAD_BYTES, SAME_WORK } from '../tuning.js';
import { type CauseRule, type Claim, within } from './rule.js';

const releaseOf = ({ reading }: NodeEvidence): string | undefined => reading.version?.split('.', 2).join('.');
const isSame = ({ own, peers }: Versus): boolean => own <= peers * (1 + SAME_WORK);
const blame = (aspect: Aspect, amount: number): Claim => ({ subject: { kind: 'aspect', aspect }, amount });

function runsOtherVersion({ node, peers }: Evidence): boolean {
  const others = peers.map(releaseOf).filter((release) => release && releaseOf(node) && release !== releaseOf(node));
  return others.length > 0 && 2 * others.length >= peers.length;
}

/** It has as many keys as its peers, in another version's encodings. */
export const holdsSameInOtherVersion = (evidence: Evidence): boolean =>
  runsOtherVersion(evidence) && isSame(versus(evidence, ({ reading }) => reading.keys));

export function memoryDifference(evidence: Evidence): Claim | undefined {
  if (!holdsSameInOtherVersion(evidence)) return undefined;
  const [sizes, base] = [
    versus(evidence, ({ ordinaryKeyBytes }) => ordinaryKeyBytes),
    versus(evidence, ({ reading }) => reading.baseMemory),
  ];
  const each = Math.max(0, sizes.own - sizes.peers) + MOST_OVERHEAD_BYTES;
  return blame('version', (evidence.node.reading.keys ?? 0) * each + base.own - base.peers);
}

/** How many times as long as on the peers the commands take whose time does not depend on the data. */
function slowness({ own, peers }: Model): number {
  const common = [...own.commands].filter(([name]) => isConstantTime(name) && peers.commands.get(name)?.calls);
  const atPeersSpeed = sumOf(common, ([name, { calls }]) => {
    const theirs = peers.commands.get(name) ?? NONE;
    return (calls * theirs.seconds) / theirs.calls;
  });
  return atPeersSpeed < LEAST_TIME_TO_COMPARE ? 1 : sumOf(common, ([, { seconds }]) => seconds) / atPeersSpeed;
}

export function cpuDifference(evidence: Evidence, model: Model): Claim | undefined {
  const [calls, bytes, replicas] = [
    versus(evidence, ({ rates }) => rates.get('commands')),
    versus(evidence, RESOURCES.bandwidth.measure),
    versus(evidence, ({ reading }) => (reading.isReplica ? undefined : reading.replication.replicas)),
  ];
  if (!evidence.node.commands || calls.peers === 0 || !isSame(calls) || !isSame(bytes)) return undefined;
  const usual = model.peers.cpu;
  const hasPrimaries = evidence.peers.some(({ reading }) => !reading.isReplica);
  // Feeding a replica costs no more than taking the writes did.
  if (hasPrimaries && replicas.own > replicas.peers && model.own.changes >= calls.own * SAME_WORK)
    return blame('replicas', usual * (replicas.own - replicas.peers));
  if (runsOtherVersion(evidence)) return blame('version', usual);
  return slowness(model) > 1 + SAME_WORK ? blame('speed', usual * (slowness(model) - 1)) : undefined;
}

const claimDifference = ({ difference }: { difference?: Claim }, left: number): Claim[] => within(left, difference);

export const nodeDiffers: CauseRule = { name: 'node_differs', memory: claimDifference, load: claimDifference };
