// From the evidence, and what one source saw of the traffic, to the causes of an excess of CPU or bandwidth.
import { hasSubcommands, isRead, mayReplyMuch, takesKeys } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import { type Evidence, versus } from '../../model/evidence.js';
import type { HotKey } from '../../model/report.js';
import type { Cause } from '../../model/subject.js';
import type { Traffic } from '../../model/traffic.js';
import { explainedShare, loadCauses } from '../causes/explain.js';
import { cpuDifference } from '../causes/node-differs.js';
import type { Claim, LoadCase } from '../causes/rule.js';
import { loadOfExtraSlots } from '../causes/uneven-slots.js';
import { ENOUGH_NAMED, SHARE_BESIDE_SLOTS, SPREAD_ERROR } from '../tuning.js';
import { LoadComparison, type PeerTraffic } from './comparison.js';
import { Mix } from './mix.js';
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

/** Every key had its chance to stand out. A ranking shows only a few, and would miss a tag or a group. */
const isWhole = (traffic: Traffic): boolean =>
  'busy' in traffic ? traffic.isWhole : 'sightings' in traffic && traffic.sightings.length > 0;

/** The load that no key is behind, and that the node's counters show. */
function besideKeys({ model, costOf }: LoadComparison): Pick<LoadCase, 'connecting' | 'redirected'> {
  return {
    connecting: {
      amount: costOf(model.connecting),
      usage: 'reconnects',
      figure: { of: 'new_connections', count: model.own.connections },
    },
    redirected: { amount: costOf(model.redirecting), figure: { of: 'redirects', count: model.own.redirects } },
  };
}

/** What can be said only once a search has found no key. `spreadToUnseen` weighs the load on many keys against the rest. */
function withoutKey(evidence: Evidence, spreadToUnseen: number): Pick<LoadCase, 'repeated' | 'isReadAllOver'> {
  const mix = new Mix(evidence);
  const hasMoreReads = mix.isReading && mix.sure((name) => isRead(name) && mayReplyMuch(name)) > 0;
  return {
    repeated: (mix.isSpinning || mix.isCounting) && spreadToUnseen <= 1 ? mix.leadingCommand : undefined,
    isReadAllOver: evidence.node.reading.isReplica && hasMoreReads && spreadToUnseen >= SPREAD_ERROR,
  };
}

/** They get what is sure, and as much as is possible of the load that a whole search did not see on any key. */
function claimOfMessages({ messages, costOf, excess }: LoadComparison, unseen: number): Claim | undefined {
  if (!messages) return undefined;
  const { sure, most, ...channel } = messages;
  const more = unseen >= excess * (1 - ENOUGH_NAMED) ? unseen : 0;
  return { ...channel, amount: Math.min(costOf(most), costOf(sure) + more) };
}

export function explainLoad(
  evidence: Evidence,
  resource: LoadResource,
  traffic: Traffic,
  onPeer?: PeerTraffic,
): LoadDiagnosis {
  const { value, excess } = evidence.skew;
  const comparison = new LoadComparison(evidence, resource, traffic, onPeer);
  const { model, costOf, costlyCommands, messages } = comparison;
  const figures = {
    usage: { own: value, peers: value - excess },
    commands: versus(evidence, ({ rates }) => rates.get('commands')),
    slots: versus(evidence, ({ slots }) => slots),
    ...besideKeys(comparison),
    difference: resource === 'cpu' ? cpuDifference(evidence, model) : undefined,
  };
  const ofSlots = Math.max(0, loadOfExtraSlots(figures));
  const ofOthers = sumOf([figures.connecting, figures.redirected, ...costlyCommands], 'amount');
  const sureMessages = messages ? costOf(messages.sure) : 0;
  const ofKeys = excess - ofSlots - ofOthers - sureMessages;
  const { loads, claims, hasTie, unseen, spread } = standoutsWithin(ofKeys, comparison, traffic);
  const least = ofSlots >= excess * ENOUGH_NAMED ? excess * SHARE_BESIDE_SLOTS : 0;
  // Where most of the load was not seen, the busiest keys of a common family are only the head of ordinary traffic.
  const isHeadOfMore = (claim: Claim): boolean =>
    claim.subject?.kind === 'group' && claim.amount < unseen && comparison.isCommon(claim.subject.pattern);
  const standouts = claims.filter(
    (claim) =>
      claim.amount > Math.max(least, comparison.peerMayHide) &&
      !isHeadOfMore(claim) &&
      comparison.hasRoomFor(claim, loads),
  );
  const hugeValues = new Set(loads.flatMap(({ key, isHugeValue }) => (isHugeValue ? (key ?? []) : [])));
  const ofMessages = claimOfMessages(comparison, isWhole(traffic) ? unseen : 0);
  const isNoKeyToBlame = isWhole(traffic) && !hasTie && ofKeys - sumOf(claims, 'amount') >= excess * ENOUGH_NAMED;
  const stillUnseen = Math.max(0, unseen + sureMessages - (ofMessages?.amount ?? 0));
  const spreadToUnseen = 'busy' in traffic ? spread / stillUnseen : 1;
  const rest = { messages: ofMessages, ...(isNoKeyToBlame && withoutKey(evidence, spreadToUnseen)) };
  const causes = loadCauses({ ...figures, ...rest, standouts, hugeValues, costlyCommands }, excess);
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
