import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Scrape } from '../../scripts/lab/exporter.js';
import { METRICS_PAGE, metricsPage } from '../../scripts/metrics-page.js';
import { expose } from '../../src/output/metrics/expose.js';

test('the metric reference is the catalogue’s; `npm run generate` rewrites it', () => {
  expect(readFileSync(METRICS_PAGE, 'utf8')).toBe(metricsPage());
});

test('awkward key names stay one series each, and unknown values give none', async () => {
  const largestKeys = ['a,key_type:list', 'a', '"} 1\nup{x="\xff'].map((key) => ({
    key,
    bytes: 1,
    db: 0,
    type: 'list',
  }));
  const details = { largestKeys, hashTags: [], hotKeys: [], commands: [{ command: 'get', cores: NaN }], probes: {} };
  const nodes = [{ address: 'a:1', role: 'primary', state: 'up', totals: {}, details }];
  const scrape = new Scrape(
    await expose([{ name: 'c', up: true, resharding: false, nodes, shards: [], findings: [] }], 'plain'),
  );
  expect(scrape.all('big_key_bytes').map(({ labels }) => labels.key)).toEqual([
    'a,key_type:list',
    'a',
    '"} 1\\x0aup{x="\\xff',
  ]);
  expect([...scrape.all('node_keys'), ...scrape.all('command_cpu_cores')]).toEqual([]);
});
