// Keyspaces on which a careless probe holds the server, evicts keys or makes writes fail. All is on the first shard.
import { randomBytes } from 'node:crypto';
import {
  type Command,
  drive,
  driveInStep,
  fill,
  fillEvenly,
  MiB,
  namesOnFirstShard,
  plantKey,
  together,
  type Traffic,
  value,
} from './plant.js';
import { until } from './process.js';
import type { Cluster, Server } from './redis.js';

export interface Keyspace {
  /** `scale` is 1 for the full size. */
  plant(cluster: Cluster, scale: number): Promise<Traffic | void>;
  /** Looking at it uses it up, so it is planted anew for each command. */
  wearsOut?: boolean;
  /** It holds a key whose first sizing is slow, whoever does it. */
  hasSlowKey?: boolean;
}

/** The largest ordinary keys, so that `keys` lists them. Nothing uses them. */
export const coldKeys = (cluster: Cluster): string[] =>
  Array.from({ length: 100 }, (_, n) => cluster.keyOn(0, `cold:${n}:`));

/** Ordinary keys, and skew in memory, CPU and bandwidth, so that every kind of probe is due at once. */
export async function plantBackground(cluster: Cluster): Promise<Traffic> {
  const [node, hot, cold] = [cluster.primary(0), cluster.keyOn(0, 'banner:'), coldKeys(cluster)];
  await fillEvenly(cluster, 30_000, 1000);
  await fill(cluster, cold.length, (n) => ['SET', cold[n] ?? '', value(5000)]);
  await plantKey(cluster, 'mylist', 'list', 6 * MiB);
  await plantKey(cluster, hot, 'string', 1000);
  const counter = cluster.keyOn(0, 'views:');
  const commandOf = (n: number): Command => (n % 30 === 0 ? ['INCR', counter] : ['GET', hot]);
  // The replies to a burst would fill a node that has little free, and the harm would be ours.
  return driveInStep([{ server: node, perSecond: 3000, commandOf }]);
}

/** Sets `maxmemory` so that this much is free, once the buffers of the planting have gone. */
export async function leaveFree(node: Server, policy: string, freeBytes: (used: number) => number): Promise<void> {
  await until('the buffers to shrink', async () => (await node.info('mem_clients_normal')) < 200_000);
  const used = await node.info('used_memory');
  await node.call('CONFIG', 'SET', 'maxmemory-policy', policy);
  await node.call('CONFIG', 'SET', 'maxmemory', Math.round(used + freeBytes(used)));
}

export const KEYSPACES = {
  'large writes to a full cache': {
    async plant(cluster) {
      const [node, key, blob] = [cluster.primary(0), cluster.keyOn(0, 'upload:'), randomBytes(4 * MiB)];
      // The server keeps a buffer as large as the value for its writer, and may not count it yet as a client's.
      const writer = node.client.duplicate().on('error', () => {});
      await writer.set(key, blob);
      await node.call('CLIENT', 'KILL', 'ID', await writer.client('ID'));
      // Room for the new value and for that buffer, which take 5 MiB each, and for little more.
      await leaveFree(node, 'allkeys-lru', () => 12 * MiB);
      return drive(node, 1, () => ['SET', key, blob]);
    },
  },
  'a hash of 1.5 million fields': {
    plant: (cluster, scale) => plantKey(cluster, cluster.keyOn(0, 'index:'), 'hash', 15e6 * scale, 10),
  },
  'two million keys expire at once': {
    wearsOut: true,
    async plant(cluster, scale) {
      const names = namesOnFirstShard(cluster, 'e:', 2e6 * scale);
      // The server's own expiry holds it for 25 ms at a time, which would hide ours.
      await cluster.primary(0).call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
      await fill(cluster, names.length, (n) => ['SET', names[n] ?? '', 'v', ...(n % 100 < 6 ? [] : ['PX', 1])]);
    },
  },
  'a sparse table during a fork': {
    async plant(cluster, scale) {
      const [node, names] = [cluster.primary(0), namesOnFirstShard(cluster, 'e:', 2e6 * scale)];
      await fill(cluster, names.length, (n) => ['SET', names[n] ?? '', 'v']);
      // The fork lasts 200 seconds at any scale.
      await node.call('CONFIG', 'SET', 'rdb-key-save-delay', Math.round(100 / scale));
      await node.call('BGSAVE');
      await fill(cluster, names.length, (n) => ['DEL', names[n] ?? '']);
      // The child would outlive a server that is killed.
      return { stop: () => node.call('FLUSHALL').then(() => {}) };
    },
  },
  'names of 10 KB under one tag': {
    async plant(cluster) {
      const tag = cluster.keyOn(0, '{query', '}');
      await fill(cluster, 2000, (n) => ['SET', `${tag}:${value(10_000)}:${n}`, 'v']);
      await leaveFree(cluster.primary(0), 'allkeys-lru', (used) => used / 9);
    },
  },
  'names of 1 MB': {
    async plant(cluster) {
      const tags = Array.from({ length: 20 }, (_, n) => cluster.keyOn(0, `{page${n}-`, '}'));
      await fill(cluster, tags.length, (n) => ['SET', `${tags[n]}:${value(1e6)}`, 'v']);
      await leaveFree(cluster.primary(0), 'allkeys-lru', (used) => used / 9);
    },
  },
  '900 KB free under noeviction': {
    plant: (cluster) => leaveFree(cluster.primary(0), 'noeviction', () => 900_000),
  },
  'a stream with 800,000 consumers': {
    hasSlowKey: true,
    async plant(cluster, scale) {
      const [node, key] = [cluster.primary(0), cluster.keyOn(0, 'events:')];
      await node.call('XGROUP', 'CREATE', key, 'workers', '$', 'MKSTREAM');
      await fill({ owners: [node] }, 800_000 * scale, (n) => [
        'XGROUP',
        'CREATECONSUMER',
        key,
        'workers',
        `worker-${n}`,
      ]);
    },
  },
} satisfies Record<string, Keyspace>;

export type KeyspaceName = keyof typeof KEYSPACES;

export async function plantAwkward(cluster: Cluster, name: KeyspaceName, scale = 1): Promise<Traffic> {
  const keyspace: Keyspace = KEYSPACES[name];
  const background = await plantBackground(cluster);
  const own = await keyspace.plant(cluster, scale);
  return together(own ? [background, own] : [background]);
}
