// The sentences that the terminal, the report page, the log and the alerts share.
import type { KeyNameStyle, NameContext } from '../model/keys/name.js';
import type { Finding } from '../model/report.js';
import { RESOURCES, type SkewResource } from '../model/resources.js';
import { type Cause, factsOf, type KeyFacts } from '../model/subject.js';
import { ADVICE } from './advice.js';
import { culpritOf } from './culprit.js';
import { formatAmount, formatBytes, formatCount, formatPercent } from './format.js';

// These take their figures as text, since an alert has only a placeholder for them.
export const timesPeers = (resource: SkewResource, ratio: string): string =>
  `${ratio} times the ${RESOURCES[resource].noun} of its peers`;
export const isCrowded = (ratio: string): string =>
  `is ${ratio} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.`;
export const ofExcess = (share: string): string => `${share} of the excess.`;
export const unexplained = (share: string): string => `${share} of the excess is unexplained.`;
export const stillLooking = (what: string, progress: string): string => `Still looking for ${what}: ${progress} done.`;
export const SEARCH_ENDS = {
  limited: 'The search was limited, since a probe is not permitted or not safe on this node.',
  failed: 'The search failed on a fault in the exporter, which its log shows.',
};

export function describeFinding({ shard, node, resource, ratio, value, excess, crowded }: Finding): string {
  const subject = `Shard ${shard} on ${node}`;
  if (crowded) return `${subject} ${isCrowded(ratio.toFixed(2))}`;
  const amounts = `${formatAmount(resource, value)} against ${formatAmount(resource, value - excess)}`;
  return `${subject} ${RESOURCES[resource].verb} ${timesPeers(resource, ratio.toFixed(2))} (${amounts}).`;
}

function describeFacts({ type, encoding, bytes, elements, db }: KeyFacts): string {
  const length = elements === undefined || type === 'string' ? undefined : `${formatCount(elements)} elements`;
  return [encoding, formatBytes(bytes), length, db > 0 && `database ${db}`].filter(Boolean).join(', ');
}

/** What stands before the share, such as "The list `mylist` explains". */
export function claimOf(cause: Cause, culprit: string, details?: string): string {
  const parts = [factsOf(cause)?.type ?? ADVICE[cause.cause].title, culprit && `\`${culprit}\``, details];
  return `The ${parts.filter(Boolean).join(' ')} ${cause.subject ? 'explains' : 'explain'}`;
}

export function describeCause(cause: Cause, style: KeyNameStyle, names?: NameContext): string {
  const [share, facts] = [formatPercent(cause.share), factsOf(cause)];
  if (cause.cause === 'unexplained') return unexplained(share);
  return `${claimOf(cause, culpritOf(cause, style, names), facts && `(${describeFacts(facts)})`)} ${ofExcess(share)}`;
}

/** Why there is no full answer, if there is none. */
export function describeSearch({ search: { state, progress } }: Finding): string | undefined {
  if (state === 'searching') return stillLooking('the cause', formatPercent(progress));
  return state === 'finished' ? undefined : SEARCH_ENDS[state];
}

/** That nothing stands out is true only if nothing is named, and the search could look everywhere. */
export const isAdvised = ({ cause }: Cause, { causes, search }: Finding): boolean =>
  cause !== 'unexplained' || (causes.length === 1 && search.state === 'finished');
