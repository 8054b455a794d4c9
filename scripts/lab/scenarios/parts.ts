// What scenarios are made of.
import { Relatives } from '../../../src/model/keys/masking/relatives.js';
import { keyFromBytes, showKey } from '../../../src/model/keys/name.js';
import { byResource, type SkewResource } from '../../../src/model/resources.js';
import type { CauseName } from '../../../src/model/subject.js';
import type { Remedy } from '../../../src/output/advice/words.js';
import { driveEvenly, fill, fillEvenly, type Flow, plantKey, type Traffic, value } from '../plant.js';
import { until } from '../process.js';
import type { Cluster, ClusterOptions } from '../redis.js';

export interface Expected {
  resource: SkewResource;
  cause: CauseName;
  culprit: string;
  /** The evidence may fit another key as well, so the command alone is a whole answer too. */
  mayLackKey?: boolean;
  remedy?: Remedy;
  /** Right too, where the server cannot show the culprit. */
  otherwise?: Pick<Expected, 'cause' | 'culprit'>;
}

export interface Planted {
  /** For each resource, largest share first. Empty for a balanced cluster. */
  expected: Expected[];
  /** What the planted load does to other resources. These may be named, and need not be. */
  alsoTrue?: Expected[];
  /** It must be named for each expected cause. */
  client?: string;
  /** The number that the first cause must give. */
  figure?: number;
  traffic?: Traffic;
  /** Does what the remedy says, and throws if the application no longer works. The skew must then end. */
  followAdvice?: () => Promise<void>;
  /** Adds a little to the culprit. The demo calls it ten times a second, on nodes with a `maxmemory`. */
  grow?: () => Promise<void>;
}

export interface Scenario {
  /** Where an ordinary three-shard cluster will not do. */
  cluster?: ClusterOptions;
  /** Its key does not exist, so it has no idle time. */
  needsSlowLog?: boolean;
  /** The server that cannot show this. */
  notOn?: string;
  plant(cluster: Cluster): Promise<Planted>;
}

export const KEYS = 30_000;
const ordinaryKeys = (cluster: Cluster): Promise<void> => fillEvenly(cluster, KEYS, 1000);
export const background = (cluster: Cluster): Traffic => driveEvenly(cluster, KEYS, 1000);
const expecting =
  (resource: SkewResource) =>
  (cause: CauseName, culprit = '', remedy?: Remedy): Expected => ({ resource, cause, culprit, remedy });
export const { memory, cpu, bandwidth, connections } = byResource(expecting);

/** The client's name, on a server that counts the calls and bytes of each connection. */
export const ifCounted = async (cluster: Cluster, client: string): Promise<string | undefined> =>
  String(await cluster.primary(0).call('CLIENT', 'INFO')).includes('tot-cmds') ? client : undefined;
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
