// What it costs to be scraped, beside redis_exporter, and to keep watch.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { ALL_RESOURCES } from '../../src/model/resources.js';
import { Exporter, Scrape } from '../lab/exporter.js';
import { fill, fillEvenly, namesOnFirstShard } from '../lab/plant.js';
import { Child, freePort, scratchFolder, until } from '../lab/process.js';
import { program } from '../lab/programs.js';
import { Cluster } from '../lab/redis.js';
import { download, meter, quantile, timesOf } from './measure.js';
import { besidePeer, type Row, underLimit } from './row.js';

const [WARM_UPS, SCRAPES] = [200, 100];

async function clusterOf(shards: number, keysEach: number): Promise<Cluster> {
  const cluster = await Cluster.start({ shards, quiet: true });
  await fillEvenly(cluster, shards * keysEach, 100);
  return cluster;
}

async function warmExporter(args: string[], shards: number): Promise<Exporter> {
  const exporter = await Exporter.start(args);
  await exporter.scrapeUntil(
    'every series',
    (scrape) =>
      scrape.all('ratio').length === ALL_RESOURCES.length * shards &&
      scrape.all('node_sample_age_seconds').length >= shards,
  );
  return exporter;
}

type Figures = Record<'wall' | 'cpu' | 'redis' | 'series' | 'rss', number>;

async function figuresOf(clusters: Cluster[], child: Child, urls: string[]): Promise<Figures> {
  let pages: string[] = [];
  const scrape = async (): Promise<void> => {
    pages = [];
    for (const url of urls) pages.push(await download(url));
  };
  await timesOf(WARM_UPS, scrape);
  const costOf = await meter(clusters.flatMap(({ servers }) => servers));
  const before = child.cpuSeconds();
  const { seconds, cpuSeconds } = await costOf(() => timesOf(SCRAPES, scrape));
  const each = 1000 / SCRAPES;
  const { series } = new Scrape(pages.join('\n'));
  return {
    wall: seconds * each,
    cpu: (child.cpuSeconds() - before) * each,
    redis: cpuSeconds * each,
    series: series.length,
    rss: child.memoryMiB(),
  };
}

async function besideRedisExporter(
  nodes: number,
  goals: Omit<Figures, 'rss'>,
): Promise<{ rows: Row[]; ours: Figures }> {
  const cluster = await clusterOf(nodes, 10_000);
  const address = `127.0.0.1:${await freePort()}`;
  const peer = new Child(program('redis_exporter'), ['-redis.addr=', `-web.listen-address=${address}`]);
  await until('redis_exporter', () => download(`http://${address}/health`));
  const theirs = await figuresOf(
    [cluster],
    peer,
    cluster.servers.map((server) => `http://${address}/scrape?target=${server.address}`),
  );
  await peer.kill();
  const exporter = await warmExporter(['--redis.addr', cluster.url], nodes);
  const ours = await figuresOf([cluster], exporter.child, [`${exporter.url}/metrics`]);
  await Promise.all([exporter.stop(), cluster.stop()]);
  const work = `Scrape, ${nodes} nodes`;
  const rows = [
    besidePeer(`${work}: wall time`, ours.wall, theirs.wall, 'ms', goals.wall),
    besidePeer(`${work}: exporter CPU`, ours.cpu, theirs.cpu, 'ms', goals.cpu),
    besidePeer(`${work}: Redis CPU`, ours.redis, theirs.redis, 'ms', goals.redis),
    besidePeer(`${work}: series`, ours.series, theirs.series, '', goals.series),
    { ...underLimit(`${work}: peak RSS`, ours.rss, 'MiB', 100), peer: theirs.rss },
  ];
  return { rows, ours };
}

async function tenClusters(atThirty: Figures): Promise<Row[]> {
  const clusters: Cluster[] = [];
  for (let n = 0; n < 10; n++) clusters.push(await clusterOf(30, 1000));
  const config = join(scratchFolder(), 'clusters.yml');
  writeFileSync(
    config,
    stringify({ clusters: clusters.map(({ url }, n) => ({ name: `cluster-${n}`, seeds: [url] })) }),
  );
  const exporter = await warmExporter(['--config.file', config], 300);
  const { cpu, rss } = await figuresOf(clusters, exporter.child, [`${exporter.url}/metrics`]);
  const work = 'Scrape, 300 nodes in ten clusters';
  return [
    underLimit(`${work}: exporter CPU`, cpu, 'ms', 150),
    besidePeer(`${work}: CPU for each node, beside our own at 30`, cpu / 300, atThirty.cpu / 30, 'ms', 1),
    underLimit(`${work}: peak RSS`, rss, 'MiB', 200),
  ];
}

export async function benchScrapes(): Promise<Row[]> {
  const small = await besideRedisExporter(3, { wall: 2, cpu: 2, redis: 2, series: 2 });
  const large = await besideRedisExporter(30, { wall: 10, cpu: 10, redis: 5, series: 6 });
  return [...small.rows, ...large.rows, ...(await tenClusters(large.ours))];
}

export async function benchWatching(): Promise<Row[]> {
  const cluster = await clusterOf(30, 10_000);
  // Thirty nodes gossip too much, and too unevenly, for our share of their CPU to show.
  const small = await clusterOf(3, 100_000);
  const costOf = await meter(small.servers, 15_000);
  const ofSmall = await warmExporter(['--redis.addr', small.url], 3);
  const exporter = await warmExporter(['--redis.addr', cluster.url], 30);
  const scrape = (): Promise<string> => download(`${exporter.url}/metrics`);
  const everyFifteenSeconds = (times: number): Promise<unknown> =>
    timesOf(times, () => Promise.all([sleep(15_000), scrape(), ofSmall.scrape()]));
  await everyFifteenSeconds(2);
  const before = exporter.child.cpuSeconds();
  const { seconds, cpuSeconds } = await costOf(() => everyFifteenSeconds(4));
  const ownShare = (exporter.child.cpuSeconds() - before) / seconds;

  const spaced = async (): Promise<number> => {
    const times: number[] = [];
    for (let n = 0; n < 100; n++) times.push(...(await sleep(50).then(() => timesOf(1, scrape))));
    return quantile(times, 0.95);
  };
  const idle = await spaced();
  // More of the keys that every shard has make no culprit, and so keep a search busy.
  const names = namesOnFirstShard(cluster, 'user:', 1_000_000);
  await fill(cluster, names.length, (n) => ['SET', names[n] ?? '', 'v']);
  await exporter.scrapeUntil('a search', (now) => now.value('search_progress_ratio', { state: 'searching' }));
  const searching = await spaced();
  return [
    underLimit(
      'Watching 3 balanced nodes at 15 s scrapes: each node’s core',
      (100 * cpuSeconds) / seconds / 3,
      '%',
      0.3,
    ),
    underLimit('Watching 30 balanced nodes at 15 s scrapes: our core', 100 * ownShare, '%', 1),
    underLimit('A scrape of 30 nodes during a search: slower at the 95th percentile by', searching - idle, 'ms', 20),
    underLimit('Peak RSS at 30 nodes during a search', exporter.child.memoryMiB(), 'MiB', 100),
  ];
}
