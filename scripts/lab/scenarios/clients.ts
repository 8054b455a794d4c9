// Skew that clients cause without any key being to blame.
import { holdOpen } from '../connections.js';
import { driveEvenly, driveInStep, namesOnFirstShard, together, value } from '../plant.js';
import type { Server } from '../redis.js';
import {
  background,
  bandwidth,
  connections,
  cpu,
  ifCounted,
  KEYS,
  memory,
  type Scenario,
  WAITING_REPLIES,
  withKeys,
} from './parts.js';

const pinnedSubscribers = (publishedOn: number): Scenario =>
  withKeys(async (cluster) => {
    const subscribers = await holdOpen(cluster.primary(0), 30, 'ticker', ['SUBSCRIBE', 'prices']);
    const quiet = await holdOpen(cluster.primary(0), 1, 'admin', ['SUBSCRIBE', 'settings']);
    // Valkey 9.1 miscounts them.
    const [, counted] = (await cluster.primary(0).call('PUBSUB', 'NUMSUB', 'prices')) as unknown[];
    const message = ['PUBLISH', 'prices', value(1000)];
    const publisher = driveInStep([{ server: cluster.primary(publishedOn), perSecond: 300, commandOf: () => message }]);
    return {
      expected: [bandwidth('pubsub', 'prices', 'fix_client')],
      alsoTrue: [cpu('pubsub', 'prices'), WAITING_REPLIES],
      client: await ifCounted(cluster, 'ticker-*'),
      figure: counted === 30 ? 30 : undefined,
      traffic: together([driveEvenly(cluster, KEYS, 300), subscribers, quiet, publisher]),
    };
  });

export const CLIENT_SCENARIOS = {
  'pinned-subscribers': pinnedSubscribers(0),
  'pinned-subscribers-published-elsewhere': pinnedSubscribers(1),
  redirects: withKeys(async (cluster) => {
    const write = ['SET', cluster.keyOn(1, 'user:'), value(1000)];
    const astray = { server: cluster.primary(0), perSecond: 4000, client: 'importer', commandOf: () => write };
    return {
      expected: [bandwidth('redirects', '', 'fix_client')],
      alsoTrue: [cpu('redirects')],
      client: await ifCounted(cluster, 'importer'),
      traffic: together([background(cluster), driveInStep([astray])]),
    };
  }),
  'idle-connections': withKeys(async (cluster) => ({
    expected: [connections('connections', '', 'fix_client')],
    alsoTrue: [memory('connections'), cpu('connections')],
    client: 'reports-*',
    traffic: together([background(cluster), await holdOpen(cluster.primary(0), 3000, 'reports')]),
  })),
  'replica-reads': withKeys(
    async (cluster) => {
      const keys = namesOnFirstShard(cluster, 'user:', KEYS / 4);
      const commandOf = (n: number): string[] => ['GET', keys[(n * 7919) % keys.length] ?? ''];
      const reads = { server: cluster.replicas[0] as Server, perSecond: 4000, client: 'search', commandOf };
      return {
        expected: [bandwidth('replica_reads', '', 'fix_client')],
        alsoTrue: [cpu('replica_reads')],
        client: await ifCounted(cluster, 'search'),
        traffic: together([background(cluster), driveInStep([reads])]),
      };
    },
    { replicasOf: [0] },
  ),
} satisfies Record<string, Scenario>;
