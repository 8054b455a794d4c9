import { type KeyNameStyle, showKey, showTag } from '../keys/name.js';
import type { Cause, CauseName } from '../report/model.js';
import { RULES } from './explain.js';
import type { Advice } from './rule.js';

export const ADVICE = Object.fromEntries(RULES.map(({ name, advice }) => [name, advice])) as Record<CauseName, Advice>;

/** The `culprit` of metrics and JSON: a key, a tag, a command with its key, or nothing. */
export function culpritOf({ cause, command, key, tag }: Cause, style: KeyNameStyle): string {
  if (tag !== undefined) return showTag(tag, style);
  const shownKey = key === undefined ? undefined : showKey(key, style);
  return [cause === 'expensive_command' ? command : undefined, shownKey].filter((part) => part !== undefined).join(' ');
}
