// From a culprit's traits and the node's extra commands to how the culprit is used. Where they do not show it, nothing is said.
import { isScript, mayJoinKeys, takesKeys } from '../model/commands.js';
import { largest } from '../model/compare.js';
import type { Evidence } from '../model/evidence.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import { type Cause, commandOf, factsOf, keyOf, tagOf } from '../model/subject.js';
import type { Jobs, StreamGroups, Traits } from '../model/usage.js';
import { explainedShare } from './causes/explain.js';
import { Mix } from './load/mix.js';
import { LAGGING, LEAKED_CONSUMERS, LOCK_BYTES, LOCK_MS, USAGE_SHARE } from './tuning.js';

type Use = Pick<Cause, 'usage' | 'library' | 'figure'>;

const ADDS = /^([lr]pushx?|[sz]add)$/;
const TAKES = /pop|move$/;
const REMOVES = /^(ltrim|[lsz]rem)/;

const isTagged = (cause: Cause): boolean => Boolean(tagOf(cause) ?? hashTagOf(keyOf(cause) ?? ''));

function ofQueue({ waiting, finished, delayed }: Jobs, hasBraces: boolean): Use {
  const kinds = [
    { usage: hasBraces ? 'backlog' : 'list_backlog', figure: { of: 'waiting_jobs', count: waiting } },
    { usage: 'finished_jobs', figure: { of: 'finished_jobs', count: finished } },
    { usage: 'library_layout', figure: { of: 'delayed_jobs', count: delayed } },
  ] as const;
  const [most] = largest(kinds, ({ figure }) => figure.count);
  return most?.figure.count ? most : { usage: 'library_layout' };
}

function ofStream(groups?: StreamGroups, entries?: number): Use {
  if (!groups) return { usage: 'unknown_stream' };
  const { consumers, pending, unread } = groups;
  if (consumers >= Math.max(LEAKED_CONSUMERS, entries ?? 0, pending))
    return { usage: 'leaked_consumers', figure: { of: 'consumers', count: consumers } };
  const figure =
    pending >= (unread ?? 0)
      ? ({ of: 'pending_entries', count: pending } as const)
      : ({ of: 'unread_entries', count: unread ?? 0 } as const);
  if (figure.count > (entries ?? 0) * LAGGING) return { usage: 'stream_backlog', figure };
  return { usage: unread === undefined ? 'unknown_stream' : 'endless_stream' };
}

function ofBigKey(cause: Cause, { type, groups }: Traits, evidence: Evidence): Use {
  const { elements, ttlMs } = factsOf(cause) ?? {};
  if (type === 'stream') return ofStream(groups, elements);
  const mix = new Mix(evidence, type);
  const [adds = 0, takes = 0, removes = 0] = [ADDS, TAKES, REMOVES].map((names) => mix.sure((it) => names.test(it)));
  if (type === 'list' && takes > 0)
    return { usage: 'list_backlog', figure: elements ? { of: 'waiting_elements', count: elements } : undefined };
  return type && adds > 0 && takes + removes === 0 && ttlMs === undefined ? { usage: 'only_added' } : {};
}

function ofTag({ node: { commandsSeen } }: Evidence): Use {
  return commandsSeen && ![...commandsSeen].some(mayJoinKeys) ? { usage: 'free_tag' } : {};
}

function ofBusyKey(cause: Cause, { type, bytes = 0, ttlMs = Infinity }: Traits, evidence: Evidence): Use {
  const mix = new Mix(evidence, type);
  if ((commandOf(cause) ?? mix.leadingCommand) !== mix.leadingCommand) return {};
  if (mix.isSpinning) return { usage: 'lock' };
  // A script that is slow on a known key does more than count.
  if (mix.isCounting && (cause.cause === 'hot_key' || keyOf(cause) === undefined)) return { usage: 'counter' };
  if (cause.cause !== 'hot_key') return {};
  if (mix.isWriting) return { usage: 'written_key' };
  const mayBeLock = type === undefined || (bytes < LOCK_BYTES && ttlMs < LOCK_MS);
  return mix.isReading && !mayBeLock ? { usage: 'read_key' } : {};
}

export const isAboutKeys = ({ subject }: Cause): boolean =>
  subject?.kind === 'command' ? takesKeys(subject.command) : ['key', 'tag', 'group'].includes(subject?.kind ?? '');

/** `causes` are all of the finding's. */
export function usageOf(cause: Cause, causes: Cause[], traits: Traits, evidence: Evidence): Use {
  const isLeading = cause.share >= Math.max(USAGE_SHARE.ofExcess, explainedShare(causes) * USAGE_SHARE.ofNamed);
  const byCommands = (): Use => (isLeading ? ofBusyKey(cause, traits, evidence) : {});
  const [{ library, jobs }, isMemory] = [traits, evidence.skew.resource === 'memory'];
  if (cause.cause === 'key_group') return {};
  // An application's own reads of a library's key are no part of the library's work.
  if (commandOf(cause) && !isScript(commandOf(cause) ?? '')) return byCommands();
  if (library && !jobs) return { library: library.name, usage: 'library_layout' };
  if (library && jobs) {
    // No count of jobs explains one large job, or the stream of events.
    if (isMemory && /hash|string|stream/.test(traits.type ?? ''))
      return { library: library.name, usage: 'library_layout' };
    return { library: library.name, ...(isMemory ? ofQueue(jobs, isTagged(cause)) : { usage: 'busy_queue' }) };
  }
  if (cause.cause === 'hash_tag') return ofTag(evidence);
  if (cause.cause === 'big_key') return isMemory ? ofBigKey(cause, traits, evidence) : {};
  return byCommands();
}
