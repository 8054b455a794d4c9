// What an exporter reports for a made-up cluster, since no test can take real servers through hours of history.
import { compareToPeers } from '../../src/model/compare.js';

export const GiB = 2 ** 30;
export const SHARDS = ['5460', '10922', '16383'];

export type Sample = [name: string, labels: Record<string, string>, value: number];

export interface Shard {
  shard?: string;
  node?: string;
  down?: boolean;
  filling?: boolean;
  memory?: number;
  cpu?: number;
  bandwidth?: number;
  connections?: number;
  keys?: number;
  evictions?: number;
  /** Other metrics of the shard and of its primary, by the end of their names. */
  gauges?: Record<string, number>;
  totals?: Record<string, number>;
}

const METRICS = {
  memory: ['shard_memory_bytes', 'memory_excess_bytes'],
  cpu: ['shard_cpu_cores', 'cpu_excess_cores'],
  bandwidth: ['shard_bandwidth_bytes_per_second', 'bandwidth_excess_bytes_per_second'],
  connections: ['shard_connections', 'connections_excess'],
  keys: [],
  evictions: [],
};

export function node(address: string, shard: string, role: string, up: boolean): Sample[] {
  return [
    ['redis_skew_node_up', { redis_node: address }, Number(up)],
    ['redis_skew_node_info', { redis_node: address, shard, role }, 1],
  ];
}

/** A cluster whose first shard is `first`, and whose other two are `peers`, or are listed. */
export function cluster(first: Shard, peers: Shard | Shard[]): Sample[] {
  const shards = [first, ...(Array.isArray(peers) ? peers : [peers, peers])].map((shard, index) => ({
    shard: SHARDS[index] ?? `${index}`,
    node: `127.0.0.1:${7000 + index}`,
    memory: GiB,
    ...shard,
  }));
  const samples: Sample[] = [['redis_skew_cluster_up', {}, 1]];
  const add = (name, shard, value, more = {}) =>
    samples.push([`redis_skew_${name}`, { shard: shard.shard, redis_node: shard.node, ...more }, value]);
  const answering = shards.filter(({ down }) => !down);
  for (const shard of shards) samples.push(...node(shard.node, shard.shard, 'primary', !shard.down));
  for (const shard of answering) {
    for (const [name, value] of Object.entries(shard.gauges ?? {})) add(`shard_${name}_ratio`, shard, value);
    for (const [name, value] of Object.entries(shard.totals ?? {})) {
      samples.push([`redis_skew_node_${name}_total`, { redis_node: shard.node }, value]);
    }
  }
  for (const shard of answering) if (shard.filling) add('shard_refilling', shard, 1);
  const settled = answering.filter(({ filling }) => !filling);
  for (const [resource, [valueName, excessName]] of Object.entries(METRICS)) {
    const values = settled.map((shard) => shard[resource]);
    if (values.includes(undefined)) continue;
    compareToPeers(values, resource === 'cpu' ? 0.001 : 1).forEach(({ ratio, excess }, index) => {
      add('ratio', settled[index], ratio, { resource });
      if (!valueName) return;
      add(valueName, settled[index], values[index]);
      add(excessName, settled[index], excess);
    });
  }
  return samples;
}

export const memorySkew = (ratio: number, first: Shard = {}): Sample[] =>
  cluster({ memory: ratio * GiB, ...first }, {});

export const labelled = (extra: Record<string, string>, samples: Sample[]): Sample[] =>
  samples.map(([name, labels, value]) => [name, { ...extra, ...labels }, value]);

export const from = (instance: string, samples: Sample[]): Sample[] => labelled({ instance }, samples);

export const selector = (name: string, labels: Record<string, string>): string =>
  `${name}{${Object.entries(labels)
    .map(([label, value]) => `${label}=${JSON.stringify(value)}`)
    .join(',')}}`;
