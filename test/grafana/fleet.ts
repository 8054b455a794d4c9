// Five real clusters, each with another fault, watched by two exporters and one Prometheus.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { holdOpen } from '../../scripts/lab/connections.js';
import { Exporter, PATIENT, runCli } from '../../scripts/lab/exporter.js';
import { startPrometheus } from '../../scripts/lab/monitoring.js';
import { drive, driveEvenly, driveInStep, fill, fillEvenly, MiB, plantKey, value } from '../../scripts/lab/plant.js';
import { scratchFolder } from '../../scripts/lab/process.js';
import { Cluster, Server } from '../../scripts/lab/redis.js';

const TRAFFIC_SECONDS = 180;
const FLOORS = ['--floor.memory=2MiB', '--floor.cpu=0.02', '--floor.connections=15'];

/** On shard 5460: a big list, a heavy tag, a hash that is read whole, more requests and more connections. */
async function startOrders() {
  const cluster = await Cluster.start({ quiet: true, replicasOf: [0], config: { maxmemory: '100mb' } });
  const [tag, cart] = [cluster.keyOn(0, '{item', '}'), cluster.keyOn(0, 'cart:')];
  await fillEvenly(cluster, 6000, 1000);
  await plantKey(cluster, 'mylist', 'list', 8 * MiB);
  await fill(cluster, 2000, (n) => ['SET', `${tag}:${n}`, value(2000)]);
  await plantKey(cluster, cart, 'hash', 30_000, 10);
  driveEvenly(cluster, 6000, 100, TRAFFIC_SECONDS);
  // The replies to a burst would be a third cause of memory skew.
  driveInStep([{ server: cluster.primary(0), perSecond: 200, commandOf: () => ['HGETALL', cart] }], TRAFFIC_SECONDS);
  drive(cluster.primary(0), 600, (n) => ['EXISTS', cluster.keyOn(0, `visit:${n}:`)], TRAFFIC_SECONDS);
  await holdOpen(cluster.primary(0), 25, 'reports');
  return { cluster, tag, cart };
}

/** Every shard is full, and 5460 takes four times the writes. */
async function startCache() {
  const cluster = await Cluster.start({ quiet: true, config: { maxmemory: '8mb', 'maxmemory-policy': 'allkeys-lru' } });
  await fillEvenly(cluster, 24_000, 1000);
  const writes = cluster.primaries.map((server, shard) => ({
    server,
    perSecond: shard === 0 ? 400 : 100,
    commandOf: (n) => ['SET', cluster.keyOn(shard, `page:${n}:`), value(1000)],
  }));
  driveInStep(writes, TRAFFIC_SECONDS);
  return cluster;
}

const startPair = (config = {}) => Promise.all([Server.start({ config }), Server.start({ config })]);

/** Shard 0 is at its limit and refuses writes. */
async function startQueue() {
  const servers = await startPair({ maxmemory: '8mb' });
  await plantKey({ owners: [servers[0]] }, 'jobs', 'list', 8 * MiB);
  drive(servers[0], 50, () => ['RPUSH', 'jobs', value(5000)], TRAFFIC_SECONDS);
  return servers;
}

export async function startFleet() {
  const [orders, cache, queue, calm, locked, rules] = await Promise.all([
    startOrders(),
    startCache(),
    startQueue(),
    startPair(),
    // Refuses the exporters, which have no password.
    Server.start({ config: { requirepass: 'unknown' } }),
    runCli(['rules', '--sustain=10s', ...FLOORS]),
  ]);
  const urls = (servers) => servers.map(({ address }) => `redis://${address}`);
  const clusters = [
    { name: 'orders', seeds: [orders.cluster.url] },
    { name: 'cache', seeds: [cache.url] },
    { name: 'queue', shards: urls(queue) },
    { name: 'calm', shards: urls(calm) },
    { name: 'locked', seeds: urls([locked]) },
  ];
  const file = join(scratchFolder(), 'clusters.yml');
  writeFileSync(file, stringify({ clusters }));
  const flags = [`--config.file=${file}`, '--rate.window=4s', ...PATIENT, ...FLOORS];
  const sampling = [...flags, '--traffic-sampling', 'on'];
  const targets = (await Promise.all([Exporter.start(sampling), Exporter.start(sampling)])).map(
    ({ address }) => address,
  );
  return { ...orders, targets, prometheus: await startPrometheus({ targets, rules: rules.stdout }) };
}
