// What the small applications share. They use real libraries, so that advice can be tried on them.
import { Cluster as ClusterClient, type ClusterOptions } from 'ioredis';
import type { Traffic } from '../plant.js';
import type { Cluster } from '../redis.js';

const LONGEST_MS = 600_000;

export function connectTo(cluster: Cluster, connectionName: string, options: ClusterOptions = {}): ClusterClient {
  const redisOptions = { connectionName, protocol: 2, maxRetriesPerRequest: null } as const;
  const seeds = [{ host: '127.0.0.1', port: cluster.primary(0).port }];
  return new ClusterClient(seeds, { redisOptions, slotsRefreshTimeout: 30_000, ...options }).on('error', () => {});
}

/** Runs `work` over and over in so many loops, for ten minutes at most. A loop ends at its first failure. */
export function repeat(loops: number, work: () => Promise<unknown>): Traffic & { failure?: unknown } {
  let endsAt = performance.now() + LONGEST_MS;
  const loop = async (): Promise<void> => {
    while (performance.now() < endsAt) await work();
  };
  const running = Array.from({ length: loops }, () => loop().catch((error: unknown) => (traffic.failure = error)));
  const traffic: ReturnType<typeof repeat> = {
    async stop() {
      endsAt = 0;
      await Promise.all(running);
    },
  };
  return traffic;
}
