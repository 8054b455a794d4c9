// Load that looks like something else, or that has no single key.
import { reconnecting } from '../connections.js';
import {
  drive,
  driveAtRandom,
  driveInStep,
  type Flow,
  hammer,
  namesOnFirstShard,
  plantKey,
  together,
} from '../plant.js';
import type { Server } from '../redis.js';
import {
  background,
  bandwidth,
  cpu,
  plantValue,
  reading,
  type Scenario,
  SHARDS,
  WAITING_REPLIES,
  withKeys,
} from './parts.js';

export const RATE_LIMITER = `redis.call('TIME') local n = redis.call('INCR', KEYS[1]) redis.call('PEXPIRE', KEYS[1], 600000) return n`;

export const FIELD_SCENARIOS = {
  'hot-key-as-busy-as-two-twins': withKeys(async (cluster) => {
    const twins = await Promise.all(
      SHARDS.flatMap((shard) => ['menu:', 'rates:'].map((it) => plantValue(cluster, shard, it, 50_000))),
    );
    const key = await plantValue(cluster, 0, 'catalogue:', 50_000);
    return {
      expected: [bandwidth('hot_key', key)],
      alsoTrue: [cpu('hot_key', key), WAITING_REPLIES],
      traffic: driveAtRandom([...twins.map((twin) => reading(cluster, twin, 40)), reading(cluster, key, 80)]),
    };
  }),
  'short-read-of-a-long-list': withKeys(async (cluster) => {
    const archives = SHARDS.map((shard) => cluster.keyOn(shard, 'archive:'));
    for (const archive of archives) await plantKey(cluster, archive, 'list', 10e6);
    const [server, feed] = [cluster.primary(0), cluster.keyOn(0, 'feed:')];
    await plantKey(cluster, feed, 'list', 150_000, 6);
    const ranges = (key = '', last: number): Flow => ({
      server,
      perSecond: 100,
      commandOf: () => ['LRANGE', key, 0, last],
    });
    const both = [cpu, bandwidth].map((resource) => resource('expensive_command', `lrange ${feed}`));
    return {
      expected: [{ ...bandwidth('expensive_command', `lrange ${feed}`), mayLackKey: true }],
      alsoTrue: [...both, WAITING_REPLIES],
      traffic: driveAtRandom([ranges(archives[0], 0), ranges(feed, -1)]),
    };
  }),
  'group-of-warm-keys': withKeys(async (cluster) => {
    const keys = namesOnFirstShard(cluster, 'report:render:', 15);
    for (const key of keys) await plantKey(cluster, key, 'string', 5000);
    return {
      expected: [bandwidth('key_group', 'report:render:*')],
      alsoTrue: [cpu('key_group', 'report:render:*'), WAITING_REPLIES],
      traffic: together([background(cluster), driveInStep(keys.map((key) => reading(cluster, key, 100)))]),
    };
  }),
  'hot-key-on-a-replica': withKeys(
    async (cluster) => {
      const key = await plantValue(cluster, 0, 'catalogue:', 50_000);
      const reads = drive(cluster.replicas[0] as Server, 100, () => ['GET', key]);
      return {
        expected: [bandwidth('hot_key', key)],
        alsoTrue: [cpu('hot_key', key)],
        traffic: together([background(cluster), reads]),
      };
    },
    { replicasOf: [0] },
  ),
  'hot-key-under-lfu': withKeys(
    async (cluster) => {
      const key = await plantValue(cluster, 0, 'catalogue:', 5000);
      const reads = drive(cluster.primary(0), 1000, () => ['GET', key]);
      return {
        expected: [bandwidth('hot_key', key)],
        alsoTrue: [cpu('hot_key', key)],
        traffic: together([background(cluster), reads]),
      };
    },
    { config: { 'maxmemory-policy': 'allkeys-lfu' } },
  ),
  'rate-limiter-script': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'limit:');
    return {
      expected: [cpu('hot_key', key, 'spread_writes')],
      alsoTrue: [bandwidth('hot_key', key)],
      traffic: together([background(cluster), hammer(cluster.primary(0), ['EVAL', RATE_LIMITER, '1', key])]),
    };
  }),
  reconnects: withKeys(async (cluster) => ({
    expected: [cpu('connections', '', 'fix_client')],
    traffic: together([background(cluster), reconnecting(cluster.primary(0))]),
  })),
  'command-requests': withKeys(async (cluster) => ({
    expected: [bandwidth('expensive_command', 'command')],
    alsoTrue: [cpu('expensive_command', 'command'), WAITING_REPLIES],
    traffic: together([background(cluster), drive(cluster.primary(0), 200, () => ['COMMAND'])]),
  })),
} satisfies Record<string, Scenario>;
