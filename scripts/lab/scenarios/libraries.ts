// Real libraries under background traffic, whose layouts the advice must not break.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectTo, repeat } from '../apps/app.js';
import { leakConsumers, plantStream, readAndDie, takeOver } from '../apps/events.js';
import type { Jobs } from '../apps/queue.js';
import { driveEvenly, together, type Traffic } from '../plant.js';
import type { Cluster } from '../redis.js';
import {
  background,
  bandwidth,
  cpu,
  ifCounted,
  KEYS,
  memory,
  type Scenario,
  WAITING_REPLIES,
  withKeys,
} from './parts.js';

/** Its slot is on the first of three shards. */
const EMAILS = '{emails}';
/** Idle times show neither the EXISTS of a lock nor a small counter. Without HOTKEYS, the script stands for the key. */
const otherwise = { cause: 'expensive_command', culprit: 'evalsha' } as const;
const light = (cluster: Cluster): Traffic => driveEvenly(cluster, KEYS, 300);

// The libraries take a second to load, and every test loads this file.
const startQueue = async (cluster: Cluster, options?: object): Promise<Jobs> =>
  new (await import('../apps/queue.js')).Jobs(cluster, EMAILS, options);
const startChat = async (cluster: Cluster, namespace: string, isSharded: boolean): Promise<Traffic> =>
  (await import('../apps/chat.js')).startChat(cluster, namespace, isSharded);

export const LIBRARY_SCENARIOS = {
  'queue-backlog': withKeys(async (cluster) => {
    const jobs = await startQueue(cluster);
    await jobs.add(14_739, 600);
    return {
      expected: [memory('hash_tag', EMAILS, 'drain')],
      figure: 14_739,
      traffic: together([background(cluster), jobs]),
      followAdvice: () => jobs.drain(),
      grow: () => jobs.add(10, 600),
    };
  }),
  'kept-jobs': withKeys(async (cluster) => {
    const jobs = await startQueue(cluster, {});
    await jobs.add(2000, 4000);
    await jobs.drain();
    return {
      expected: [memory('hash_tag', EMAILS, 'trim')],
      figure: 2010,
      traffic: together([background(cluster), jobs]),
    };
  }),
  'busy-workers': withKeys(async (cluster) => {
    const jobs = await startQueue(cluster);
    jobs.addWorker();
    const producer = repeat(1, () => jobs.add(5, 100).then(() => jobs.finish(200)));
    return {
      expected: [cpu('hash_tag', EMAILS, 'spread_writes')],
      alsoTrue: [bandwidth('hash_tag', EMAILS)],
      traffic: together([light(cluster), { stop: () => producer.stop().then(() => jobs.stop()) }]),
    };
  }),
  'contended-lock': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'locks:invoice:');
    const workers = (await import('../apps/lock.js')).contend(cluster, key);
    return {
      expected: [{ ...cpu('hot_key', key, 'back_off'), otherwise }],
      alsoTrue: [{ ...bandwidth('hot_key', key), otherwise }],
      client: await ifCounted(cluster, 'billing'),
      traffic: together([background(cluster), workers]),
      followAdvice: workers.backOff,
    };
  }),
  'global-rate-limiter': withKeys(async (cluster) => {
    const [storeClient, key] = [connectTo(cluster, 'gateway'), cluster.keyOn(0, 'limit:api')];
    const { RateLimiterRedis } = await import('rate-limiter-flexible');
    const limiter = new RateLimiterRedis({ storeClient, keyPrefix: 'limit', points: 1e9, duration: 600 });
    const requests = repeat(4, () => limiter.consume(key.replace('limit:', '')).then(() => sleep(1)));
    return {
      expected: [{ ...cpu('hot_key', key, 'spread_writes'), otherwise }],
      alsoTrue: [{ ...bandwidth('hot_key', key), otherwise }],
      client: await ifCounted(cluster, 'gateway'),
      traffic: together([light(cluster), { stop: () => requests.stop().then(() => storeClient.disconnect()) }]),
    };
  }),
  'socket-io': withKeys(async (cluster) => ({
    expected: [bandwidth('pubsub', 'socket.io#/#*', 'fix_client')],
    alsoTrue: [cpu('pubsub', 'socket.io#/#*'), WAITING_REPLIES],
    traffic: together([light(cluster), await startChat(cluster, '/', false)]),
  })),
  'socket-io-sharded': {
    notOn: 'redis-6.2',
    ...withKeys(async (cluster) => {
      const channel = cluster.keyOn(0, 'socket.io#/game', '#');
      return {
        expected: [bandwidth('pubsub', channel, 'fix_client')],
        alsoTrue: [cpu('pubsub', channel), WAITING_REPLIES],
        traffic: together([light(cluster), await startChat(cluster, channel.split('#')[1] ?? '', true)]),
      };
    }),
  },
  'pending-entries': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'events:');
    await plantStream(cluster, key, 66_000);
    await readAndDie(cluster, key);
    return {
      expected: [memory('big_key', key, 'drain')],
      figure: 66_000,
      traffic: background(cluster),
      followAdvice: () => takeOver(cluster, key, 66_000),
    };
  }),
  'leaked-consumers': withKeys(async (cluster) => {
    const key = cluster.keyOn(0, 'events:');
    await plantStream(cluster, key, 150);
    await leakConsumers(cluster, key, 60_000);
    return { expected: [memory('big_key', key, 'trim')], figure: 60_000, traffic: background(cluster) };
  }),
} satisfies Record<string, Scenario>;
