import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Traffic, value } from '../plant.js';
import { until } from '../process.js';
import type { Cluster } from '../redis.js';
import { connectTo, repeat } from './app.js';

/** Pages that each read one value. */
export function startReader(
  cluster: Cluster,
  key: string,
  perSecond: number,
): Traffic & { cacheForASecond: () => Promise<void> } {
  const client = connectTo(cluster, 'checkout');
  let [cacheMs, readAt, shown] = [0, -Infinity, ''];
  const pages = repeat(1, async () => {
    const nextPage = sleep(1000 / perSecond);
    if (performance.now() - readAt >= cacheMs) [shown, readAt] = [(await client.get(key)) ?? '', performance.now()];
    await nextPage;
  });
  return {
    stop: () => pages.stop().then(() => client.disconnect()),
    async cacheForASecond() {
      cacheMs = 1000;
      const changed = `new${value(shown.length - 3)}`;
      await client.set(key, changed);
      await until('the pages to show the new value', () => shown === changed);
      assert.ifError(pages.failure);
    },
  };
}
