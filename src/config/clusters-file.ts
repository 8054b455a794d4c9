import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { type Access, type Address, formatAddress, parseAddress } from '../model/address.js';
import { UserError } from '../model/errors.js';
import { parseServerUrl } from './address.js';
import { type ClusterConfig, endpointsOf } from './cluster.js';
import { filledText, located, mapping, readYamlFile } from './yaml-file.js';

const MAX_CLUSTERS = 500;

function parseAddressMap(written: Record<string, Address>): Record<string, Address> {
  return Object.fromEntries(Object.entries(written).map(([from, to]) => [formatAddress(parseAddress(from)), to]));
}

function withoutRepeats<T>(items: T[], nameOf: (item: T) => string, what: string): T[] {
  const names = items.map(nameOf);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw new UserError(`The ${what} ${repeated} is listed twice. Each must be unique.`);
  return items;
}

/** `defaults` come from flags and the environment, and serve the clusters that have no password or TLS of their own. */
export function readClustersFile(path: string, defaults: Access = {}): ClusterConfig[] {
  const file = filledText.transform((name) => resolve(dirname(path), name)).optional();
  const urls = z.array(filledText.transform(located(parseServerUrl))).min(1, 'The list is empty. Add an address.');
  const written = mapping({
    name: filledText,
    seeds: urls.optional(),
    shards: urls.optional(),
    username: filledText.optional(),
    password_file: file,
    tls: mapping({ ca_file: file, cert_file: file, key_file: file, server_name: filledText.optional() }).optional(),
    address_map: z
      .record(z.string(), filledText.transform(located(parseAddress)))
      .transform(located(parseAddressMap))
      .optional(),
  });

  const toCluster = (entry: z.output<typeof written>): ClusterConfig => {
    const { name, seeds, shards, username, password_file: passwordFile, tls, address_map: addressMap = {} } = entry;
    const servers = seeds ?? shards;
    if (!servers || (seeds && shards)) {
      throw new UserError('Give either seeds (a Redis Cluster or a Tair proxy) or shards (plain servers).');
    }
    if (shards && entry.address_map) throw new UserError('Shards are dialled as listed. Remove address_map.');
    if (shards) withoutRepeats(shards, formatAddress, 'shard');
    const ownTls = tls && {
      caFile: tls.ca_file,
      certFile: tls.cert_file,
      keyFile: tls.key_file,
      serverName: tls.server_name,
    };
    const login = passwordFile ? { username, passwordFile } : { ...defaults, username: username ?? defaults.username };
    const access = { ...login, tls: ownTls ?? (servers.some((url) => url.tls) ? defaults.tls : undefined) };
    const kind = seeds ? 'seeds' : 'shards';
    return { name, kind, servers: endpointsOf(servers, access, kind), addressMap };
  };

  const clusters = z
    .array(z.unknown())
    .min(1, 'The list is empty. Add a cluster.')
    .max(MAX_CLUSTERS, `One exporter watches at most ${MAX_CLUSTERS} clusters. Split the file over several.`)
    .pipe(z.array(written.transform(located(toCluster))))
    .transform(located((all: ClusterConfig[]) => withoutRepeats(all, ({ name }) => name, 'cluster name')));
  return readYamlFile(path, mapping({ clusters })).clusters;
}
