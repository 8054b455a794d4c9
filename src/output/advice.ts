import { RULES } from '../analysis/causes/explain.js';
import type { Advice } from '../analysis/causes/rule.js';
import { type KeyNameStyle, type NameContext, showKey, showTag } from '../model/keys/name.js';
import type { Cause, CauseName } from '../model/report.js';

export const ADVICE = Object.fromEntries(RULES.map(({ name, advice }) => [name, advice])) as Record<CauseName, Advice>;

/** The `culprit` of metrics and JSON: a key, a tag, a command with its key, or nothing. */
export function culpritOf({ cause, command, key, tag }: Cause, style: KeyNameStyle, names?: NameContext): string {
  if (tag !== undefined) return showTag(tag, style, names);
  const shownKey = key === undefined ? undefined : showKey(key, style, names);
  return [cause === 'expensive_command' ? command : undefined, shownKey].filter((part) => part !== undefined).join(' ');
}
