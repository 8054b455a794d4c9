// How a culprit is used, and the evidence for that.
import type { Library } from './libraries.js';

export type Usage =
  | 'backlog'
  | 'list_backlog'
  | 'finished_jobs'
  | 'busy_queue'
  | 'library_layout'
  | 'stream_backlog'
  | 'leaked_consumers'
  | 'endless_stream'
  | 'unknown_stream'
  | 'only_added'
  | 'free_tag'
  | 'read_key'
  | 'counter'
  | 'written_key'
  | 'lock'
  | 'reconnects'
  | 'broadcast'
  | 'sharded_channel';

export type Counted =
  | 'waiting_jobs'
  | 'finished_jobs'
  | 'delayed_jobs'
  | 'waiting_elements'
  | 'pending_entries'
  | 'unread_entries'
  | 'consumers'
  | 'subscribers'
  | 'connections'
  | 'new_connections'
  | 'redirects'
  | 'scripts'
  | 'tracked_keys'
  | 'orphaned_keys';

/** The number that matters for a cause. */
export interface Figure {
  of: Counted;
  count: number;
}

/** The sums over a stream's groups of consumers. */
export interface StreamGroups {
  consumers: number;
  pending: number;
  /** The entries that the slowest group has yet to read. Absent where the server does not say and a group has paused. */
  unread?: number;
}

export type Jobs = Record<'waiting' | 'finished' | 'delayed', number>;

/** What a culprit's keys show of their use. */
export interface Traits {
  type?: string;
  /** Of a string, or the usual size of several. */
  bytes?: number;
  ttlMs?: number;
  groups?: StreamGroups;
  library?: Library;
  jobs?: Jobs;
}
