import { once } from 'node:events';
import { connect } from 'node:net';
import { slotOf } from '../../../src/model/keys/slot.js';
import { fill, type KeyType, MiB, plantKey, namesOnFirstShard, plantReferenceCase, value } from '../plant.js';
import {
  background,
  binaryKey,
  fillCache,
  FULL_CACHE,
  KEYS,
  memory,
  plantTag,
  plantValue,
  type Scenario,
  SHARDS,
  withKeys,
} from './parts.js';

const bigKeyOf = (type: KeyType): Scenario =>
  withKeys(async (cluster) => {
    const key = cluster.keyOn(0, `big-${type}:`);
    await plantKey(cluster, key, type, 10 * MiB);
    return { expected: [memory('big_key', key)] };
  });

/** A search's first commands evict a few hundred KiB. Of such keys that is too few to count as crowding in a short window. */
const ROOMY_VALUE_BYTES = 5000;

/** Another tag with the key's slot. */
function neighbourOf(key: string): string {
  for (let n = 0; ; n++) if (slotOf(`{n${n}}`) === slotOf(key)) return `{n${n}}`;
}

export const MEMORY_SCENARIOS = {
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
      await fillCache(cluster, ROOMY_VALUE_BYTES);
      await plantKey(cluster, 'mylist', 'list', 6 * MiB);
      return { expected: [memory('big_key', 'mylist')] };
    },
  },
  'hash-tag': withKeys(async (cluster) => ({
    expected: [memory('hash_tag', await plantTag(cluster, 0, 40_000, 150), 'vary_tag')],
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
      await fillCache(cluster, ROOMY_VALUE_BYTES);
      return { expected: [memory('hash_tag', await plantTag(cluster, 0, 150, 40_000))] };
    },
  },
  'big-key-and-hash-tag': withKeys(async (cluster) => {
    await plantKey(cluster, 'mylist', 'list', 12 * MiB);
    return { expected: [memory('big_key', 'mylist'), memory('hash_tag', await plantTag(cluster, 0, 5000, 1000))] };
  }),
  'big-key-in-crowded-slot': withKeys(async (cluster) => {
    // As in a very large cluster, other keys fill the slot. They come first in the server's list on some versions.
    const key = `${cluster.keyOn(0, '{doc', '}')}:body`;
    const neighbour = neighbourOf(key);
    await fill(cluster, 2500, (n) => ['SET', `zz:${neighbour}:${n}`, 'v']);
    await plantKey(cluster, key, 'list', 10 * MiB);
    return { expected: [memory('big_key', key)] };
  }),
  'hash-tag-of-uneven-hashes': withKeys(async (cluster) => {
    const tag = cluster.keyOn(0, '{mail', '}');
    const fields = Array.from({ length: 12 }, (_, n) => [`field${n}`, n]).flat();
    await fill(cluster, 3000, (n) => ['HSET', `bull:${tag}:${n}`, 'data', value(3000), ...fields]);
    return { expected: [memory('hash_tag', tag)] };
  }),
  'group-of-large-keys': withKeys(async (cluster) => {
    for (const key of namesOnFirstShard(cluster, 'report:render:', 12)) await plantKey(cluster, key, 'string', 800_000);
    return { expected: [memory('key_group', 'report:render:*')] };
  }),
  'group-unevenly-spread': withKeys(async (cluster) => {
    for (const [shard, count] of [22, 9, 9].entries()) {
      for (let n = 0; n < count; n++) await plantValue(cluster, shard, `model:${n}:`, 800_000);
    }
    return { expected: [memory('key_group', 'model:*:*')] };
  }),
  'group-of-small-keys': withKeys(async (cluster) => {
    const names = namesOnFirstShard(cluster, 'import:row:', 20_000);
    await fill(cluster, names.length, (n) => ['SET', names[n] ?? '', value(300)]);
    return { expected: [memory('key_group', 'import:row:*')] };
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
} satisfies Record<string, Scenario>;
