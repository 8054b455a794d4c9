// Skew with a known cause, and balanced look-alikes. All skew is planted on the first shard.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Relatives } from '../../src/model/keys/masking/relatives.js';
import { keyFromBytes, showKey } from '../../src/model/keys/name.js';
import type { SkewResource } from '../../src/model/resources.js';
import type { CauseName } from '../../src/model/subject.js';
import {
  drive,
  driveEvenly,
  fill,
  fillEvenly,
  hammer,
  type KeyType,
  MiB,
  plantKey,
  plantReferenceCase,
  together,
  type Traffic,
  value,
} from './plant.js';
import type { Cluster, ClusterOptions } from './redis.js';

export interface Expected {
  resource: SkewResource;
  cause: CauseName;
  culprit: string;
}

export interface Planted {
  /** For each resource, largest share first. Empty for a balanced cluster. */
  expected: Expected[];
  traffic?: Traffic;
}

export interface Scenario {
  /** Where an ordinary three-shard cluster will not do. */
  cluster?: ClusterOptions;
  plant(cluster: Cluster): Promise<Planted>;
}

/** Limits that suit the small scale of these scenarios. */
export const SCENARIO_FLOORS = ['--floor.memory', '2MiB'];
export const SCENARIO_FLAGS = ['--rate.window', '2s', ...SCENARIO_FLOORS];
export const TRAFFIC_SAMPLING = ['--traffic-sampling', 'on'];

/** Without HOTKEYS or slot statistics, only a traffic sample shows which key is behind CPU or bandwidth. */
export function flagsFor({ expected }: Planted): string[] {
  const hasKey = ({ resource, culprit }: Expected): boolean => resource !== 'memory' && /[:{]/.test(culprit);
  return [...SCENARIO_FLAGS, ...(expected.some(hasKey) ? TRAFFIC_SAMPLING : [])];
}

const KEYS = 30_000;
const ordinaryKeys = (cluster: Cluster): Promise<void> => fillEvenly(cluster, KEYS, 1000);
const background = (cluster: Cluster): Traffic => driveEvenly(cluster, KEYS, 1000);
const memory = (cause: CauseName, culprit = ''): Expected => ({ resource: 'memory', cause, culprit });
const cpu = (cause: CauseName, culprit = ''): Expected => ({ resource: 'cpu', cause, culprit });
const bandwidth = (cause: CauseName, culprit = ''): Expected => ({ resource: 'bandwidth', cause, culprit });
const SHARDS = [0, 1, 2];
const FULL_CACHE = { config: { maxmemory: '16mb', 'maxmemory-policy': 'allkeys-lru' } };

/** Waits for the LRU clock to tick, so that what is planted next is newer than every other key and is not evicted. */
const fillCache = (cluster: Cluster): Promise<void> => fillEvenly(cluster, 2 * KEYS, 1000).then(() => sleep(1200));

/** A scenario on top of ordinary keys. */
const withKeys = (plant: Scenario['plant'], cluster?: ClusterOptions): Scenario => ({
  cluster,
  plant: (target) => ordinaryKeys(target).then(() => plant(target)),
});

const bigKeyOf = (type: KeyType): Scenario =>
  withKeys(async (cluster) => {
    const key = cluster.keyOn(0, `big-${type}:`);
    await plantKey(cluster, key, type, 10 * MiB);
    return { expected: [memory('big_key', key)] };
  });

async function binaryKey(cluster: Cluster): Promise<{ key: Buffer; shown: string }> {
  const key = Buffer.concat([Buffer.from([0xff, 0, 0x0a, 0x22]), Buffer.from(cluster.keyOn(0, '{', '}'))]);
  const names = { secret: await cluster.primary(0).id(), relatives: new Relatives() };
  return { key, shown: showKey(keyFromBytes(key), 'masked', names) };
}

async function plantTag(
  cluster: Cluster,
  shard: number,
  keys: number,
  valueBytes: number,
  name = 'item',
): Promise<string> {
  const [tag, text] = [cluster.keyOn(shard, `{${name}`, '}'), value(valueBytes)];
  await fill(cluster, keys, (n) => ['SET', `${tag}:${n}`, text]);
  return tag;
}

async function plantValue(cluster: Cluster, shard: number, prefix: string, bytes: number): Promise<string> {
  const key = cluster.keyOn(shard, prefix);
  await plantKey(cluster, key, 'string', bytes);
  return key;
}

/** A hash whose HGETALL takes about a millisecond, far below the slow log's threshold. */
async function plantCart(cluster: Cluster, prefix = 'cart:', fields = 5000): Promise<string> {
  const key = cluster.keyOn(0, prefix);
  await plantKey(cluster, key, 'hash', fields * 10, 10);
  return key;
}

export const SCENARIOS = {
  'big-key': {
    plant: (cluster) => plantReferenceCase(cluster).then(() => ({ expected: [memory('big_key', 'mylist')] })),
  },
  'big-string': bigKeyOf('string'),
  'big-hash': bigKeyOf('hash'),
  'big-set': bigKeyOf('set'),
  'big-zset': bigKeyOf('zset'),
  'big-stream': bigKeyOf('stream'),
  'big-key-binary-name': withKeys(async (cluster) => {
    const { key, shown } = await binaryKey(cluster);
    await plantKey(cluster, key, 'list', 10 * MiB);
    return { expected: [memory('big_key', shown)], traffic: background(cluster) };
  }),
  'big-list-uneven-elements': withKeys(async (cluster) => {
    await fill(cluster, 20_100, (n) => ['RPUSH', 'mylist', value(n < 20_000 ? 10 : 100_000)]);
    return { expected: [memory('big_key', 'mylist')] };
  }),
  'big-hash-uneven-elements': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'profile:');
    await fill(cluster, 20_000, (n) => ['HSET', key, n, value(n % 100 === 0 ? 50_000 : 10)]);
    return { expected: [memory('big_key', key)] };
  }),
  'big-key-beside-larger-twins': withKeys(async (cluster) => {
    for (const shard of SHARDS) await plantValue(cluster, shard, 'index:', 20 * MiB);
    await plantKey(cluster, 'mylist', 'list', 12 * MiB);
    return { expected: [memory('big_key', 'mylist')] };
  }),
  'big-key-beside-equal-twins': withKeys(async (cluster) => {
    for (const shard of SHARDS) await plantValue(cluster, shard, 'index:', 12 * MiB);
    return { expected: [memory('big_key', await plantValue(cluster, 0, 'export:', 12 * MiB))] };
  }),
  'big-key-in-full-cache': {
    cluster: FULL_CACHE,
    async plant(cluster) {
      await fillCache(cluster);
      await plantKey(cluster, 'mylist', 'list', 6 * MiB);
      return { expected: [memory('big_key', 'mylist')] };
    },
  },
  'hash-tag': withKeys(async (cluster) => ({
    expected: [memory('hash_tag', await plantTag(cluster, 0, 40_000, 150))],
  })),
  'hash-tag-few-large-keys': withKeys(async (cluster) => ({
    expected: [memory('hash_tag', await plantTag(cluster, 0, 8, MiB))],
  })),
  'hash-tag-beside-twins': withKeys(async (cluster) => {
    for (const shard of SHARDS) await plantTag(cluster, shard, 8000, 1500, 'queue');
    return { expected: [memory('hash_tag', await plantTag(cluster, 0, 9000, 1000))] };
  }),
  'hash-tag-in-full-cache': {
    cluster: FULL_CACHE,
    async plant(cluster) {
      await fillCache(cluster);
      return { expected: [memory('hash_tag', await plantTag(cluster, 0, 150, 40_000))] };
    },
  },
  'big-key-and-hash-tag': withKeys(async (cluster) => {
    await plantKey(cluster, 'mylist', 'list', 12 * MiB);
    return { expected: [memory('big_key', 'mylist'), memory('hash_tag', await plantTag(cluster, 0, 5000, 1000))] };
  }),
  'uneven-slots': withKeys(async () => ({ expected: [memory('uneven_slots')] }), { slots: [8192, 4096, 4096] }),
  'client-buffers': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'feed:');
    await plantKey(cluster, key, 'list', 100_000, 100);
    const reader = connect(cluster.primary(0).port, '127.0.0.1').on('error', () => {});
    await once(reader.pause(), 'connect');
    reader.write(`LRANGE ${key} 0 -1\r\n`.repeat(300));
    return { expected: [memory('client_buffers')], traffic: { stop: async () => void reader.destroy() } };
  }),
  unexplained: {
    async plant(cluster) {
      const sizeOf = (key: string): number => (cluster.ownerOf(key) === cluster.primary(0) ? 2000 : 1000);
      await fill(cluster, KEYS, (n) => ['SET', `user:${n}`, value(sizeOf(`user:${n}`))]);
      for (const shard of SHARDS) await plantValue(cluster, shard, 'index:', 8 * MiB);
      return { expected: [memory('unexplained')] };
    },
  },
  'hot-key': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'banner:', 20);
    return {
      expected: [cpu('hot_key', key)],
      traffic: together([background(cluster), hammer(cluster.primary(0), ['GET', key])]),
    };
  }),
  'hot-counter': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'views:');
    return { expected: [cpu('hot_key', key)], traffic: hammer(cluster.primary(0), ['INCR', key]) };
  }),
  'hot-large-value': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'catalogue:', 100_000);
    const reads = drive(cluster.primary(0), 100, () => ['GET', key]);
    return { expected: [bandwidth('hot_key', key)], traffic: together([background(cluster), reads]) };
  }),
  'hot-writes-binary-name': withKeys(async (cluster) => {
    const { key, shown } = await binaryKey(cluster);
    const writes = drive(cluster.primary(0), 200, () => ['SET', key, value(20_000)]);
    return { expected: [bandwidth('hot_key', shown)], traffic: together([background(cluster), writes]) };
  }),
  'hot-key-beside-twins': withKeys(async (cluster) => {
    const twins = await Promise.all(SHARDS.map((shard) => plantValue(cluster, shard, 'config:', 100_000)));
    const key = await plantValue(cluster, 0, 'catalogue:', 100_000);
    const reads = SHARDS.map((shard) => drive(cluster.primary(shard), 120, () => ['GET', twins[shard] ?? '']));
    return {
      expected: [bandwidth('hot_key', key)],
      traffic: together([...reads, drive(cluster.primary(0), 60, () => ['GET', key])]),
    };
  }),
  'hot-tag': withKeys(async (cluster) => {
    const tag = await plantTag(cluster, 0, 500, 2000);
    const reads = drive(cluster.primary(0), 3000, (n) => ['GET', `${tag}:${n % 500}`]);
    return { expected: [bandwidth('hash_tag', tag)], traffic: together([background(cluster), reads]) };
  }),
  'huge-value-read': withKeys(async (cluster) => {
    const key = await plantValue(cluster, 0, 'model:', 5 * MiB);
    return { expected: [bandwidth('big_key', key)], traffic: drive(cluster.primary(0), 8, () => ['GET', key]) };
  }),
  'expensive-command': withKeys(async (cluster) => {
    const key = await plantCart(cluster);
    const reads = drive(cluster.primary(0), 300, () => ['HGETALL', key]);
    const expected = [cpu, bandwidth].map((resource) => resource('expensive_command', `hgetall ${key}`));
    return { expected, traffic: together([background(cluster), reads]) };
  }),
  'expensive-command-among-cheap-ones': withKeys(async (cluster) => {
    const key = await plantCart(cluster);
    const small = SHARDS.map((shard) => cluster.keyOn(shard, 'flags:'));
    await fill(cluster, 3, (n) => ['HSET', small[n] ?? '', 'a', 'b']);
    const cheap = SHARDS.map((shard) => drive(cluster.primary(shard), 4000, () => ['HGETALL', small[shard] ?? '']));
    const reads = drive(cluster.primary(0), 300, () => ['HGETALL', key]);
    return { expected: [cpu('expensive_command', `hgetall ${key}`)], traffic: together([...cheap, reads]) };
  }),
  'expensive-command-on-many-keys': withKeys(async (cluster) => {
    const keys: string[] = [];
    for (let n = 0; n < 20; n++) keys.push(await plantCart(cluster, `cart${n}:`, 1500));
    const reads = drive(cluster.primary(0), 1000, (n) => ['HGETALL', keys[n % keys.length] ?? '']);
    return { expected: [cpu('expensive_command', 'hgetall')], traffic: reads };
  }),
  'slow-script': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'report:');
    const calls = drive(cluster.primary(0), 10, () => ['EVAL', 'for i = 1, 5000000 do end', 1, key]);
    return { expected: [cpu('expensive_command', `eval ${key}`)], traffic: together([background(cluster), calls]) };
  }),
  'keys-command': withKeys(async (cluster) => ({
    expected: [cpu('expensive_command', 'keys')],
    traffic: drive(cluster.primary(0), 200, () => ['KEYS', 'nothing:*']),
  })),
  'large-scan-count': withKeys(async (cluster) => ({
    expected: [cpu('expensive_command', 'scan')],
    traffic: drive(cluster.primary(0), 200, () => ['SCAN', 0, 'MATCH', 'nothing:*', 'COUNT', 10_000]),
  })),
  'topology-requests': withKeys(async (cluster) => {
    // Redis 6.2 counts no subcommands, and hides CLUSTER from MONITOR.
    await cluster.primary(0).id();
    const showsSubcommands = (await cluster.primary(0).client.info('commandstats')).includes('cluster|');
    return {
      expected: [cpu('expensive_command', showsSubcommands ? 'cluster slots' : 'cluster')],
      traffic: together([background(cluster), hammer(cluster.primary(0), ['CLUSTER', 'SLOTS'])]),
    };
  }),
  'hot-key-and-big-key': withKeys(async (cluster) => {
    await plantKey(cluster, 'mylist', 'list', 10 * MiB);
    const key = await plantValue(cluster, 0, 'banner:', 20);
    return {
      expected: [memory('big_key', 'mylist'), cpu('hot_key', key)],
      traffic: hammer(cluster.primary(0), ['GET', key]),
    };
  }),
  'uneven-slots-under-traffic': withKeys(
    async (cluster) => ({ expected: [bandwidth('uneven_slots')], traffic: driveEvenly(cluster, KEYS, 2500) }),
    { slots: [8192, 4096, 4096] },
  ),
  balanced: withKeys(async (cluster) => ({ expected: [], traffic: background(cluster) })),
  'balanced-big-keys': withKeys(async (cluster) => {
    for (const shard of SHARDS) await plantKey(cluster, cluster.keyOn(shard, 'log:'), 'list', 10 * MiB);
    return { expected: [] };
  }),
  'balanced-hash-tags': withKeys(async (cluster) => {
    for (const shard of SHARDS) await plantTag(cluster, shard, 10_000, 500);
    return { expected: [] };
  }),
  'balanced-hot-keys': withKeys(async (cluster) => {
    const keys = await Promise.all(SHARDS.map((shard) => plantValue(cluster, shard, 'config:', 20_000)));
    return {
      expected: [],
      traffic: together(SHARDS.map((shard) => drive(cluster.primary(shard), 200, () => ['GET', keys[shard] ?? '']))),
    };
  }),
  'balanced-full-cache': {
    cluster: FULL_CACHE,
    async plant(cluster) {
      await fillCache(cluster);
      const tags = SHARDS.map((shard) => cluster.keyOn(shard, '{new', '}'));
      const writes = SHARDS.map((shard) =>
        drive(cluster.primary(shard), 500, (n) => ['SET', `${tags[shard]}:${n}`, value(1000)]),
      );
      return { expected: [], traffic: together(writes) };
    },
  },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;
