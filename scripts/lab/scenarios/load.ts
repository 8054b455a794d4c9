import { drive, driveEvenly, driveInStep, fill, type Flow, hammer, MiB, plantKey, together, value } from '../plant.js';
import { startReader } from '../apps/reader.js';
import type { Cluster } from '../redis.js';
import {
  background,
  bandwidth,
  binaryKey,
  cpu,
  ifCounted,
  KEYS,
  memory,
  plantTag,
  plantValue,
  reading,
  type Scenario,
  SHARDS,
  WAITING_REPLIES,
  withKeys,
} from './parts.js';

/** A hash whose HGETALL takes about a millisecond, far below the slow log's threshold. */
async function plantCart(cluster: Cluster, prefix = 'cart:', fields = 5000, shard = 0): Promise<string> {
  const key = cluster.keyOn(shard, prefix);
  await plantKey(cluster, key, 'hash', fields * 10, 10);
  return key;
}

/** HGETALL of each key in turn. Drive it in step, since the replies to a burst would be memory skew of their own. */
const readingWhole = (cluster: Cluster, keys: string[], perSecond: number): Flow => ({
  server: cluster.ownerOf(keys[0] ?? ''),
  perSecond,
  commandOf: (n) => ['HGETALL', keys[n % keys.length] ?? ''],
});

export const LOAD_SCENARIOS = {
  'hot-key': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'banner:', 20);
    return {
      expected: [cpu('hot_key', key)],
      alsoTrue: [bandwidth('hot_key', key)],
      traffic: together([background(cluster), hammer(cluster.primary(0), ['GET', key])]),
    };
  }),
  'hot-counter': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'views:');
    return {
      expected: [cpu('hot_key', key, 'spread_writes')],
      alsoTrue: [bandwidth('hot_key', key)],
      traffic: hammer(cluster.primary(0), ['INCR', key]),
    };
  }),
  'hot-large-value': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'catalogue:', 100_000);
    const reader = startReader(cluster, key, 100);
    return {
      expected: [bandwidth('hot_key', key, 'cache_reads')],
      alsoTrue: [cpu('hot_key', key), WAITING_REPLIES],
      client: await ifCounted(cluster, 'checkout'),
      traffic: together([background(cluster), reader]),
      followAdvice: reader.cacheForASecond,
    };
  }),
  'hot-writes-binary-name': withKeys(async (cluster) => {
    const { key, shown } = await binaryKey(cluster);
    const writes = drive(cluster.primary(0), 200, () => ['SET', key, value(20_000)]);
    return {
      expected: [bandwidth('hot_key', shown)],
      alsoTrue: [cpu('hot_key', shown)],
      traffic: together([background(cluster), writes]),
    };
  }),
  'hot-key-beside-twins': withKeys(async (cluster) => {
    const twins = await Promise.all(SHARDS.map((shard) => plantValue(cluster, shard, 'config:', 100_000)));
    const key = await plantValue(cluster, 0, 'catalogue:', 100_000);
    return {
      expected: [bandwidth('hot_key', key)],
      alsoTrue: [cpu('hot_key', key), WAITING_REPLIES],
      traffic: driveInStep([...twins.map((twin) => reading(cluster, twin, 120)), reading(cluster, key, 60)]),
    };
  }),
  'hot-tag': withKeys(async (cluster) => {
    const tag = await plantTag(cluster, 0, 500, 2000);
    const reads = drive(cluster.primary(0), 3000, (n) => ['GET', `${tag}:${n % 500}`]);
    return {
      expected: [bandwidth('hash_tag', tag)],
      alsoTrue: [cpu('hash_tag', tag)],
      traffic: together([background(cluster), reads]),
    };
  }),
  'huge-value-read': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'model:', 5 * MiB);
    return {
      expected: [bandwidth('big_key', key)],
      alsoTrue: [cpu('big_key', key), memory('big_key', key), WAITING_REPLIES],
      traffic: drive(cluster.primary(0), 8, () => ['GET', key]),
    };
  }),
  'expensive-command': withKeys(async (cluster) => {
    const key = await plantCart(cluster);
    const reads = driveInStep([readingWhole(cluster, [key], 100)]);
    const expected = [cpu, bandwidth].map((resource) => resource('expensive_command', `hgetall ${key}`));
    return { expected, alsoTrue: [WAITING_REPLIES], traffic: together([background(cluster), reads]) };
  }),
  'expensive-command-among-cheap-ones': withKeys(async (cluster) => {
    const key = await plantCart(cluster);
    const small = SHARDS.map((shard) => cluster.keyOn(shard, 'flags:'));
    await fill(cluster, 3, (n) => ['HSET', small[n] ?? '', 'a', 'b']);
    const cheap = small.map((flags) => readingWhole(cluster, [flags], 1500));
    return {
      expected: [cpu('expensive_command', `hgetall ${key}`)],
      alsoTrue: [bandwidth('expensive_command', `hgetall ${key}`), WAITING_REPLIES],
      traffic: driveInStep([...cheap, readingWhole(cluster, [key], 100)]),
    };
  }),
  'expensive-command-on-many-keys': withKeys(async (cluster) => {
    const keys: string[] = [];
    for (let n = 0; n < 20; n++) {
      keys.push(await plantCart(cluster, `cart${n}:`, 5000));
      // The peers hold as many, unread, so that memory is even.
      for (const shard of [1, 2]) await plantCart(cluster, `cart${n}:`, 5000, shard);
    }
    const reads = driveInStep([readingWhole(cluster, keys, 100)]);
    return {
      expected: [cpu('expensive_command', 'hgetall')],
      alsoTrue: [bandwidth('expensive_command', 'hgetall'), WAITING_REPLIES],
      traffic: reads,
    };
  }),
  'slow-script': {
    needsSlowLog: true,
    ...withKeys(async (cluster) => {
      const key = cluster.keyOn(0, 'report:');
      const calls = drive(cluster.primary(0), 10, () => ['EVAL', 'for i = 1, 5000000 do end', 1, key]);
      return { expected: [cpu('expensive_command', `eval ${key}`)], traffic: together([background(cluster), calls]) };
    }),
  },
  'keys-command': withKeys(async (cluster) => ({
    expected: [cpu('expensive_command', 'keys')],
    traffic: drive(cluster.primary(0), 150, () => ['KEYS', 'nothing:*']),
  })),
  'large-scan-count': withKeys(async (cluster) => ({
    expected: [cpu('expensive_command', 'scan')],
    traffic: drive(cluster.primary(0), 200, () => ['SCAN', 0, 'MATCH', 'nothing:*', 'COUNT', 10_000]),
  })),
  'topology-requests': withKeys(async (cluster) => {
    // Redis 6.2 counts no subcommands, and hides CLUSTER from MONITOR.
    await cluster.primary(0).id();
    const showsSubcommands = (await cluster.primary(0).client.info('commandstats')).includes('cluster|');
    const command = showsSubcommands ? 'cluster slots' : 'cluster';
    return {
      expected: [cpu('expensive_command', command, 'fix_client')],
      alsoTrue: [bandwidth('expensive_command', command)],
      traffic: together([background(cluster), hammer(cluster.primary(0), ['CLUSTER', 'SLOTS'])]),
    };
  }),
  'hot-key-and-big-key': withKeys(async (cluster) => {
    await plantKey(cluster, 'mylist', 'list', 10 * MiB);
    const key = await plantValue(cluster, 0, 'banner:', 20);
    return {
      expected: [memory('big_key', 'mylist'), cpu('hot_key', key)],
      alsoTrue: [bandwidth('hot_key', key)],
      traffic: hammer(cluster.primary(0), ['GET', key]),
    };
  }),
  'uneven-slots-under-traffic': withKeys(
    async (cluster) => ({
      expected: [bandwidth('uneven_slots')],
      alsoTrue: [cpu('uneven_slots'), memory('uneven_slots')],
      traffic: driveEvenly(cluster, KEYS, 2500),
    }),
    { slots: [8192, 4096, 4096] },
  ),
} satisfies Record<string, Scenario>;
