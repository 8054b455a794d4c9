import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Scrape } from '../../scripts/lab/exporter.js';
import { METRICS_PAGE, metricsPage } from '../../scripts/metrics-page.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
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

async function scrapeOf(causes: object[], state = 'finished'): Promise<Scrape> {
  const finding = { shard: '5460', node: 'a:1', resource: 'memory', causes, search: { state, progress: 1 } };
  return new Scrape(await expose([{ name: 'c', nodes: [], shards: [], findings: [finding] }], 'plain'));
}
const bigKey = (key: string, share: number, db = 0, bytes = 1e9) => ({
  cause: 'big_key',
  share,
  subject: { kind: 'key', key, facts: { key, db, bytes, type: 'list', elements: bytes / 100 } },
});
const wordsOf = (scrape: Scrape) => scrape.all('cause_info').map(({ labels }) => labels);

test('each share has one series of words, with the labels of the catalogue', async () => {
  const scrape = await scrapeOf([bigKey('mylist', 0.5), bigKey('mylist', 0.25, 1)]);
  const [share, ...others] = scrape.all('cause_share');
  expect([share.value, others]).toEqual([0.75, []]);
  expect(scrape.all('cause_info').map(({ value }) => value)).toEqual([1]);
  expect(wordsOf(scrape)).toEqual([
    {
      ...share.labels,
      remedy: 'split_key',
      client: '',
      claim: 'The list `mylist` explains',
      advice: 'Split it, since more shards will not help.',
      confirm: "Confirm with: `redis-cli -u 'redis://a:1' MEMORY USAGE 'mylist'`",
    },
  ]);
  expect(Object.keys(wordsOf(scrape)[0]).toSorted()).toEqual(CATALOGUE.redis_skew_cause_info.labels.toSorted());
});

test('the words stay the same while sizes, shares and ranks drift', async () => {
  const before = await scrapeOf([bigKey('a', 0.5), bigKey('b', 0.4)]);
  const after = await scrapeOf([bigKey('b', 0.7, 0, 3e9), bigKey('a', 0.2, 0, 2e8)]);
  expect(wordsOf(after)).toEqual(wordsOf(before).toReversed());
});

test('a key name is safe in the words, and stays out of the command', async () => {
  expect(wordsOf(await scrapeOf([bigKey("<!here>\n`'", 1)]))).toMatchObject([
    { claim: "The list `\\x3c!here\\x3e\\x0a\\x60'` explains", confirm: '' },
  ]);
});
