// What scenarios are made of.
import { Relatives } from '../../../src/model/keys/masking/relatives.js';
import { keyFromBytes, showKey } from '../../../src/model/keys/name.js';
import type { SkewResource } from '../../../src/model/resources.js';
import type { CauseName } from '../../../src/model/subject.js';
import { driveEvenly, fill, fillEvenly, type Flow, plantKey, type Traffic, value } from '../plant.js';
import { until } from '../process.js';
import type { Cluster, ClusterOptions } from '../redis.js';

export interface Expected {
  resource: SkewResource;
  cause: CauseName;
  culprit: string;
  /** The evidence may fit another key as well, so the command alone is a whole answer too. */
  mayLackKey?: boolean;
}

export interface Planted {
  /** For each resource, largest share first. Empty for a balanced cluster. */
  expected: Expected[];
  /** What the planted load does to other resources. These may be named, and need not be. */
  alsoTrue?: Expected[];
  traffic?: Traffic;
}

export interface Scenario {
  /** Where an ordinary three-shard cluster will not do. */
  cluster?: ClusterOptions;
  /** Its key does not exist, so it has no idle time. */
  needsSlowLog?: boolean;
  plant(cluster: Cluster): Promise<Planted>;
}

export const KEYS = 30_000;
const ordinaryKeys = (cluster: Cluster): Promise<void> => fillEvenly(cluster, KEYS, 1000);
export const background = (cluster: Cluster): Traffic => driveEvenly(cluster, KEYS, 1000);
export const memory = (cause: CauseName, culprit = ''): Expected => ({ resource: 'memory', cause, culprit });
export const cpu = (cause: CauseName, culprit = ''): Expected => ({ resource: 'cpu', cause, culprit });
export const bandwidth = (cause: CauseName, culprit = ''): Expected => ({ resource: 'bandwidth', cause, culprit });
export const SHARDS = [0, 1, 2];
/** Large replies wait in the node's memory whenever their reader is slow to get a core. */
export const WAITING_REPLIES = memory('client_buffers');
export const FULL_CACHE = { config: { maxmemory: '16mb', 'maxmemory-policy': 'allkeys-lru' } };

/** Waits for the LRU clock to tick, so that what is planted next is newer than every other key and is not evicted. */
export async function fillCache(cluster: Cluster, valueBytes = 1000): Promise<void> {
  await fillEvenly(cluster, (2000 * KEYS) / valueBytes, valueBytes);
  const clocks = (): Promise<number[]> => Promise.all(cluster.primaries.map((node) => node.info('lru_clock')));
  const filledAt = await clocks();
  await until('the LRU clock', async () => (await clocks()).every((now, shard) => now !== filledAt[shard]));
}

/** A scenario on top of ordinary keys. */
export const withKeys = (plant: Scenario['plant'], cluster?: ClusterOptions): Scenario => ({
  cluster,
  plant: (target) => ordinaryKeys(target).then(() => plant(target)),
});

export async function binaryKey(cluster: Cluster): Promise<{ key: Buffer; shown: string }> {
  const key = Buffer.concat([Buffer.from([0xff, 0, 0x0a, 0x22]), Buffer.from(cluster.keyOn(0, '{', '}'))]);
  const names = { secret: await cluster.primary(0).id(), relatives: new Relatives() };
  return { key, shown: showKey(keyFromBytes(key), 'masked', names) };
}

export async function plantTag(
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

export async function plantValue(cluster: Cluster, shard: number, prefix: string, bytes: number): Promise<string> {
  const key = cluster.keyOn(shard, prefix);
  await plantKey(cluster, key, 'string', bytes);
  return key;
}

/** GETs of one key, on the shard that has it. */
export const reading = (cluster: Cluster, key: string, perSecond: number): Flow => ({
  server: cluster.ownerOf(key),
  perSecond,
  commandOf: () => ['GET', key],
});
