// What the shards really use, from INFO alone.
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../../src/model/compare.js';
import { byResource, type SkewResource } from '../../../src/model/resources.js';
import type { Cluster, Server } from '../redis.js';

const WINDOW_MS = 2000;

export type Excess = Record<SkewResource, number>;

async function figuresOf(server: Server): Promise<Excess> {
  const text = await server.client.info('default');
  const field = (name: string): number => Number(new RegExp(`^${name}:(.*)$`, 'm').exec(text)?.[1] ?? 0);
  // Redis 6.2 does not count replication apart. There the stream is as long as the offset has grown.
  const replicated = text.includes('total_net_repl')
    ? field('total_net_repl_input_bytes') + field('total_net_repl_output_bytes')
    : field('master_repl_offset') * (text.includes('role:slave') ? 1 : field('connected_slaves'));
  return {
    memory: field('used_memory') - field('mem_replication_backlog') - field('mem_clients_slaves'),
    cpu: field('used_cpu_sys') + field('used_cpu_user'),
    bandwidth: field('total_net_input_bytes') + field('total_net_output_bytes') - replicated,
    connections: field('connected_clients'),
  };
}

/** How far one shard is above the median of the others. For load, a shard's busiest node stands for it. */
export async function excessOf(cluster: Cluster, shard: number): Promise<Excess> {
  const read = (): Promise<Excess[]> => Promise.all(cluster.servers.map(figuresOf));
  const [before, startedAt] = [await read(), performance.now()];
  await sleep(WINDOW_MS);
  const [after, seconds] = [await read(), (performance.now() - startedAt) / 1000];
  const shards = cluster.primaries.length;
  return byResource((resource) => {
    const rate = (node: number): number => ((after[node]?.[resource] ?? 0) - (before[node]?.[resource] ?? 0)) / seconds;
    const valueOf = (node: number): number =>
      resource === 'connections' ? (after[node]?.connections ?? 0) : rate(node);
    const values = cluster.primaries.map((_, index) =>
      resource === 'memory' ? (after[index]?.memory ?? 0) : Math.max(valueOf(index), valueOf(shards + index)),
    );
    return (values[shard] ?? 0) - median(values.filter((_, index) => index !== shard));
  });
}
