// Kills, freezes, restarts, fails over and reshards a balanced cluster under traffic, while ten scrapers run.
// `npm run soak -- 5` runs for 5 minutes in place of 20.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster as ClusterClient } from 'ioredis';
import { median } from '../src/model/compare.js';
import { messageOf } from '../src/model/errors.js';
import { Exporter, runCli, Scrape } from './lab/exporter.js';
import { query, startPrometheus } from './lab/monitoring.js';
import { fillEvenly, value } from './lab/plant.js';
import { until } from './lab/process.js';
import { Cluster, type Server } from './lab/redis.js';
import { SCENARIO_FLOORS } from './lab/scenarios.js';

const MINUTES = Number(process.argv[2] ?? 20);
const [KEYS, SCRAPERS, SCRAPE_TIMEOUT_SECONDS, PASSWORD] = [150_000, 10, 2, 'soak-password'];
const endsAt = Date.now() + MINUTES * 60_000;
const isRunning = (): boolean => Date.now() < endsAt;

const cluster = await Cluster.start({
  replicasOf: [0, 1, 2],
  // With the longer node timeout, a freeze sets off no failover that this script would not know of.
  quiet: true,
  config: { requirepass: PASSWORD, masterauth: PASSWORD },
  client: { password: PASSWORD },
});
await fillEvenly(cluster, KEYS, 500);
const exporter = await Exporter.start(
  ['--redis.addr', cluster.url, '--log.level', 'debug', '--rate.window', '15s', ...SCENARIO_FLOORS],
  { REDIS_PASSWORD: PASSWORD },
);
const { stdout: rules } = await runCli(['rules', '--sustain', '1m', ...SCENARIO_FLOORS]);
const prometheus = await startPrometheus({ targets: [exporter.address], rules });

async function traffic(): Promise<void> {
  const seeds = cluster.servers.map(({ port }) => ({ host: '127.0.0.1', port }));
  const client = new ClusterClient(seeds, { redisOptions: { password: PASSWORD, commandTimeout: 500 } }).on(
    'error',
    () => {},
  );
  for (let n = 0; isRunning(); await sleep(20)) {
    for (let batch = 0; batch < 30; batch++, n++) {
      const key = `user:${(n * 7919) % KEYS}`;
      (n % 5 === 0 ? client.set(key, value(500)) : client.get(key)).catch(() => {});
    }
  }
  client.disconnect();
}

const scrapes = { all: 0, failed: 0, slowestMs: 0 };
const samples: { rss: number; sockets: number; series: number }[] = [];

async function scraper(index: number): Promise<void> {
  for (await sleep(index * 100); isRunning(); await sleep(1000)) {
    const startedAt = Date.now();
    scrapes.all++;
    try {
      const headers = { 'X-Prometheus-Scrape-Timeout-Seconds': `${SCRAPE_TIMEOUT_SECONDS}` };
      const response = await fetch(`${exporter.url}/metrics`, {
        headers,
        signal: AbortSignal.timeout(SCRAPE_TIMEOUT_SECONDS * 1000),
      });
      const scrape = new Scrape(await response.text());
      if (scrape.value('cluster_up') !== 1) scrapes.failed++;
      const sockets = readdirSync(`/proc/${exporter.child.process.pid}/fd`).length;
      samples.push({ rss: exporter.child.memoryMiB('VmRSS'), sockets, series: scrape.series.length });
    } catch {
      scrapes.failed++;
    }
    scrapes.slowestMs = Math.max(scrapes.slowestMs, Date.now() - startedAt);
  }
}

const replica = (shard: number): Server => cluster.replicas[shard] as Server;

async function bringBack(shard: number): Promise<void> {
  await sleep(4000);
  await replica(shard).launch();
  await until('the replica to sync', async () =>
    /link_status:up/.test(await replica(shard).client.info('replication')),
  );
}

const FAULTS: Record<string, (shard: number) => Promise<unknown>> = {
  async freezes(shard) {
    cluster.primary(shard).child.signal('SIGSTOP');
    await sleep(3000);
    cluster.primary(shard).child.signal('SIGCONT');
  },
  failovers: (shard) => cluster.failOver(shard, shard),
  'replica restarts': (shard) =>
    replica(shard)
      .kill()
      .then(() => bringBack(shard)),
  async 'killed primaries'(shard) {
    await cluster.primary(shard).kill();
    await cluster.failOver(shard, shard, 'TAKEOVER');
    await bringBack(shard);
  },
  'stats resets': (shard) => cluster.primary(shard).call('CONFIG', 'RESETSTAT'),
};

const done = new Map<string, number>();

async function faults(): Promise<void> {
  const kinds = Object.entries(FAULTS);
  const count = (kind: string): unknown => done.set(kind, (done.get(kind) ?? 0) + 1);
  for (let turn = 0; isRunning(); turn++, await sleep(10_000)) {
    const [kind, fault] = kinds[turn % kinds.length] as (typeof kinds)[number];
    await fault(turn % 3).then(
      () => count(kind),
      (error: unknown) => count(`faults that went wrong (${kind}: ${messageOf(error)})`),
    );
    // Only seldom, since alerts are held back for five minutes after it.
    if (turn % 45 !== 20) continue;
    const slots = Array.from({ length: 300 }, (_, slot) => slot);
    for (const shard of [1, 0]) await cluster.moveSlots(slots, cluster.primary(shard)).then(() => count('reshardings'));
    // Replicas must learn of the moves before one takes over.
    await sleep(10_000);
  }
}

await Promise.all([traffic(), faults(), ...Array.from({ length: SCRAPERS }, (_, index) => scraper(index))]);

const fired = await query(
  prometheus,
  `count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[${MINUTES + 1}m]))`,
);
const quarter = (index: number, field: keyof (typeof samples)[number]): number =>
  Math.round(
    median(
      samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4).map((sample) => sample[field]),
    ),
  );
const fields = ['rss', 'sockets', 'series'] as const;
const leaked = exporter.child.stderr.includes(PASSWORD);
console.log(`Faults in ${MINUTES} minutes: ${[...done].map(([kind, times]) => `${times} ${kind}`).join(', ')}`);
console.log(`Scrapes: ${scrapes.all}, failed or late: ${scrapes.failed}, slowest: ${scrapes.slowestMs} ms`);
console.log(
  `Alerts that fired: ${fired.map(({ metric }) => metric['alertname']).join(', ') || 'none'}. Password in the log: ${leaked}`,
);
for (const field of fields)
  console.log(`Median ${field} in each quarter: ${[0, 1, 2, 3].map((index) => quarter(index, field)).join(', ')}`);
const grew = fields.some((field) => quarter(3, field) > 1.1 * quarter(1, field));
process.exit(Number(scrapes.failed > 0 || fired.length > 0 || leaked || grew));
