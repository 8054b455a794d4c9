// The advice where the evidence shows no more than the cause.
import type { CauseName } from '../../model/subject.js';
import type { Advice } from './words.js';

export const BY_CAUSE = {
  big_key: {
    remedyName: 'split_key',
    remedy: 'Split it, since more shards will not help.',
    forNow: 'Send the key fewer requests.',
    forGood: 'Split it into many keys. Delete the old one with UNLINK only once all its data is safe elsewhere.',
    isPinned: true,
  },
  hash_tag: {
    remedyName: 'inspect',
    remedy: 'One tag always lives on one shard. Before you change it, check whether a script or library needs it.',
    forNow: 'Find out which application writes under the tag, and whether it needs all those keys.',
    forGood:
      'If no script, transaction or library needs the tag, vary what is inside the braces. Those that do fail without it.',
    isPinned: true,
  },
  hot_key: {
    remedyName: 'inspect',
    remedy: 'Find out what it is used for, and send it fewer requests.',
    forNow: 'Find out what the key is used for, and send it fewer requests.',
    forGood:
      'The remedy depends on whether it is a cached value, a counter or a lock. Keep it as one key until you know.',
    isPinned: true,
  },
  key_group: {
    remedyName: 'move_slots',
    remedy: 'No key of it is to blame alone, so spread their slots over the shards.',
    forNow:
      'Move some of their slots to other shards, off-peak. For memory, `redis-skew-exporter plan` lists the moves.',
    forGood: 'Check whether the application should have these keys at all. More and smaller keys spread more evenly.',
  },
  expensive_command: {
    remedyName: 'smaller_requests',
    remedy: 'Make the requests smaller or rarer.',
    forNow: 'Make the requests smaller or rarer.',
    forGood: 'Have the caller ask for less at a time.',
    isPinned: true,
  },
  pubsub: {
    remedyName: 'fix_client',
    remedy: 'Spread the subscribers over the nodes, since every node gets every message.',
    forNow:
      'Connect some of the subscribers to other nodes. In a Redis Cluster every node gets every message of PUBLISH.',
    forGood:
      'Have each client pick the node for its subscriptions at random, and share one subscription in each process.',
  },
  connections: {
    remedyName: 'fix_client',
    remedy: 'Find the client that holds them, and limit its pool.',
    forNow: 'Find the client that holds them, and restart it if it leaks them. Check that `maxclients` is not near.',
    forGood: 'Limit the client’s pool, close connections after use, and give it several seed nodes.',
  },
  redirects: {
    remedyName: 'fix_client',
    remedy: 'Have the client send each request to the node that owns its key.',
    forNow: 'Restart the client, or have it fetch the slot map again.',
    forGood:
      'Use a cluster-aware client that keeps the slot map, and renews it after MOVED. To read from a replica, it must send READONLY.',
  },
  replica_reads: {
    remedyName: 'fix_client',
    remedy: 'Spread the reads over the shard’s nodes.',
    forNow: 'Have the clients choose among the shard’s nodes at random, and not by latency.',
    forGood: 'Route reads at random or in turn, and add a replica if they are all busy.',
  },
  uneven_slots: {
    remedyName: 'move_slots',
    remedy: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forNow: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forGood: 'Rebalance whenever shards are added or resized.',
  },
  client_buffers: {
    remedyName: 'fix_client',
    remedy: 'Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.',
    forNow:
      'Find the slow reader by its omem in CLIENT LIST. Disconnecting it frees the memory, and loses the replies that wait for it.',
    forGood: 'Set client-output-buffer-limit or maxmemory-clients.',
  },
  unexplained: {
    remedyName: 'inspect',
    remedy: 'No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.',
    forNow: 'No single key, tag or command stands out. Run `redis-skew-exporter keys` to see what the shard holds.',
    forGood: 'If the excess is spread over many slots, move some of them: `redis-skew-exporter plan` lists which.',
  },
} satisfies Record<Exclude<CauseName, 'server_overhead' | 'node_differs'>, Advice>;
