// The words that an alert prints about a cause. They travel as labels, and the rules add the figures.
import type { KeyNameStyle } from '../model/keys/name.js';
import type { Finding } from '../model/report.js';
import { type Cause, dbOf } from '../model/subject.js';
import { adviceFor } from './advice/advice.js';
import { showClient } from './client-names.js';
import { claimOf, describeClients, EASING, isAdvised, NEEDS_SAMPLING } from './sentences.js';

/** A line break would forge a line, `<!channel>` pings a Slack channel, and a backtick would end the quotation. */
export const ESCAPES = Object.entries({ '[\\p{C}\\p{Zl}\\p{Zp}]': '?', '<': '\\x3c', '>': '\\x3e', '`': '\\x60' });
export const ADDRESS = String.raw`[\w.:\[\]-]+:\d+`;
/** Text that needs no escaping between single quotes in any shell, and that masking has not changed. */
const PLAIN_KEY = /^[\w:.{}/=#+,-]+$/;

const asText = (name: string): string =>
  ESCAPES.reduce((text, [pattern, escape]) => text.replace(new RegExp(pattern, 'gu'), escape), name);

export const confirmWith = (command: string): string => `Confirm with: \`${command}\``;

/** The labels that `redis_skew_cause_info` adds to those of the share. `culprit` is the name as it is shown. */
export function alertWords(
  cause: Cause,
  culprit: string,
  finding: Finding,
  style: KeyNameStyle,
): Record<string, string> {
  const [{ remedyName, remedy }, { node, names }] = [adviceFor(cause, finding), finding];
  const isUnexplained = cause.cause === 'unexplained';
  // It is said once, with the heaviest cause.
  const isEasing = finding.easing && finding.causes[0]?.cause === cause.cause;
  const sentences = [
    describeClients(cause, style, names, asText),
    isEasing && EASING,
    isAdvised(cause, finding) && remedy,
    isUnexplained && finding.needsSampling && NEEDS_SAMPLING,
  ];
  const client = cause.clients?.[0] ? showClient(cause.clients[0], style, names).text : '';
  const words = { remedy: remedyName, client, claim: '', advice: sentences.filter(Boolean).join(' '), confirm: '' };
  if (isUnexplained) return words;
  // Sizing a stream with very many consumers holds the server.
  const canMeasure =
    cause.cause === 'big_key' &&
    cause.usage !== 'leaked_consumers' &&
    PLAIN_KEY.test(culprit) &&
    new RegExp(`^${ADDRESS}$`).test(node);
  const url = `redis://${node}${dbOf(cause) ? `/${dbOf(cause)}` : ''}`;
  const confirm = canMeasure ? confirmWith(`redis-cli -u '${url}' MEMORY USAGE '${culprit}'`) : '';
  return { ...words, claim: claimOf(cause, asText(culprit)), confirm };
}
