import type { CauseName } from '../model/subject.js';

export interface Advice {
  /** What the cause is called in a sentence. */
  title: string;
  /** The `remedy` label. It is `inspect` where the evidence does not show how the culprit is used. */
  remedyName: 'split_key' | 'smaller_requests' | 'move_slots' | 'fix_client' | 'inspect';
  /** The remedy in one sentence, for the alert. */
  remedy: string;
  forNow: string;
  forGood: string;
}

export const ADVICE: Record<CauseName, Advice> = {
  big_key: {
    title: 'big key',
    remedyName: 'split_key',
    remedy: 'Split it, since more shards will not help.',
    forNow:
      'Use larger nodes, sized for the fullest shard, and send the key fewer requests. More shards do not split a key.',
    forGood:
      'Split it into many keys. Delete the old one with UNLINK only once all its data, a stream’s pending entries too, is safe elsewhere.',
  },
  hash_tag: {
    title: 'hash tag',
    remedyName: 'inspect',
    remedy: 'One tag always lives on one shard. Before you change it, check whether a script or library needs it.',
    forNow: 'Use larger nodes. More shards do not split a tag.',
    forGood:
      'If no script, transaction or library needs the tag, vary what is inside the braces. Queue libraries such as BullMQ fail without it.',
  },
  hot_key: {
    title: 'hot key',
    remedyName: 'inspect',
    remedy: 'Send it fewer requests. Cache it only if it is no lock or counter, and may be a little stale.',
    forNow:
      'Send it fewer requests, or use a larger node. More shards, added off-peak, help only if the hot keys lie in different slots.',
    forGood:
      'If it is only read and may be a little stale, cache it in the client or proxy. Never copy or cache a lock, counter or rate limiter.',
  },
  key_group: {
    title: 'group of keys',
    remedyName: 'move_slots',
    remedy: 'No key of it is to blame alone, so spread their slots over the shards.',
    forNow:
      'Move some of their slots to other shards, off-peak. For memory, `redis-skew-exporter plan` lists the moves.',
    forGood: 'Check whether the application should have these keys at all. More and smaller keys spread more evenly.',
  },
  expensive_command: {
    title: 'expensive command',
    remedyName: 'smaller_requests',
    remedy: 'Make the requests smaller or rarer, such as HSCAN in place of HGETALL.',
    forNow: 'Make the requests smaller or rarer.',
    forGood:
      'Replace the command in the caller, such as HGETALL by HSCAN. Disable it only once no application needs it.',
  },
  connections: {
    title: 'new connections',
    remedyName: 'fix_client',
    remedy: 'Find the client that keeps reconnecting by its age in CLIENT LIST, and give it a connection pool.',
    forNow: 'Find the client that keeps reconnecting by its age in CLIENT LIST.',
    forGood: 'Keep connections open in a pool, and wait longer before each retry.',
  },
  uneven_slots: {
    title: 'uneven slots',
    remedyName: 'move_slots',
    remedy: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forNow: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forGood: 'Rebalance whenever shards are added or resized.',
  },
  client_buffers: {
    title: 'client buffers',
    remedyName: 'fix_client',
    remedy: 'Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.',
    forNow: 'Find the slow reader by its omem in CLIENT LIST, and disconnect it.',
    forGood: 'Set client-output-buffer-limit or maxmemory-clients.',
  },
  unexplained: {
    title: 'unexplained',
    remedyName: 'inspect',
    remedy: 'No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.',
    forNow: 'No single key, tag or command stands out. Run `redis-skew-exporter keys` to see what the shard holds.',
    forGood: 'If the excess is spread over many slots, move some of them: `redis-skew-exporter plan` lists which.',
  },
};
