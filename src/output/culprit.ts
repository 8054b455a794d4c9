import { type KeyNameStyle, type NameContext, showKey, showTag } from '../model/keys/name.js';
import type { Subject } from '../model/subject.js';

/** The `culprit` of metrics and JSON: a key, a tag, a pattern, a command with its key, or nothing. */
export function culpritOf({ subject }: { subject?: Subject }, style: KeyNameStyle, names?: NameContext): string {
  if (!subject) return '';
  if (subject.kind === 'tag') return showTag(subject.tag, style, names);
  if (subject.kind === 'group') return showKey(subject.pattern, style, names);
  if (subject.kind === 'channel') return showKey(subject.channel, style, names);
  if (subject.kind === 'aspect') return subject.aspect;
  const key = subject.key === undefined ? [] : [showKey(subject.key, style, names)];
  return [...(subject.kind === 'command' ? [subject.command] : []), ...key].join(' ');
}
