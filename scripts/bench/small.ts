// The quick things: plan's arithmetic, the report page and --help.
import { setTimeout as sleep } from 'node:timers/promises';
import { makePlan } from '../../src/analysis/plan/plan.js';
import { clusterAt } from '../../src/app/from-flags.js';
import { terminalLog } from '../../src/app/log.js';
import { median, sumOf } from '../../src/model/compare.js';
import { SLOT_COUNT } from '../../src/model/keys/slot.js';
import { DEFAULT_LIMITS } from '../../src/model/limits.js';
import { Watcher } from '../../src/monitor/watcher.js';
import { expose } from '../../src/output/metrics/expose.js';
import { renderPlanText } from '../../src/output/plan.js';
import { Exporter, runCli } from '../lab/exporter.js';
import { fillEvenly } from '../lab/plant.js';
import { Cluster } from '../lab/redis.js';
import { exposeWithGauges } from './gauges.js';
import { download, mean, millisecondsOf, timesOf } from './measure.js';
import { besidePeer, type Row, underLimit } from './row.js';

const SHARDS = 100;
const FLAGS = { 'redis.timeout': 1000, 'scan.budget': 0.02, 'log.level': 'error' };
const SETTINGS = {
  limits: DEFAULT_LIMITS,
  rateWindowMs: 60_000,
  timeoutMs: 1000,
  budget: 0.02,
  trafficSampling: false,
};

export async function benchSmall(): Promise<Row[]> {
  // Every third shard holds three times as much, so thousands of slots must move.
  const shards = Array.from({ length: SHARDS }, (_, n) => {
    const owned = Array.from({ length: SLOT_COUNT }, (__, slot) => slot).filter((slot) => slot % SHARDS === n);
    const slots = owned.map((slot) => ({
      slot,
      bytes: (n % 3 === 0 ? 3e6 : 1e6) + ((slot * 7919) % 500_000),
      largestKey: 1000,
    }));
    return {
      node: `127.0.0.1:${7000 + n}`,
      id: `${n}`,
      shard: `${n}`,
      memory: sumOf(slots, ({ bytes }) => bytes),
      replicationMemory: 0,
      maxMemory: 0,
      slots,
    };
  });
  const planning = await millisecondsOf(() =>
    renderPlanText(makePlan({ shards, holdings: [], openSlots: [] }, { threshold: 1.2, shards: 120 }), {}),
  );
  const help = median(await timesOf(9, () => runCli(['--help'])));

  const cluster = await Cluster.start({ shards: 30, quiet: true });
  await fillEvenly(cluster, 300_000, 100);
  const exporter = await Exporter.start(['--redis.addr', cluster.url]);
  await exporter.scrapeUntil('rates', (scrape) => scrape.all('ratio').length === 6 * 30);
  const page = median(await timesOf(9, () => download(exporter.url)));
  const watcher = new Watcher(clusterAt(cluster.url, FLAGS), SETTINGS, terminalLog('error'));
  await watcher.read().then(() => watcher.sample());
  const report = await sleep(1000).then(() => watcher.read());
  const writing = async (write: () => Promise<string>): Promise<number> => mean((await timesOf(600, write)).slice(200));
  const [plain, gauges] = [
    await writing(() => expose([report], 'masked')),
    await writing(() => exposeWithGauges(report, 'masked')),
  ];
  await watcher.close();
  return [
    besidePeer('Writing a scrape of 30 nodes, beside prom-client’s Gauge objects', plain, gauges, 'ms', 1.5),
    underLimit('plan on 100 shards, once the data is read', planning, 'ms', 1000),
    underLimit('The report page, 30 nodes, read afresh', page, 'ms', 50),
    underLimit('--help', help, 'ms', 150),
  ];
}
