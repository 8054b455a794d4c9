// Look-alikes, which must get no cause.
import { driveInStep, type Flow, MiB, plantKey, value } from '../plant.js';
import {
  background,
  fillCache,
  FULL_CACHE,
  plantTag,
  plantValue,
  reading,
  type Scenario,
  SHARDS,
  withKeys,
} from './parts.js';

export const BALANCED_SCENARIOS = {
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
      traffic: driveInStep(keys.map((key) => reading(cluster, key, 200))),
    };
  }),
  'balanced-full-cache': {
    cluster: FULL_CACHE,
    async plant(cluster) {
      await fillCache(cluster);
      const tags = SHARDS.map((shard) => cluster.keyOn(shard, '{new', '}'));
      const writes = SHARDS.map((shard): Flow => ({
        server: cluster.primary(shard),
        perSecond: 500,
        commandOf: (n) => ['SET', `${tags[shard]}:${n}`, value(1000)],
      }));
      return { expected: [], traffic: driveInStep(writes) };
    },
  },
} satisfies Record<string, Scenario>;
