// The words that an alert prints about a cause. They travel as labels, and the rules add the figures.
import type { Finding } from '../model/report.js';
import type { Cause } from '../model/subject.js';
import { ADVICE } from './advice.js';
import { claimOf, isAdvised } from './sentences.js';

/** A line break would forge a line, `<!channel>` pings a Slack channel, and a backtick would end the quotation. */
export const ESCAPES = Object.entries({ '[\\p{C}\\p{Zl}\\p{Zp}]': '?', '<': '\\x3c', '>': '\\x3e', '`': '\\x60' });
export const ADDRESS = String.raw`[\w.:\[\]-]+:\d+`;
/** Text that needs no escaping between single quotes in any shell, and that masking has not changed. */
const PLAIN_KEY = /^[\w:.{}/=#+,-]+$/;

const asText = (name: string): string =>
  ESCAPES.reduce((text, [pattern, escape]) => text.replace(new RegExp(pattern, 'gu'), escape), name);

export const confirmWith = (command: string): string => `Confirm with: \`${command}\``;

/** The labels that `redis_skew_cause_info` adds to those of the share. `culprit` is the name as it is shown. */
export function alertWords(cause: Cause, culprit: string, finding: Finding): Record<string, string> {
  const [{ remedyName, remedy }, { node }] = [ADVICE[cause.cause], finding];
  const words = { remedy: remedyName, client: '', claim: '', advice: remedy, confirm: '' };
  if (cause.cause === 'unexplained') return isAdvised(cause, finding) ? words : { ...words, advice: '' };
  const canMeasure = cause.cause === 'big_key' && PLAIN_KEY.test(culprit) && new RegExp(`^${ADDRESS}$`).test(node);
  const confirm = canMeasure ? confirmWith(`redis-cli -u 'redis://${node}' MEMORY USAGE '${culprit}'`) : '';
  return { ...words, claim: claimOf(cause, asText(culprit)), confirm };
}
