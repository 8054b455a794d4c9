import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { drive, fill, fillEvenly, hammer, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { allOutput, allUp, calls, cluster, during, named, watch } from './helpers.js';

const searchEnded = (exporter) =>
  exporter.scrapeUntil('the search to end', (s) => s.value('search_progress_ratio', { state: 'finished' }));

/** An account for which a traffic sample is the only way to a hot key. */
const addSampler = (target) =>
  Promise.all(
    target.servers.map((node) =>
      node.call('ACL', 'SETUSER', 'sampler', 'on', 'nopass', '~*', '+@all', '-@admin', '+monitor', '+cluster'),
    ),
  );

/** Keys on the first shard only, with no culprit among them, so a search there scans them all. */
async function spreadExcess(target, keys) {
  const names = [];
  for (let n = 0; names.length < keys; n++) if (target.ownerOf(`k:${n}`) === target.primary(0)) names.push(`k:${n}`);
  await fill(target, keys, (n) => ['SET', names[n], 'v']);
  return names;
}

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

    const plantedAt = Date.now();
    await sleep(3000);
    await search();
    const fewestIdleSeconds = Math.floor((Date.now() - plantedAt) / 1000) - 1;
    expect(Math.min(...(await all('idletime')))).toBeGreaterThanOrEqual(fewestIdleSeconds);

    await node.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu');
    await node.call('CONFIG', 'SET', 'lfu-log-factor', '0');
    await node.call('CONFIG', 'SET', 'lfu-decay-time', '0');
    const counters = await all('freq');
    await search();
    expect(await all('freq')).toEqual(counters);
  },
);

test('a search keeps to its budget, and is not repeated while the excess stays', async () => {
  const target = await cluster();
  const node = target.primary(0);
  await spreadExcess(target, 500_000);
  const cpu = async (server) => (await server.info('used_cpu_sys')) + (await server.info('used_cpu_user'));
  const beyondPeer = async () => (await cpu(node)) - (await cpu(target.primary(1)));
  const [before, startedAt] = [await beyondPeer(), Date.now()];
  const exporter = await watch(target, '--scan.budget', '0.05');
  await exporter.scrapeUntil('half of the scan', (s) => s.value('search_progress_ratio', { resource: 'memory' }) > 0.6);
  const [spent, seconds] = [(await beyondPeer()) - before, (Date.now() - startedAt) / 1000];
  expect(spent).toBeLessThan((0.25 + 0.05 * seconds) * 1.2);

  await named(exporter, 'unexplained', '', 60_000);
  const scans = await calls(node, 'scan');
  await sleep(3000);
  expect(await calls(node, 'scan')).toBe(scans);
  expect(exporter.child.stderr).not.toMatch(/times the (CPU|bandwidth)/);
});

test.for(mainServers())('on $name, a search survives a migration and a failover midway', async (build) => {
  const target = await cluster({ build, replicasOf: [0] });
  await fillEvenly(target, 900_000, 10);
  // Servers that scan slot by slot reach this key, in slot 5282, nearly last.
  const key = '{mylist}:blob';
  await plantKey(target, key, 'string', 20 * MiB);
  await target.primary(0).call('WAIT', 1, 20_000);
  const [source, destination] = target.primaries;
  const slots = Array.from({ length: 50 }, (_, n) => n * 50);
  // Half of each slot moves, and the migration stays open.
  for (const slot of slots) {
    await destination.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
    await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await destination.id());
    await source.call(
      'MIGRATE',
      '127.0.0.1',
      destination.port,
      '',
      0,
      5000,
      'KEYS',
      ...(await source.call('CLUSTER', 'GETKEYSINSLOT', slot, 20)),
    );
  }
  const exporter = await watch(target, '--scan.budget', '0.1');
  await until('the scan to begin', async () => (await calls(source, 'scan')) > 5);
  await target.moveSlots(slots, destination);
  await target.failOver(0, 0, 'TAKEOVER');
  const scrape = await exporter.scrapeUntil(
    'the culprit',
    (s) => s.value('cause_share', { culprit: key, redis_node: target.primary(0).address }),
    60_000,
  );
  expect(scrape.all('cause_share', { resource: 'memory' })).toHaveLength(1);
});

test.for(mainServers())(
  'on $name, an exporter that freezes during a traffic sample leaves no growing buffer',
  async (build) => {
    const target = await cluster({ build });
    const [node, key] = [target.primary(0), target.keyOn(0, 'page:')];
    await addSampler(target);
    await plantKey(target, key, 'string', 100_000);
    during(drive(node, 50, () => ['GET', key]));
    await sleep(2000);
    const exporter = await watch(target, '--redis.user', 'sampler', ...TRAFFIC_SAMPLING);
    const monitors = async () =>
      String(await node.call('CLIENT', 'LIST'))
        .split('\n')
        .filter((line) => /flags=\w*O/.test(line));
    await until('the sample', async () => (await monitors()).length > 0);
    exporter.child.signal('SIGSTOP');
    await sleep(1500);
    const before = await node.info('used_memory');
    await fill(target, 400, () => ['SET', key, value(100_000)]);
    expect((await node.info('used_memory')) - before).toBeLessThan(5 * MiB);
    expect(await monitors()).toEqual([]);
  },
);

test('traffic is not sampled by default, nor on a node that is nearly full', async () => {
  const target = await cluster({ build: mainServers()[0] });
  const node = target.primary(0);
  during(hammer(node, ['GET', target.keyOn(0, 'k')]));
  const limited = (exporter) =>
    exporter.scrapeUntil('a limited search', (s) =>
      s.value('search_progress_ratio', { resource: 'cpu', state: 'limited' }),
    );
  await addSampler(target);
  await limited(await watch(target));
  expect((await runCli(['diagnose', target.url, '--window', '1s'])).stdout).toContain('The search was limited');
  await node.call('CONFIG', 'SET', 'maxmemory', '12mb');
  await limited(await watch(target, '--redis.user', 'sampler', ...TRAFFIC_SAMPLING));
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
