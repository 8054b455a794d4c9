// What causes and their figures are called.
import { type Aspect, type Cause, type CauseName, factsOf } from '../model/subject.js';
import type { Counted } from '../model/usage.js';

export const CAUSE_TITLES: Record<CauseName, string> = {
  big_key: 'big key',
  hash_tag: 'hash tag',
  hot_key: 'hot key',
  key_group: 'group of keys',
  expensive_command: 'expensive command',
  pubsub: 'messages to subscribers',
  connections: 'connections',
  redirects: 'redirected requests',
  replica_reads: 'reads on this replica',
  server_overhead: 'server overhead',
  node_differs: 'node differs',
  uneven_slots: 'uneven slots',
  client_buffers: 'client buffers',
  unexplained: 'unexplained',
};

/** With their verbs. */
export const ASPECT_CLAIMS: Record<Aspect, string> = {
  scripts: 'Cached scripts explain',
  tracking: 'The table for client-side caching explains',
  cluster_links: 'The buffers of its links to other nodes explain',
  orphaned_keys: 'Orphaned keys explain',
  version: 'Its version explains',
  replicas: 'Its number of replicas explains',
  speed: 'Its lower speed explains',
};

/** Each follows a number. */
export const COUNTED: Record<Counted, string> = {
  waiting_jobs: 'jobs are waiting',
  finished_jobs: 'finished jobs are kept',
  delayed_jobs: 'jobs are delayed',
  waiting_elements: 'elements are waiting',
  pending_entries: 'entries are pending',
  unread_entries: 'entries are unread',
  consumers: 'consumers are registered',
  subscribers: 'clients subscribe to it on this node',
  connections: 'connections are open',
  new_connections: 'connections are made a second',
  redirects: 'requests a second get MOVED or ASK',
  scripts: 'scripts are cached',
  tracked_keys: 'keys are tracked',
  orphaned_keys: 'keys are stranded',
};

export function titleOf(cause: Cause): string {
  const { subject, library, usage } = cause;
  if (subject?.kind === 'channel') return [library, 'channel'].filter(Boolean).join(' ');
  if (library && subject?.kind === 'command') return `${library} script`;
  if (library && subject) return `${library} ${usage === 'library_layout' && !cause.figure ? 'data in' : 'queue'}`;
  return usage === 'reconnects' ? 'new connections' : (factsOf(cause)?.type ?? CAUSE_TITLES[cause.cause]);
}
