// Keyspaces on which a careless probe does harm. Holds are timed by `npm run bench -- harm`; here the causes of holds are counted.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { coldKeys, type KeyspaceName, leaveFree, plantAwkward, plantBackground } from '../../scripts/lab/awkward.js';
import { runCli } from '../../scripts/lab/exporter.js';
import { COMMANDS, harmOf, startAwkwardCluster } from '../../scripts/lab/harm.js';
import { drive, fill, MiB, plantKey, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { defaultServer, mainServers } from '../../scripts/lab/programs.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { calls, cluster, during, named, watch } from './helpers.js';

const NO_HARM = { evicted: 0, oomErrors: 0, idleTimesReset: 0 };
const builds = mainServers();
const newest = builds.findLast(({ name }) => name.startsWith('redis')) ?? builds[0];
const searchEnded = (exporter, resource = 'memory') =>
  exporter.scrapeUntil(
    'the search to end',
    (s) => s.all('search_progress_ratio', { resource }).some(({ labels }) => labels.state !== 'searching'),
    60_000,
  );

async function awkward(name: KeyspaceName, build = defaultServer(), scale = 0.25) {
  const target = await startAwkwardCluster(build);
  onTestFinished(() => target.stop());
  during(await plantAwkward(target, name, scale));
  return target;
}

const withoutScripts = (target) =>
  Promise.all(target.servers.map((node) => node.call('ACL', 'SETUSER', 'default', '-@scripting')));

/** Every command in turn. */
async function harmOfAll(target) {
  return harmOf(
    target,
    async () => {
      const exporter = await watch(target, '--scan.budget', '0.5');
      await named(exporter, 'big_key', 'mylist', 60_000);
      await Promise.all(['memory', 'bandwidth'].map((resource) => searchEnded(exporter, resource)));
      exporter.child.signal('SIGTERM');
      await exporter.child.exited;
      for (const command of ['diagnose', 'keys', 'plan']) await COMMANDS[command](target);
    },
    false,
  );
}

test.for<[KeyspaceName, number, boolean]>([
  ['names of 10 KB under one tag', 2, true],
  ['names of 10 KB under one tag', 1, false],
  ['names of 1 MB', 3, true],
  ['names of 1 MB', 0, false],
  ['large writes to a full cache', 1, true],
])('%s on server %i, scripts %s: no key is evicted or touched', async ([name, index, hasScripts]) => {
  const target = await awkward(name, builds[index % builds.length]);
  if (!hasScripts) await withoutScripts(target);
  expect(await harmOfAll(target)).toMatchObject(NO_HARM);
  expect(await calls(target.primary(0), 'monitor')).toBe(0);
});

test('with 900 KB free no write fails, and no HOTKEYS session stays, even after SIGTERM in its midst', async () => {
  const target = await awkward('900 KB free under noeviction', newest);
  const node = target.primary(0);
  const session = () => node.client.info('hotkeys').then((text) => /tracking-active:(\d)/.exec(text)?.[1]);
  const harm = await harmOf(
    target,
    async () => {
      const exporter = await watch(target, '--floor.memory', '1GB');
      await searchEnded(exporter, 'bandwidth');
      await COMMANDS.diagnose(target);
      exporter.child.signal('SIGTERM');
      await exporter.child.exited;
    },
    false,
  );
  expect([harm, await session()]).toMatchObject([NO_HARM, undefined]);
  if (newest.name !== 'redis-8.8') return;

  await node.call('CONFIG', 'SET', 'maxmemory', 0);
  const interrupted = await watch(target);
  await until('a session', async () => (await session()) === '1');
  interrupted.child.signal('SIGTERM');
  expect([await interrupted.child.exited, await session()]).toEqual([0, undefined]);
});

test('a node that a few more commands would fill is left alone', async () => {
  const target = await cluster();
  const node = target.primary(0);
  during(await plantBackground(target));
  await leaveFree(node, 'noeviction', () => 500_000);
  const exporter = await watch(target);
  await exporter.scrapeUntil('the search', (s) => s.value('search_progress_ratio', { state: 'limited' }));
  expect(await node.client.info('errorstats')).not.toContain('OOM');
  expect([await calls(node, 'memory'), exporter.child.stderr]).toEqual([
    0,
    expect.stringContaining('so near its maxmemory'),
  ]);
});

test.for([true, false])(
  'a stream that is slow to size is sized once by each command (scripts: %s)',
  async (hasScripts) => {
    const target = await awkward('a stream with 800,000 consumers', undefined, 1);
    const [node, key] = [target.primary(0), target.keyOn(0, 'events:')];
    if (!hasScripts) await withoutScripts(target);
    const monitor = await node.client.monitor();
    onTestFinished(() => monitor.disconnect());
    let sizings = 0;
    monitor.on('monitor', (_, args) => (sizings += Number(args[0] === 'MEMORY' && args[2] === key)));
    const exporter = await watch(target, '--rate.window', '1s');
    await named(exporter, 'big_key', key, 60_000);
    await sleep(3000);
    await COMMANDS.keys(target);
    await expect.poll(() => sizings).toBe(2);
    await node.call('UNLINK', key);
    await exporter.scrapeUntil('the stream to be forgotten', ({ text }) => !text.includes(key));
  },
);

test('RANDOMKEY is not used on a sparse table, where one call can take long', async () => {
  const target = await awkward('a sparse table during a fork', undefined, 0.6);
  await named(await watch(target, '--scan.budget', '0.5'), 'big_key', 'mylist', 60_000);
  expect(await calls(target.primary(0), 'randomkey')).toBe(0);
  expect(await calls(target.primary(1), 'randomkey')).toBeGreaterThan(0);
});

test.for<[KeyspaceName, RegExp, number]>([
  ['two million keys expire at once', /^RANDOMKEY$/, 25],
  ['a hash of 1.5 million fields', /^MEMORY USAGE \S+ SAMPLES/, 1],
])('%s: no call holds more than a few of the commands that are slow there', async ([name, slow, most]) => {
  const target = await awkward(name);
  const monitor = await target.primary(0).client.monitor();
  onTestFinished(() => monitor.disconnect());
  // Each call lies between two readings of the CPU clock.
  const counts = [0];
  monitor.on('monitor', (_, args) => {
    if (args.join(' ') === 'INFO cpu') counts.push(0);
    else if (slow.test(args.join(' '))) counts[counts.length - 1]++;
  });
  await named(await watch(target, '--scan.budget', '0.5'), 'big_key', 'mylist', 90_000);
  const seen = counts.filter(Boolean);
  expect(seen[0]).toBe(1);
  expect(Math.max(...seen)).toBeLessThanOrEqual(most);
});

test.for(builds)('on $name, keys leaves LFU counters alone where NO-TOUCH is absent or refused', async (build) => {
  const config = { 'maxmemory-policy': 'allkeys-lfu', 'lfu-log-factor': '0', 'lfu-decay-time': '0' };
  const target = await cluster({ build, config });
  const [node, names] = [target.primary(0), ['mylist', ...coldKeys(target)]];
  await fill(target, 100, (n) => ['SET', names[n + 1], value(5000)]);
  await plantKey(target, 'mylist', 'list', 2 * MiB, 100_000);
  await node.call('ACL', 'SETUSER', 'default', '-client');
  const counters = () => Promise.all(names.map((name) => node.call('OBJECT', 'FREQ', name)));
  const before = await counters();
  const { keys } = JSON.parse((await runCli(['keys', target.url, '--format', 'json'])).stdout);
  expect([keys.length, keys[0].type, keys[0].elements]).toEqual([101, 'list', undefined]);
  expect(await counters()).toEqual(before);
});

test('a balanced cache of small expiring keys exports no name, and no new series', async () => {
  const target = await cluster();
  const otp = (shard) => (n) => [
    'SET',
    target.keyOn(shard, `otp:{+44 7700 9${n}:`, `}:${481_516 + n}`),
    value(n % 900),
    'PX',
    1500,
  ];
  for (const shard of [0, 1, 2]) during(drive(target.primary(shard), 300, otp(shard)));
  const exporter = await watch(target, '--rate.window', '1s', '--floor.cpu', '1');
  const identities = (scrape) => scrape.series.map(({ name, labels }) => name + JSON.stringify(labels));
  await exporter.scrapeUntil(
    'samples and rates',
    (s) => s.all('node_sample_age_seconds').length === 3 && s.all('command_cpu_cores', { command: 'set' }).length === 3,
  );
  await sleep(2000);
  const first = new Set(identities(await exporter.scrape()));
  for (let n = 0; n < 10; n++) {
    const scrape = await sleep(500).then(() => exporter.scrape());
    expect(identities(scrape).filter((series) => !first.has(series))).toEqual([]);
    expect(scrape.text + (await (await fetch(exporter.url)).text())).not.toContain('otp:');
  }
});

test('traffic is sampled once for a hot key, again for the next, and never after a large value', async () => {
  const target = await cluster({ build: builds[0] });
  const node = target.primary(0);
  await node.call('ACL', 'SETUSER', 'default', '-@admin', '+monitor', '+cluster');
  const keys = ['first:', 'second:', 'third:'].map((prefix) => target.keyOn(0, prefix));
  await fill(target, 3, (n) => ['SET', keys[n], value(100_000)]);
  let hot = 0;
  during(drive(node, 50, () => ['GET', keys[hot]]));
  const exporter = await watch(target, ...TRAFFIC_SAMPLING, '--floor.cpu', '1');
  await named(exporter, 'hot_key', keys[0]);
  hot = 1;
  await named(exporter, 'hot_key', keys[1], 60_000);
  expect(await calls(node, 'monitor')).toBe(2);
  await exporter.stop();

  const blob = randomBytes(300_000);
  during(drive(node, 300, (n) => ['SET', keys[2], n % 30 === 0 ? blob : 'v']));
  const wary = await watch(target, ...TRAFFIC_SAMPLING, '--floor.cpu', '1');
  await searchEnded(wary, 'bandwidth');
  await sleep(7000);
  expect(await calls(node, 'monitor')).toBe(3);
});
