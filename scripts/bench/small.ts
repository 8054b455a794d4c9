// The quick things: plan's arithmetic, the report page and --help.
import { makePlan } from '../../src/analysis/plan/plan.js';
import { median, sumOf } from '../../src/model/compare.js';
import { SLOT_COUNT } from '../../src/model/keys/slot.js';
import { renderPlanText } from '../../src/output/plan.js';
import { Exporter, runCli } from '../lab/exporter.js';
import { fillEvenly } from '../lab/plant.js';
import { Cluster } from '../lab/redis.js';
import { download, millisecondsOf, timesOf } from './measure.js';
import { type Row, underLimit } from './row.js';

const SHARDS = 100;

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
  return [
    underLimit('plan on 100 shards, once the data is read', planning, 'ms', 1000),
    underLimit('The report page, 30 nodes, read afresh', page, 'ms', 50),
    underLimit('--help', help, 'ms', 150),
  ];
}
