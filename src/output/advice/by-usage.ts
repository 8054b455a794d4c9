// The advice where the evidence shows how the culprit is used.
import type { Usage } from '../../model/usage.js';
import type { Advice } from './words.js';

export const BY_USAGE = {
  backlog: {
    remedyName: 'drain',
    remedy: 'Add workers, and keep the braces.',
    forNow: 'Add workers, or slow the producers. What waits in it is work that has not been done, so keep it.',
    forGood:
      'Scale the workers with the backlog. If one shard cannot hold it, use several queues, and keep the braces of each.',
    isPinned: true,
  },
  list_backlog: {
    remedyName: 'drain',
    remedy: 'Its consumers lag. Add more of them, and keep its elements.',
    forNow: 'Add consumers, or slow the producers. What waits in it is work that has not been done, so keep it.',
    forGood: 'Scale the consumers with the backlog. If one shard cannot hold it, use several queues.',
    isPinned: true,
  },
  finished_jobs: {
    remedyName: 'trim',
    remedy: 'Have the library keep fewer finished jobs, and keep the braces.',
    forNow:
      'Remove the finished jobs that nobody needs through the library, in batches: in BullMQ, with `queue.clean()`.',
    forGood: 'Limit how many are kept: in BullMQ, with `removeOnComplete` and `removeOnFail`. Keep the braces.',
  },
  busy_queue: {
    remedyName: 'spread_writes',
    remedy: 'Spread the jobs over several queues, and keep the braces of each.',
    forNow: 'Put more work into each job, or add jobs in bulk.',
    forGood: 'Spread the jobs over several queues whose tags lie on different shards. Keep the braces of each.',
    isPinned: true,
  },
  library_layout: {
    remedyName: 'inspect',
    remedy: 'The library needs these names as they are. Use its own settings to hold or send less.',
    forNow: 'Look at it with the library’s own tools, and leave its keys as they are.',
    forGood: 'Use several smaller ones through the library, or its settings for how much it keeps.',
    isPinned: true,
  },
  stream_backlog: {
    remedyName: 'drain',
    remedy: 'Add consumers, and have them acknowledge what they read. Keep every entry until then.',
    forNow:
      'Add consumers. Take over the pending entries of dead ones with XAUTOCLAIM, and XACK each once it is handled.',
    forGood:
      'Acknowledge every entry. Then cap the stream with XTRIM MINID, below the oldest entry that is pending or unread.',
    isPinned: true,
  },
  leaked_consumers: {
    remedyName: 'trim',
    remedy: 'Remove the idle consumers that have nothing pending, and give consumers fixed names.',
    forNow:
      'Remove idle consumers with XGROUP DELCONSUMER, but only those with no pending entries: claim those first with XAUTOCLAIM.',
    forGood: 'Give each consumer a name that stays the same after a restart.',
  },
  endless_stream: {
    remedyName: 'trim',
    remedy:
      'No group is far behind. If nobody needs its old entries, cap it below the oldest one that is pending or unread.',
    forNow:
      'If nobody needs its old entries, remove them in steps with XTRIM MINID, below the oldest one that is pending or unread.',
    forGood: 'Add entries with MAXLEN ~ or MINID ~, and leave room for the slowest reader.',
  },
  unknown_stream: {
    remedyName: 'inspect',
    remedy: 'Check with XINFO GROUPS whether its consumers keep up, before anything is removed.',
    forNow: 'Check with XINFO GROUPS and XPENDING whether its consumers keep up.',
    forGood: 'If they lag, add consumers. Cap the stream only below the oldest entry that is pending or unread.',
    isPinned: true,
  },
  only_added: {
    remedyName: 'trim',
    remedy: 'The node shows additions and no removals. If it is a queue, restart its consumers; if a log, cap it.',
    forNow:
      'If it is a queue, its consumers have stopped: restart them, and keep its elements. If it is a log, remove what nobody needs in steps.',
    forGood: 'Cap it as it is written, or start a new key with an expiry for each period.',
    isPinned: true,
  },
  free_tag: {
    remedyName: 'vary_tag',
    remedy:
      'No script, transaction or multi-key command was seen. If the code has none either, vary what is inside the braces.',
    forNow: 'Check the code for scripts, transactions and multi-key commands on these keys. None was seen on the node.',
    forGood: 'If it has none, vary what is inside the braces, or drop them, and migrate the keys to their new names.',
    isPinned: true,
  },
  read_key: {
    remedyName: 'cache_reads',
    remedy: 'It is read and seldom written. Cache it in the client, if it may be a little stale.',
    forNow: 'If it may be a little stale, cache it in the client for a second or so.',
    forGood: 'Use client-side caching, which tells clients when the key has changed.',
    isPinned: true,
  },
  counter: {
    remedyName: 'spread_writes',
    remedy: 'Add up increments in the client, or count in several keys and sum them. Divide a limit among them.',
    forNow:
      'Add up increments in the client, and send them less often. A rate limiter can refuse in memory once its limit is reached.',
    forGood:
      'Count in several keys on different shards, and sum them to read. For a rate limiter, give each key its part of the limit.',
    isPinned: true,
  },
  written_key: {
    remedyName: 'spread_writes',
    remedy: 'It is mostly written. Write it less often, or in batches.',
    forNow: 'Write it less often, or in batches.',
    forGood: 'If the writers need not share one key, give each its own, and have the readers combine them.',
    isPinned: true,
  },
  lock: {
    remedyName: 'back_off',
    remedy: 'Clients spin on a lock or flag. Have them wait longer between tries, with jitter.',
    forNow:
      'Have the clients wait longer between tries, with jitter. It must stay one key, and be asked for each time.',
    forGood: 'Lock smaller things or for less time, or have clients wait for a notification.',
  },
  reconnects: {
    remedyName: 'fix_client',
    remedy: 'Have the client keep its connections open in a pool.',
    forNow: 'Find the client that keeps reconnecting by its age in CLIENT LIST, and the error that makes it do so.',
    forGood: 'Keep connections open in a pool, and wait longer before each retry.',
  },
  broadcast: {
    remedyName: 'fix_client',
    remedy: 'Spread the servers’ subscriptions over the nodes, or use the sharded adapter with rooms.',
    forNow: 'Connect the subscriber of some socket.io servers to other nodes. Every node gets every message.',
    forGood:
      'From Redis 7.0 on, the sharded adapter spreads rooms over the shards. All servers must change to it together.',
  },
  sharded_channel: {
    remedyName: 'fix_client',
    remedy: 'A sharded channel lives on one shard. Send fewer or smaller messages, or use several channels.',
    forNow: 'Send fewer or smaller messages. Subscribers of a sharded channel can also use the replicas of its shard.',
    forGood: 'Use several channels, which lie on different shards: in socket.io, emit to rooms and not to all.',
    isPinned: true,
  },
} satisfies Record<Usage, Advice>;
