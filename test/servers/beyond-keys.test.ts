// What the commands say where no key is to blame.
import { expect, test } from 'vitest';
import { PATIENT, runCli } from '../../scripts/lab/exporter.js';
import { driveInStep, fill, fillEvenly, plantKey, value } from '../../scripts/lab/plant.js';
import { SCENARIO_FLOORS } from '../../scripts/lab/scenarios.js';
import { loadScripts, strandKeys } from '../../scripts/lab/scenarios/nodes.js';
import { cluster, during, ratio, watch } from './helpers.js';

const json = async (...args) => JSON.parse((await runCli([...args, '--format', 'json', ...PATIENT])).stdout);

test.for([
  ['scripts', (target) => loadScripts(target.primary(0), 4000, 2000)],
  ['orphaned keys', strandKeys],
])('plan moves no slot for %s', async ([, plant]) => {
  const target = await cluster();
  await fillEvenly(target, 15_000, 1000);
  await plant(target);
  const plan = await json('plan', target.url);
  expect(plan).toMatchObject({ skewed: true, moves: [], ratio_after: plan.ratio_before });
  expect(plan.shards.map((shard) => shard.overhead_bytes > 7e6)).toEqual([true, false, false]);
});

test('memory that a purge has not given back shows in the rss ratio alone', async () => {
  const target = await cluster();
  const tag = target.keyOn(0, '{', '}');
  // One key in twenty stays, and keeps its page from being returned.
  await fill(target, 300_000, (n) => ['SET', `${tag}:${n}`, value(100)]);
  await fill(target, 300_000, (n) => (n % 20 === 0 ? ['TYPE', tag] : ['DEL', `${tag}:${n}`]));
  await fillEvenly(target, 60_000, 1000);
  const scrape = await (await watch(target)).scrapeUntil('ratios', (now) => ratio(now, 'rss'));
  expect(ratio(scrape, 'rss')).toBeGreaterThan(1.2 * ratio(scrape, 'memory'));
});

test('keys gives each prefix’s share without expiry, live and from a backup', async () => {
  const target = await cluster({ shards: 1 });
  const expiry = (n) => (n % 4 === 0 ? [] : ['EX', 3600]);
  await fill(target, 1000, (n) => ['SET', `session:${n}`, value(2000), ...expiry(n)]);
  await fill(target, 500, (n) => ['SET', `user:${n}`, value(20)]);
  await fill(target, 400, (n) => ['SET', `code:${n}`, 'abc', 'EX', 3600]);
  await target.primary(0).call('SAVE');
  for (const source of [target.url, `${target.primary(0).folder}/dump.rdb`]) {
    const { prefixes } = await json('keys', source);
    expect(Object.fromEntries(prefixes.map((one) => [one.prefix, one.share_without_expiry]))).toEqual({
      'session:': expect.closeTo(0.25, 1),
      'user:': 1,
      'code:': 0,
    });
  }
});

test('on a server without counts for each connection, a traffic sample names the client, and the replica is said to be one', async () => {
  const target = await cluster({ replicasOf: [0] });
  const key = target.keyOn(0, 'catalogue:');
  await plantKey(target, key, 'string', 50_000);
  during(
    driveInStep([{ server: target.replicas[0], perSecond: 200, client: 'checkout', commandOf: () => ['GET', key] }]),
  );
  const flags = ['--window', '2s', '--traffic-sampling', 'on', '--floor.cpu', '1', ...SCENARIO_FLOORS];
  const { findings } = await json('diagnose', target.url, ...flags);
  expect(findings.find(({ resource }) => resource === 'bandwidth')).toMatchObject({
    role: 'replica',
    causes: [
      { culprit: key, remedy: 'cache_reads', clients: [{ name: 'checkout', host: '127.0.0.1', user: 'default' }] },
    ],
  });
});

test('the slow log names the client of a slow command', async () => {
  const target = await cluster({ config: { 'slowlog-log-slower-than': '100' } });
  await fillEvenly(target, 30_000, 10);
  during(
    driveInStep([{ server: target.primary(0), perSecond: 100, client: 'cleanup', commandOf: () => ['KEYS', 'x*'] }]),
  );
  const { findings } = await json('diagnose', target.url, '--window', '2s', '--floor.cpu', '0.01');
  expect(findings.find(({ resource }) => resource === 'cpu').causes[0]).toMatchObject({
    culprit: 'keys',
    clients: [{ name: 'cleanup' }],
  });
});
