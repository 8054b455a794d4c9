import { parseServerUrls } from '../config/address.js';
import { type ClusterConfig, endpointsOf } from '../config/cluster.js';
import { type Access, type Address, formatAddress } from '../model/address.js';
import { UserError } from '../model/errors.js';
import type { ConnectionFlags } from './shared-flags.js';

function accessFrom(flags: ConnectionFlags): Access {
  const tls = {
    caFile: flags['redis.tls.caFile'],
    certFile: flags['redis.tls.certFile'],
    keyFile: flags['redis.tls.keyFile'],
    serverName: flags['redis.tls.serverName'],
  };
  return {
    username: flags['redis.user'] || undefined,
    password: process.env['REDIS_PASSWORD'] || undefined,
    passwordFile: flags['redis.passwordFile'],
    tls: Object.values(tls).some(Boolean) ? tls : undefined,
  };
}

export function clusterAt(seeds: string, flags: ConnectionFlags, name?: string): ClusterConfig {
  const servers = endpointsOf(parseServerUrls(seeds), accessFrom(flags), 'seeds');
  return { name: name || formatAddress(servers[0] as Address), kind: 'seeds', servers, addressMap: {} };
}

export async function clustersIn(file: string, flags: ConnectionFlags): Promise<ClusterConfig[]> {
  // The schema library takes several MiB, which an exporter without a file can spare.
  const { readClustersFile } = await import('../config/clusters-file.js');
  return readClustersFile(file, accessFrom(flags));
}

/** The cluster that a command's argument means: a URL, or with `--config.file` a name. */
export async function targetCluster(target: string, flags: ConnectionFlags): Promise<ClusterConfig> {
  const file = flags['config.file'];
  if (file === undefined) return clusterAt(target, flags);
  const clusters = await clustersIn(file, flags);
  const cluster = clusters.find(({ name }) => name === target);
  if (cluster) return cluster;
  throw new UserError(
    `${file} has no cluster of that name. Use one of: ${clusters.map(({ name }) => name).join(', ')}.`,
  );
}
