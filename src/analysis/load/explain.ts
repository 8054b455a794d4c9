// From the evidence, and what one source saw of the traffic, to the causes of an excess of CPU or bandwidth.
import { hasSubcommands, takesKeys } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import { type Evidence, versus } from '../../model/evidence.js';
import type { HotKey } from '../../model/report.js';
import type { Cause } from '../../model/subject.js';
import type { Traffic } from '../../model/traffic.js';
import { explainedShare, loadCauses } from '../causes/explain.js';
import type { Claim } from '../causes/rule.js';
import { loadOfExtraSlots } from '../causes/uneven-slots.js';
import { ENOUGH_NAMED, SHARE_BESIDE_SLOTS } from '../tuning.js';
import { LoadComparison, type PeerTraffic } from './comparison.js';
import type { LoadResource } from './model.js';
import { standoutsWithin } from './remainder.js';

export interface LoadDiagnosis {
  causes: Cause[];
  hotKeys: HotKey[];
  /** The part of the excess that needs no further source. */
  namedShare: number;
  /** Commands without keys explain enough, so no key is to be found. */
  isKeyless: boolean;
  /** Something was left out, since a peer that was not measured could have its like. */
  isInDoubt: boolean;
  /** The evidence fits several keys, and more of it may tell them apart. */
  hasTie: boolean;
  /** The part of the excess that the source did not see at all, not even spread over many keys. */
  unseenShare: number;
}

const HOT_KEYS_KEPT = 5;

/** A command is only half an answer until its key is known, or on Redis 6.2 its subcommand. */
const isHalfKnown = ({ subject }: Cause): boolean =>
  subject?.kind === 'command' &&
  subject.key === undefined &&
  (takesKeys(subject.command) || hasSubcommands(subject.command));

const isKeylessCommand = ({ subject }: Cause): boolean => subject?.kind === 'command' && !takesKeys(subject.command);

export function explainLoad(
  evidence: Evidence,
  resource: LoadResource,
  traffic: Traffic,
  onPeer?: PeerTraffic,
): LoadDiagnosis {
  const { value, excess } = evidence.skew;
  const comparison = new LoadComparison(evidence, resource, traffic, onPeer);
  const { model, costOf, costlyCommands } = comparison;
  const figures = {
    usage: { own: value, peers: value - excess },
    commands: versus(evidence, ({ rates }) => rates.get('commands')),
    slots: versus(evidence, ({ slots }) => slots),
    connecting: costOf(model.connecting),
  };
  const ofSlots = Math.max(0, loadOfExtraSlots(figures));
  const ofKeys = excess - ofSlots - figures.connecting - sumOf(costlyCommands, 'amount');
  const { loads, claims, hasTie, unseen } = standoutsWithin(ofKeys, comparison, traffic);
  const least = ofSlots >= excess * ENOUGH_NAMED ? excess * SHARE_BESIDE_SLOTS : 0;
  // Where most of the load was not seen, the busiest keys of a common family are only the head of ordinary traffic.
  const isHeadOfMore = (claim: Claim): boolean =>
    claim.subject?.kind === 'group' && claim.amount < unseen && comparison.isCommon(claim.subject.pattern);
  const standouts = claims.filter(
    (claim) => claim.amount > Math.max(least, comparison.peerMayHide) && !isHeadOfMore(claim),
  );
  const hugeValues = new Set(loads.flatMap(({ key, isHugeValue }) => (isHugeValue ? (key ?? []) : [])));
  const causes = loadCauses({ ...figures, standouts, hugeValues, costlyCommands }, excess);
  const keyed = [...loads, ...comparison.costlyLoads].flatMap(({ key, command, ...work }) =>
    key === undefined ? [] : [{ key, command, cpu: model.costOf(work, 'cpu'), bandwidth: work.bytes }],
  );
  return {
    causes,
    hotKeys: largest(keyed, resource, HOT_KEYS_KEPT),
    namedShare: explainedShare(causes.filter((cause) => !isHalfKnown(cause))),
    isInDoubt:
      comparison.isCommandInDoubt || claims.some(({ amount }) => amount > least && amount <= comparison.peerMayHide),
    isKeyless: explainedShare(causes.filter(isKeylessCommand)) >= ENOUGH_NAMED,
    hasTie,
    unseenShare: Math.max(0, unseen / excess),
  };
}

/** The searches for CPU and for bandwidth may end at different sources, and the slow log knows no bytes. */
export function mergeHotKeys(all: HotKey[]): HotKey[] {
  const merged = new Map<string, HotKey>();
  for (const hot of all) {
    const { cpu, bandwidth } = merged.get(`${hot.command} ${hot.key}`) ?? hot;
    const higher = { cpu: Math.max(cpu, hot.cpu), bandwidth: Math.max(bandwidth, hot.bandwidth) };
    merged.set(`${hot.command} ${hot.key}`, { ...hot, ...higher });
  }
  return [...merged.values()];
}
