// A stream with a group of consumers.
import assert from 'node:assert/strict';
import { fill, value } from '../plant.js';
import type { Cluster } from '../redis.js';

const GROUP = 'billing';
type Claimed = [next: string, entries: [id: string, fields: string[]][]];

export async function plantStream(cluster: Cluster, key: string, entries: number): Promise<void> {
  await fill(cluster, entries, () => ['XADD', key, '*', 'event', value(100)]);
  await cluster.ownerOf(key).call('XGROUP', 'CREATE', key, GROUP, 0);
}

/** A consumer that reads everything, and dies before it has acknowledged any of it. */
export async function readAndDie(cluster: Cluster, key: string): Promise<void> {
  while (await cluster.ownerOf(key).call('XREADGROUP', 'GROUP', GROUP, 'dead', 'COUNT', 5000, 'STREAMS', key, '>'));
}

export async function leakConsumers(cluster: Cluster, key: string, count: number): Promise<void> {
  const server = cluster.ownerOf(key);
  await server.call('XGROUP', 'SETID', key, GROUP, '$');
  await Promise.all(
    Array.from({ length: count }, (_, n) => server.call('XGROUP', 'CREATECONSUMER', key, GROUP, `pod-${n}`)),
  );
}

/** Claims, handles and acknowledges the pending entries, and only then trims. None may be lost. */
export async function takeOver(cluster: Cluster, key: string, entries: number): Promise<void> {
  const [server, handled] = [cluster.ownerOf(key), new Set<string>()];
  let last = '0';
  for (;;) {
    const [, claimed] = (await server.call('XAUTOCLAIM', key, GROUP, 'new', 0, 0, 'COUNT', 5000)) as Claimed;
    if (claimed.length === 0) break;
    for (const [id] of claimed) handled.add((last = id));
    await server.call('XACK', key, GROUP, ...claimed.map(([id]) => id));
  }
  await server.call('XTRIM', key, 'MINID', last);
  assert.equal(handled.size, entries);
}
