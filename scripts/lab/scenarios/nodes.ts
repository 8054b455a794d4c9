// Skew that lies in the node itself.
import { slotOf } from '../../../src/model/keys/slot.js';
import { repeat } from '../apps/app.js';
import { Pipe } from '../pipe.js';
import { type Command, fill, fillEvenly, value } from '../plant.js';
import { until } from '../process.js';
import type { Cluster, Server } from '../redis.js';
import { cpu, memory, plantTag, type Scenario, SHARDS, withKeys } from './parts.js';

async function send(
  server: Server,
  count: number,
  commandOf: (n: number) => Command,
  ...first: Command[]
): Promise<Pipe> {
  const pipe = new Pipe(server, ...first);
  for (let n = 0; n < count; n++) if (pipe.add(commandOf(n)) > 100_000) await pipe.flush();
  await pipe.flush();
  return pipe;
}

/** The node gives the slot up before it hears of a new owner, and so does not delete its keys. */
export async function strandKeys(cluster: Cluster): Promise<number> {
  const slot = slotOf(await plantTag(cluster, 0, 10_000, 1000));
  const [source, target] = [cluster.primary(0), cluster.primary(1)];
  const keys = Number(await source.call('CLUSTER', 'COUNTKEYSINSLOT', slot));
  await source.call('CLUSTER', 'DELSLOTS', slot);
  await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
  for (const node of [target, source, cluster.primary(2)])
    await node.call('CLUSTER', 'SETSLOT', slot, 'NODE', await target.id());
  return keys;
}

/** Newer servers keep only 500 scripts that came by EVAL. */
export async function loadScripts(server: Server, count: number, bytesEach: number): Promise<void> {
  await (await send(server, count, (n) => ['SCRIPT', 'LOAD', `return ${n} -- ${value(bytesEach)}`])).close();
}

/** These leave a node changed, so each has a cluster of its own. */
export const NODE_SCENARIOS = {
  'a-script-for-each-call': withKeys(async (cluster) => {
    await loadScripts(cluster.primary(0), 4000, 2000);
    return { expected: [memory('server_overhead', 'scripts', 'check_node')] };
  }, {}),
  'tracked-keys': withKeys(async (cluster) => {
    const tag = cluster.keyOn(0, '{', '}');
    const read = (n: number): Command => ['GET', `${tag}:user:${n * 7919}`];
    const pipe = await send(cluster.primary(0), 80_000, read, ['HELLO', 3], ['CLIENT', 'TRACKING', 'ON']);
    return { expected: [memory('server_overhead', 'tracking', 'check_node')], traffic: { stop: () => pipe.close() } };
  }, {}),
  'slow-peer': {
    notOn: 'redis-6.2',
    ...withKeys(
      async (cluster) => {
        for (const node of cluster.servers) await node.call('CONFIG', 'SET', 'cluster-node-timeout', 600_000);
        (cluster.replicas[0] as Server).child.signal('SIGSTOP');
        await (await send(cluster.primary(0), 2000, () => ['PUBLISH', 'events', value(10_000)])).close();
        const hasLeft = async (node: Server): Promise<boolean> => (await node.info('mem_cluster_links')) < 1e6;
        await until('the other links to drain', () => hasLeft(cluster.primary(1)));
        return { expected: [memory('server_overhead', 'cluster_links', 'check_node')] };
      },
      { replicasOf: [1] },
    ),
  },
  'orphaned-keys': withKeys(async (cluster) => {
    const figure = await strandKeys(cluster);
    return { expected: [memory('server_overhead', 'orphaned_keys', 'check_node')], figure };
  }, {}),
  'older-version': {
    cluster: { builds: ['redis-7.0', 'redis-8.8', 'redis-8.8'] },
    async plant(cluster) {
      await fillEvenly(cluster, 150_000, 10);
      await fill(cluster, 150_000, (n) => ['SET', `session:${n}`, value(10)]);
      return { expected: [memory('node_differs', 'version', 'check_node')] };
    },
  },
  'more-replicas': withKeys(
    async (cluster) => {
      const [keys, text] = [SHARDS.map((shard) => cluster.keyOn(shard, 'user:')), value(1000)];
      const write = (): Promise<unknown> => Promise.all(keys.map((key) => cluster.ownerOf(key).call('SET', key, text)));
      return { expected: [cpu('node_differs', 'replicas', 'check_node')], traffic: repeat(1, write) };
    },
    { replicasOf: [0, 0, 0, 0, 1, 2] },
  ),
} satisfies Record<string, Scenario>;
