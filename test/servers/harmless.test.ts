import { expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { drive, fill, fillEvenly, hammer, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { LOW_CPU_FLOOR, TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import {
  addUser,
  allOutput,
  allUp,
  calls,
  cluster,
  during,
  named,
  readings,
  SAMPLER,
  spreadExcess,
  watch,
} from './helpers.js';

const searchEnded = (exporter) =>
  exporter.scrapeUntil('the search to end', (s) => s.value('search_progress_ratio', { state: 'finished' }));

test.for(mainServers())(
  'on $name, a search writes nothing and leaves idle times, LFU counters and hits alone',
  async (build) => {
    const target = await cluster({ build, config: { appendonly: 'yes' } });
    const node = target.primary(0);
    const names = (await spreadExcess(target, 30_000)).filter((_, n) => n % 10 === 0);
    await plantKey(target, 'mylist', 'list', 2 * MiB);
    const all = async (subcommand) =>
      (await node.client.pipeline(names.map((name) => ['object', subcommand, name])).exec()).map(([, n]) => n);
    const written = async () => [
      await node.info('rdb_changes_since_last_save'),
      await node.info('aof_current_size'),
      await node.call('CONFIG', 'GET', '*'),
    ];
    const search = async () => {
      const [before, hits, sized] = [await written(), await node.info('keyspace_hits'), await calls(node, 'memory')];
      const exporter = await watch(target, '--scan.budget', '0.5', '--floor.cpu', '1', '--floor.bandwidth', '1GB');
      await named(exporter, 'big_key', 'mylist');
      await searchEnded(exporter);
      await exporter.stop();
      expect((await calls(node, 'memory')) - sized).toBeGreaterThan(30_000);
      expect((await node.info('keyspace_hits')) - hits).toBeLessThan(20);
      expect(await written()).toEqual(before);
    };

    // Each key's last use by the server's own clock, which counts whole seconds.
    const lastUses = async () => {
      const clock = await node.info('lru_clock');
      const idle = await all('idletime');
      return (await node.info('lru_clock')) === clock && idle.map((seconds) => clock - seconds);
    };
    const planted = await until('idle times within one tick', lastUses);
    await until('the clock to tick', async () => Math.min(...(await all('idletime'))) >= 1);
    await until('the log to be written', async () => (await node.info('aof_buffer_length')) === 0);
    await search();
    expect(await until('idle times within one tick', lastUses)).toEqual(planted);

    await node.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu');
    await node.call('CONFIG', 'SET', 'lfu-log-factor', '0');
    await node.call('CONFIG', 'SET', 'lfu-decay-time', '0');
    const counters = await all('freq');
    await search();
    expect(await all('freq')).toEqual(counters);
  },
);

test('a search keeps to its budget, and is not repeated while the excess stays', async () => {
  // The server would go on rehashing the new keys, and that would count as the search's work.
  const target = await cluster({ config: { activerehashing: 'no' } });
  const node = target.primary(0);
  await spreadExcess(target, 500_000);
  const cpu = async (server) => (await server.info('used_cpu_sys')) + (await server.info('used_cpu_user'));
  const beyondPeer = async () => (await cpu(node)) - (await cpu(target.primary(1)));
  const [before, startedAt] = [await beyondPeer(), performance.now()];
  const exporter = await watch(target, '--scan.budget', '0.1');
  await until('most of the scan', async () => (await calls(node, 'memory')) > 300_000, 90_000);
  // The budget is CPU time for each second that passes, so a slow machine only leaves more of it unused.
  const [spent, seconds] = [(await beyondPeer()) - before, (performance.now() - startedAt) / 1000];
  expect(spent).toBeLessThan((0.25 + 0.1 * seconds) * 1.2);

  await named(exporter, 'unexplained', '', 60_000);
  const scans = await calls(node, 'scan');
  await readings(node, 6);
  expect(await calls(node, 'scan')).toBe(scans);
  expect(exporter.child.stderr).not.toMatch(/times the (CPU|bandwidth)/);
});

test('traffic is not sampled by default, nor on a node that is nearly full', async () => {
  const target = await cluster({ build: mainServers()[0] });
  const node = target.primary(0);
  during(hammer(node, ['GET', target.keyOn(0, 'k')]));
  const limited = (exporter) =>
    exporter.scrapeUntil('a limited search', (s) =>
      s.value('search_progress_ratio', { resource: 'cpu', state: 'limited' }),
    );
  await addUser(target, 'sampler', SAMPLER);
  await limited(await watch(target, ...LOW_CPU_FLOOR));
  const { stdout } = await runCli(['diagnose', target.url, '--window', '1s', ...LOW_CPU_FLOOR]);
  expect(stdout).toContain('The search was limited');
  await node.call('CONFIG', 'SET', 'maxmemory', '12mb');
  await limited(await watch(target, '--redis.user', 'sampler', ...TRAFFIC_SAMPLING, ...LOW_CPU_FLOOR));
  expect(await calls(node, 'monitor')).toBe(0);
});

test('RANDOMKEY is not used where every key can expire, since it could then hold the server', async () => {
  const target = await cluster({ shards: 1 });
  await fill(target, 1000, (n) => ['SET', `k${n}`, value(1000), 'EX', 600]);
  const scrape = await (
    await watch(target)
  ).scrapeUntil('a sample', (s) => s.value('node_sampled_key_size_bytes', { stat: 'p50' }));
  expect(scrape.value('node_sampled_key_size_bytes', { stat: 'p50' })).toBeGreaterThan(1000);
  expect(await calls(target.primary(0), 'randomkey')).toBe(0);
});

test('values appear in no output, secrets in key names are masked, and series vanish with their keys', async () => {
  const target = await cluster({ config: { 'slowlog-log-slower-than': '0' } });
  await plantReferenceCase(target);
  const key = target.keyOn(1, 'session:alice@mail.example:9f8c1a2b3c4d5e6f7a8b:');
  const writes = during(drive(target.primary(1), 200, () => ['SET', key, 'topsecret'.repeat(2000)]));
  const [masked, hidden] = [
    await watch(target, ...TRAFFIC_SAMPLING),
    await watch(target, '--key-names', 'hidden', ...TRAFFIC_SAMPLING),
  ];
  for (const exporter of [masked, hidden]) {
    await exporter.scrapeUntil(
      'both causes',
      (s) => s.value('cause_share', { cause: 'hot_key' }) && s.value('big_key_elements'),
    );
    expect(await allOutput(exporter)).not.toMatch(/topsecret|alice|9f8c1a2b3c4d/);
  }
  expect((await masked.scrape()).all('cause_share', { cause: 'hot_key' })[0].labels.culprit).toMatch(
    /^session:\w{8}…:\w{8}…:\d+$/,
  );
  expect(await allOutput(hidden)).not.toMatch(/mylist|session:|user:/);

  await Promise.all([writes.stop(), target.primary(0).call('DEL', 'mylist')]);
  await masked.scrapeUntil('the series to vanish', ({ text }) => !/mylist|cause_share|hot_key|search_/.test(text));
  expect((await allUp(masked)).series.length).toBeLessThan(3 * 60);
});

test('a second big key is found while the first is still there', async () => {
  const target = await cluster();
  await plantReferenceCase(target);
  const exporter = await watch(target);
  await named(exporter, 'big_key', 'mylist');
  const key = target.keyOn(0, 'export:');
  await plantKey(target, key, 'string', 20 * MiB);
  const scrape = await named(exporter, 'big_key', key);
  expect(scrape.value('cause_share', { culprit: 'mylist' })).toBeLessThan(0.4);
});

test('without scripts, round trips grow with batches and not with keys', async () => {
  const target = await cluster({ shards: 1 });
  const node = target.primary(0);
  await fillEvenly(target, 100_000, 10);
  await node.call('ACL', 'SETUSER', 'plain', 'on', 'nopass', '~*', '+@all', '-@scripting');
  const before = await node.info('total_reads_processed');
  const { stdout } = await runCli(['keys', target.url, '--redis.user', 'plain', '--scan.budget', '1']);
  expect(stdout).toMatch(/^100,000 keys/);
  expect((await node.info('total_reads_processed')) - before).toBeLessThan(100_000 / 20);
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
  await readings(target.primary(0), 8);
  const first = new Set(identities(await exporter.scrape()));
  for (let n = 0; n < 10; n++) {
    await readings(target.primary(0), 2);
    const scrape = await exporter.scrape();
    expect(identities(scrape).filter((series) => !first.has(series))).toEqual([]);
    expect(scrape.text + (await (await fetch(exporter.url)).text())).not.toContain('otp:');
  }
});
