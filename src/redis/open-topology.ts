import type { ClusterConfig } from '../config/cluster.js';
import { type Endpoint, MAX_NODES } from '../model/address.js';
import type { Clock } from '../model/clock.js';
import { UserError } from '../model/errors.js';
import { ClusterTopology } from './cluster-topology.js';
import type { Connection } from './connection.js';
import { parseInfo } from './info.js';
import { ListTopology } from './list-topology.js';
import { askAny, type Member, textReply, type Topology } from './topology.js';

/** A proxy's INFO gathers from all its shards, so it is asked only now and then. */
const PROXY_REFRESH_MS = 60_000;

/** The shards behind a Tair proxy, or nothing for a node of a Redis Cluster. */
async function proxyShards(connection: Connection): Promise<Member[] | undefined> {
  const [reply] = await connection.send([['INFO']]);
  const { nodeCount = 1, clusterEnabled } = parseInfo(textReply('INFO', reply));
  if (nodeCount > MAX_NODES) throw new UserError(`it counts more than the limit of ${MAX_NODES} nodes`);
  if (nodeCount > 1) {
    const shared = { role: 'primary', endpoint: connection.endpoint } as const;
    return Array.from({ length: nodeCount }, (_, n) => ({
      ...shared,
      address: `db-${n}`,
      shard: `${n}`,
      proxyIndex: n,
    }));
  }
  if (clusterEnabled) return undefined;
  throw new UserError(
    'it is not in cluster mode. Give a node of a Redis Cluster, or list plain servers under shards: in a config file',
  );
}

function proxyTopology(seeds: Endpoint[], timeoutMs: number, clock: Clock, first: Member[]): Topology {
  let [members, askedAt, isFirst] = [first, clock.now(), true];
  return {
    async members(answering) {
      if (!isFirst && (answering.length === 0 || clock.now() - askedAt > PROXY_REFRESH_MS)) {
        const current = answering[0] && (await proxyShards(answering[0]).catch(() => undefined));
        members = current ?? (await askAny(seeds, timeoutMs, proxyShards)) ?? members;
        askedAt = clock.now();
      }
      isFirst = false;
      return members;
    },
  };
}

/** Finds out what the configured servers are: a Redis Cluster, a Tair proxy or a plain list. */
export async function openTopology(config: ClusterConfig, timeoutMs: number, clock: Clock): Promise<Topology> {
  if (config.kind === 'shards') return new ListTopology(config.servers);
  const shards = await askAny(config.servers, timeoutMs, proxyShards);
  return shards ? proxyTopology(config.servers, timeoutMs, clock, shards) : new ClusterTopology(config, timeoutMs);
}
