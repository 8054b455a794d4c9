// The layouts of well-known libraries. Their names cannot be changed without breaking them.
import type { Key } from './keys/name.js';
import type { Jobs } from './usage.js';

/** Key names with their types. `$` stands for the stem. */
export type Parts = Record<string, string>;

export interface Library {
  name: string;
  /** Each finds a possible stem in a key's name, as its first group. */
  stems: RegExp[];
  /** These keys confirm a stem. */
  marks: Parts;
  /** The collections whose lengths count a queue's jobs. */
  jobs?: Partial<Record<keyof Jobs, Parts>>;
}

export const LIBRARIES: Library[] = [
  {
    name: 'BullMQ',
    // The tag is the queue's name, or the prefix before it.
    stems: [/^([^{]*\{[^}]+\}[^:]*:)/, /^([^{]*\{[^}]+\}[^:]*:[^:]+:)/, /^([^{]*:)[^:]+$/],
    marks: { $meta: 'hash', $id: 'string' },
    jobs: {
      waiting: { $wait: 'list', $paused: 'list', $prioritized: 'zset' },
      finished: { $completed: 'zset', $failed: 'zset' },
      delayed: { $delayed: 'zset' },
    },
  },
  {
    name: 'asynq',
    stems: [/^(asynq:\{[^}]+\}:)/],
    marks: {},
    jobs: {
      waiting: { $pending: 'list' },
      finished: { $completed: 'zset', $archived: 'zset' },
      delayed: { $scheduled: 'zset', $retry: 'zset' },
    },
  },
  { name: 'Sidekiq', stems: [/^(queue:.+)$/], marks: { $: 'list', queues: 'set' }, jobs: { waiting: { $: 'list' } } },
  { name: 'Sidekiq', stems: [/^(dead)$/], marks: { $: 'zset', queues: 'set' }, jobs: { finished: { $: 'zset' } } },
  { name: 'Celery', stems: [/^(celery)$/], marks: { $: 'list' }, jobs: { waiting: { $: 'list' } } },
  {
    name: 'Celery',
    stems: [/^([^:]+)$/],
    marks: { $: 'list', '_kombu.binding.$': 'set' },
    jobs: { waiting: { $: 'list' } },
  },
  { name: 'Redisson', stems: [/(redisson_)/], marks: {} },
];

const MOST_STEMS = 8;
const LONGEST_NAME = 512;

/** The likeliest first. */
export function stemsAmong(keys: Key[], { stems }: Library): Key[] {
  const short = keys.filter(({ length }) => length <= LONGEST_NAME);
  const found = stems.flatMap((stem) => short.flatMap((key) => stem.exec(key)?.[1] ?? []));
  return [...new Set(found)].slice(0, MOST_STEMS);
}

export const partsOf = (stem: Key, parts: Parts = {}): { key: Key; type: string }[] =>
  Object.entries(parts).map(([name, type]) => ({ key: name.replace('$', () => stem), type }));

/** Its classic adapter listens to requests on a channel, and to broadcasts by a pattern that no command lists. */
export const SOCKET_IO = {
  name: 'socket.io',
  owns: (channel: Key): boolean => /^socket\.io(-re(quest|sponse))?#/.test(channel),
  patternBeside: (channel: Key): Key | undefined =>
    /^socket\.io-request#[^#]*#$/.test(channel) ? `${channel.replace('-request', '')}*` : undefined,
};
