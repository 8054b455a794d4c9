import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import Redlock from 'redlock';
import type { Traffic } from '../plant.js';
import { until } from '../process.js';
import type { Cluster } from '../redis.js';
import { connectTo, repeat } from './app.js';

const [CONTENDERS, HELD_MS] = [20, 200];

/** Workers that take turns under a redlock, and try again at once when it is taken. */
export function contend(cluster: Cluster, key: string): Traffic & { backOff: () => Promise<void> } {
  const client = connectTo(cluster, 'billing');
  const redlock = new Redlock([client as unknown as Redlock.CompatibleRedisClient], {
    retryCount: 0,
    retryDelay: 0,
    retryJitter: 0,
  });
  let [pauseMs, holders, mostHolders, turns] = [2, 0, 0, 0];
  const workers = repeat(CONTENDERS, async () => {
    const lock = await Promise.resolve(redlock.lock(key, 120_000)).catch(() => {});
    if (!lock) return sleep(pauseMs * (1 + Math.random()));
    mostHolders = Math.max(mostHolders, ++holders);
    await sleep(HELD_MS);
    [holders, turns] = [holders - 1, turns + 1];
    await lock.unlock();
  });
  return {
    stop: () => workers.stop().then(() => client.disconnect()),
    async backOff() {
      const before = turns;
      pauseMs = 1000;
      await until('more turns', () => turns >= before + 5);
      assert.ifError(workers.failure);
      assert.equal(mostHolders, 1);
    },
  };
}
