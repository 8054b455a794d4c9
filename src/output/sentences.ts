// The sentences that the terminal, the report page and the log share.
import type { KeyNameStyle, NameContext } from '../model/keys/name.js';
import type { Finding } from '../model/report.js';
import { RESOURCES } from '../model/resources.js';
import { type Cause, factsOf, type KeyFacts } from '../model/subject.js';
import { ADVICE } from './advice.js';
import { culpritOf } from './culprit.js';
import { formatAmount, formatBytes, formatCount, formatPercent } from './format.js';

export function describeFinding({ shard, node, resource, ratio, value, excess, crowded }: Finding): string {
  const subject = `Shard ${shard} on ${node}`;
  if (crowded)
    return `${subject} is ${ratio.toFixed(2)} times as crowded as its peers: it keeps fewer keys or evicts more.`;
  const { verb, noun } = RESOURCES[resource];
  const amounts = `${formatAmount(resource, value)} against ${formatAmount(resource, value - excess)}`;
  return `${subject} ${verb} ${ratio.toFixed(2)} times the ${noun} of its peers (${amounts}).`;
}

function describeFacts({ type, encoding, bytes, elements, db }: KeyFacts): string {
  const length = elements === undefined || type === 'string' ? undefined : `${formatCount(elements)} elements`;
  return [encoding, formatBytes(bytes), length, db > 0 && `database ${db}`].filter(Boolean).join(', ');
}

export function describeCause(cause: Cause, style: KeyNameStyle, names?: NameContext): string {
  const share = formatPercent(cause.share);
  if (cause.cause === 'unexplained') return `${share} of the excess is unexplained.`;
  const culprit = culpritOf(cause, style, names);
  const facts = factsOf(cause);
  const parts = [
    facts?.type ?? ADVICE[cause.cause].title,
    culprit && `\`${culprit}\``,
    facts && `(${describeFacts(facts)})`,
  ];
  return `The ${parts.filter(Boolean).join(' ')} ${cause.subject ? 'explains' : 'explain'} ${share} of the excess.`;
}

/** Why there is no full answer, if there is none. */
export function describeSearch({ search }: Finding): string | undefined {
  if (search.state === 'finished') return undefined;
  if (search.state === 'searching') return `Still looking for the cause: ${formatPercent(search.progress)} done.`;
  if (search.state === 'failed') return 'The search failed on a fault in the exporter, which its log shows.';
  return 'The search was limited: a probe that could name the cause is not permitted or not safe on this node.';
}
