// The sentences that the terminal, the report page, the log and the alerts share.
import { type KeyNameStyle, type NameContext, showKey } from '../model/keys/name.js';
import type { Finding } from '../model/report.js';
import { RESOURCES, type SkewResource } from '../model/resources.js';
import { type Cause, dbOf, factsOf, groupOf } from '../model/subject.js';
import { adviceFor } from './advice/advice.js';
import type { Advice } from './advice/words.js';
import { showClient } from './client-names.js';
import { culpritOf } from './culprit.js';
import { formatAmount, formatBytes, formatCount, formatPercent } from './format.js';
import { ASPECT_CLAIMS, COUNTED, titleOf } from './titles.js';

// These take their figures as text, since an alert has only a placeholder for them.
export const timesPeers = (resource: SkewResource, ratio: string): string =>
  `${ratio} times the ${RESOURCES[resource].noun} of its peers`;
export const isCrowded = (ratio: string): string =>
  `is ${ratio} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.`;
export const ofExcess = (share: string, figure = ''): string => `${share} of the excess${figure}.`;
export const ON_REPLICA = 'the replica ';
export const unexplained = (share: string): string => `${share} of the excess is unexplained.`;
export const stillLooking = (what: string, progress: string): string => `Still looking for ${what}: ${progress} done.`;
export const SEARCH_ENDS = {
  limited: 'The search was limited, since a probe is not permitted or not safe on this node.',
  failed: 'The search failed on a fault in the exporter, which its log shows.',
};

export const EASING = 'The load is easing, or comes in bursts.';
export const NEEDS_SAMPLING = 'Idle times can show no more here, but `--traffic-sampling on` could.';
const MEMBERS_SHOWN = 3;

export function describeFinding({ shard, node, isReplica, resource, ratio, value, excess, crowded }: Finding): string {
  const subject = `Shard ${shard} on ${isReplica ? ON_REPLICA : ''}${node}`;
  if (crowded) return `${subject} ${isCrowded(ratio.toFixed(2))}`;
  const amounts = `${formatAmount(resource, value)} against ${formatAmount(resource, value - excess)}`;
  return `${subject} ${RESOURCES[resource].verb} ${timesPeers(resource, ratio.toFixed(2))} (${amounts}).`;
}

function describeSubject(cause: Cause, style: KeyNameStyle, names?: NameContext): string | undefined {
  const [facts, group] = [factsOf(cause), groupOf(cause)];
  if (group) {
    const heaviest = group.members.slice(0, MEMBERS_SHOWN).map((key) => `\`${showKey(key, style, names)}\``);
    return `(${formatCount(group.count)} keys, led by ${heaviest.join(', ')})`;
  }
  if (!facts) return undefined;
  const { type, encoding, bytes, elements } = facts;
  const length = elements === undefined || type === 'string' ? undefined : `${formatCount(elements)} elements`;
  return `(${[encoding, formatBytes(bytes), length].filter(Boolean).join(', ')})`;
}

/** What stands before the share, such as "The list `mylist` explains". */
export function claimOf(cause: Cause, culprit: string, details?: string): string {
  if (cause.subject?.kind === 'aspect') return ASPECT_CLAIMS[cause.subject.aspect];
  const [title, db] = [titleOf(cause), dbOf(cause)];
  const parts = [title, culprit && `\`${culprit}\``, db && `in database ${db}`, details];
  return `The ${parts.filter(Boolean).join(' ')} ${cause.subject ? 'explains' : 'explain'}`;
}

export function describeCause(cause: Cause, style: KeyNameStyle, names?: NameContext): string {
  const share = formatPercent(cause.share);
  if (cause.cause === 'unexplained') return unexplained(share);
  const claim = claimOf(cause, culpritOf(cause, style, names), describeSubject(cause, style, names));
  const [figure, clients] = [describeFigure(cause), describeClients(cause, style, names)];
  return [claim, ofExcess(share, figure && `: ${figure}`), clients].filter(Boolean).join(' ');
}

export const describeFigure = ({ figure }: Cause): string | undefined =>
  figure && `${formatCount(figure.count)} ${COUNTED[figure.of]}`;

export function describeClients(
  { clients = [] }: Cause,
  style: KeyNameStyle,
  names?: NameContext,
  escape = (text: string): string => text,
): string | undefined {
  const shown = clients.map((client) => showClient(client, style, names));
  const list = shown.map(({ kind, text }) => `the ${kind} \`${escape(text)}\``);
  return list.length > 0 ? `That is the work of ${list.join(' and ')}.` : undefined;
}

/** Why there is no full answer, if there is none, and whether the load is still there. */
export function describeSearch({ search: { state, progress }, easing, needsSampling }: Finding): string | undefined {
  if (state === 'searching') return stillLooking('the cause', formatPercent(progress));
  const sentences = [easing && EASING, state !== 'finished' && SEARCH_ENDS[state], needsSampling && NEEDS_SAMPLING];
  return sentences.filter(Boolean).join(' ') || undefined;
}

/** That nothing stands out is true only if nothing is named, and the search could look everywhere. */
export const isAdvised = ({ cause }: Cause, { causes, search, easing }: Finding): boolean =>
  cause !== 'unexplained' || (causes.length === 1 && search.state === 'finished' && !easing);

/** The causes in their order, with each advice once, after the last of those in a row that share it. */
export function withAdvice(finding: Finding): { cause: Cause; advice?: Advice }[] {
  const all = finding.causes.map((cause) => ({ cause, advice: adviceFor(cause, finding) }));
  return all.map(({ cause, advice }, index) => {
    const isLast = all[index + 1]?.advice.remedy !== advice.remedy;
    return isLast && isAdvised(cause, finding) ? { cause, advice } : { cause };
  });
}
