// Clusters in passing states, which must neither page for a healthy shard nor hide a sick one.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { PATIENT, runCli, type Scrape } from '../../scripts/lab/exporter.js';
import { query, startAlertmanager, startPrometheus } from '../../scripts/lab/monitoring.js';
import { drive, fill, fillEvenly, MiB, plantKey, value } from '../../scripts/lab/plant.js';
import { stopAll, until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import type { Cluster, Server } from '../../scripts/lab/redis.js';
import { SCENARIO_FLOORS } from '../../scripts/lab/scenarios.js';
import {
  addUser,
  allUp,
  cluster,
  during,
  file,
  logged,
  named,
  ratio,
  RATIOS_ONLY,
  serve,
  server,
  watch,
} from './helpers.js';

const filling = (scrape: Scrape) => scrape.all('shard_refilling').map(({ labels }) => labels.shard);
const listOf = (...servers: Server[]) =>
  file('c.yml', { clusters: [{ name: 'list', shards: servers.map(({ address }) => address) }] });
/** In so short a window, a few milliseconds of housekeeping would pass the default floor. */
const NO_CPU_SKEW = ['--floor.cpu', '1'];
const diagnose = (...args: string[]) =>
  runCli(['diagnose', ...args, '--window', '200ms', ...SCENARIO_FLOORS, ...NO_CPU_SKEW, ...PATIENT]);

async function watchRatiosOnly(target: Cluster) {
  await addUser(target, 'ratios', RATIOS_ONLY);
  return watch(target, '--redis.user', 'ratios');
}

async function restart(node: Server) {
  await until('an uptime that sets a restart apart', async () => (await node.info('uptime_in_seconds')) >= 3);
  await node.kill();
  await node.launch();
}

async function alertsOn(exporter) {
  onTestFinished(stopAll);
  const [{ address, delivered }, { stdout }] = await Promise.all([
    startAlertmanager(),
    runCli(['rules', '--sustain', '10s', ...SCENARIO_FLOORS]),
  ]);
  const prometheus = await startPrometheus({ targets: [exporter.address], rules: stdout, alertmanager: address });
  return { prometheus, pages: () => delivered.filter(({ labels }) => labels.severity === 'critical') };
}

test('a shard of a full cache that restarts empty is filling, to those who saw it and those who come later', async () => {
  const target = await cluster({ config: { maxmemory: '12mb', 'maxmemory-policy': 'allkeys-lru' } });
  // Keys so large that three exporters' connections evict too few to compare.
  await fillEvenly(target, 5000, 10_000);
  const early = await watch(target, '--rate.window', '1m');
  expect(filling(await allUp(early))).toEqual([]);
  await restart(target.primary(2));
  const [late, text, json] = await Promise.all([
    watch(target, '--rate.window', '1m'),
    diagnose(target.url),
    diagnose(target.url, '--format', 'json'),
  ]);
  const sentence = `Shard 16383 on ${target.primary(2).address} is filling`;
  for (const exporter of [early, late]) {
    const scrape = await allUp(exporter);
    expect(filling(scrape)).toEqual(['16383']);
    expect(ratio(scrape, 'memory')).toBeCloseTo(1, 1);
    expect([scrape.all('ratio', { shard: '16383' }), scrape.all('search_progress_ratio')]).toEqual([[], []]);
    expect(await (await fetch(exporter.url)).text()).toContain(sentence);
    expect(logged(exporter, 'info').join()).toContain(sentence);
  }
  expect([text.status, text.stdout]).toEqual([0, expect.stringContaining(sentence)]);
  expect(JSON.parse(json.stdout).shards.map((shard) => shard.filling)).toEqual([undefined, undefined, true]);

  await until('the cluster', async () => /state:ok/.test(String(await target.primary(2).call('CLUSTER', 'INFO'))));
  await fillEvenly(target, 5000, 10_000);
  for (const exporter of [early, late]) expect(ratio(await exporter.scrape(), 'memory', '16383')).toBeCloseTo(1, 1);
});

test.for(mainServers())('on $name, a flush of one of two shards leaves nothing to compare', async (build) => {
  const owners = await Promise.all([server({ build }), server({ build })]);
  await fillEvenly({ owners }, 10_000, 1000);
  const config = listOf(...owners);
  const exporter = await serve(['--config.file', config, '--rate.window', '1m']);
  await allUp(exporter, 2);
  await owners[1].call('FLUSHALL', 'ASYNC');
  await fillEvenly({ owners }, 6000, 1000);
  await until('the memory to be free', async () => (await owners[1].info('lazyfree_pending_objects')) === 0);
  const scrape = await allUp(exporter, 2);
  expect([filling(scrape), scrape.all('ratio'), scrape.value('cluster_up')]).toEqual([['1'], [], 1]);
  const { status, stdout } = await diagnose('list', '--config.file', config);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Shard 1 .* is filling.*Nothing to compare/s)]);
});

test('a skewed shard is found beside one that is filling, and a shard that never fills is compared again', async () => {
  const owners = await Promise.all([server(), server(), server()]);
  await fillEvenly({ owners }, 15_000, 1000);
  await plantKey({ owners: [owners[0]] }, 'mylist', 'list', 6 * MiB);
  await owners[2].call('FLUSHDB');
  const flags = ['--config.file', listOf(...owners), '--rate.window'];
  const [patient, hasty] = await Promise.all([serve([...flags, '1m']), serve([...flags, '200ms'])]);
  const scrape = await named(patient, 'big_key', 'mylist');
  expect(filling(scrape)).toEqual(['2']);
  expect(scrape.all('search_progress_ratio', { resource: 'memory' }).map(({ labels }) => labels.shard)).toEqual(['0']);
  await hasty.scrapeUntil('the empty shard to count', (s) => ratio(s, 'memory', '2') < 0.5);
  expect(logged(hasty, 'info').join()).toMatch(/is filling.*is compared again/);
});

test('a small shard that restarts with its data is not filling, and an empty replica that takes over is', async () => {
  const [spare, large, small] = [await server(), await server(), await server()];
  await Promise.all([fillEvenly({ owners: [large] }, 9000, 1000), fillEvenly({ owners: [small] }, 3000, 1000)]);
  await small.call('SAVE');
  await restart(small);
  const exporter = await serve(['--config.file', listOf(large, small), '--rate.window', '1m']);
  expect(ratio(await allUp(exporter, 2), 'memory', '0')).toBeGreaterThan(2);

  await spare.call('CONFIG', 'SET', 'masterauth', 'keeps it from syncing');
  await spare.call('REPLICAOF', '127.0.0.1', small.port);
  await spare.call('REPLICAOF', 'NO', 'ONE');
  expect((await diagnose('list', '--config.file', listOf(large, spare))).stdout).toContain('is filling');
  await small.call('REPLICAOF', '127.0.0.1', spare.port);
  await exporter.scrapeUntil('the empty primary', (s) => s.value('shard_refilling', { redis_node: spare.address }));
});

test('a larger node makes no skew of its peers, and a key that does explains all of it', async () => {
  const target = await cluster({ config: { maxmemory: '40mb' } });
  await target.primary(2).call('CONFIG', 'SET', 'maxmemory', '80mb');
  await fillEvenly(target, 30_000, 1000);
  const exporter = await watch(target);
  for (const { value: level } of (await allUp(exporter)).all('ratio', { resource: 'memory' }))
    expect(level).toBeCloseTo(1, 1);
  await plantKey(target, 'mylist', 'list', 8 * MiB);
  const scrape = await exporter.scrapeUntil(
    'the whole key',
    (s) => s.value('cause_share', { culprit: 'mylist' }) > 0.9,
  );
  expect(scrape.all('cause_share', { cause: 'uneven_slots' })).toEqual([]);
});

test('a full shard pages while its label keeps changing, and the page lasts until no shard is full', async () => {
  const target = await cluster({ config: { maxmemory: '100mb' } });
  await fillEvenly(target, 15_000, 1000);
  const [first, second, third] = target.primaries;
  const squeeze = (node: Server) => node.call('CONFIG', 'SET', 'maxmemory', '4mb');
  const exporter = await watch(target);
  await allUp(exporter);
  const { prometheus, pages } = await alertsOn(exporter);
  let highest = 5460;
  await target.moveSlots([highest--], second);
  await exporter.scrapeUntil('the move', (s) => s.value('cluster_resharding'));
  await squeeze(first);
  await until(
    'the page',
    async () => {
      await target.moveSlots([highest--], second);
      await sleep(700);
      return pages()[0];
    },
    60_000,
  );

  await squeeze(third);
  await target.moveSlots([highest], second);
  await first.call('CONFIG', 'SET', 'maxmemory', '100mb');
  const heldFor = 'max(count_over_time(shard:redis_skew:carried{alert="RedisSkewShardFull"}[1m]))';
  await until('the page to be held', async () => Number((await query(prometheus, heldFor))[0]?.value[1]) >= 5);
  expect(pages().filter(({ status }) => status === 'resolved')).toEqual([]);
  await third.call('CONFIG', 'SET', 'maxmemory', '100mb');
  const { shard } = pages()[0].labels;
  await until('the all-clear', () =>
    pages().some(({ status, labels }) => status === 'resolved' && labels.shard === shard),
  );
});

test.for(mainServers().filter(({ name }) => name !== 'redis-6.2'))(
  'on $name, a migration is resharding before any slot changes owner, and a full sync or expiry is not',
  async (build) => {
    const target = await cluster({ build, shards: 2, replicasOf: [0] });
    const [source, destination] = target.primaries;
    await fillEvenly(target, 4000, 1000);
    const exporter = await watchRatiosOnly(target);
    const brief = during(drive(source, 1000, (n) => ['SET', `{mylist}${n}`, 'v', 'PX', 20]));
    await source.call('CONFIG', 'SET', 'rdb-key-save-delay', 200);
    const [replica] = target.replicas;
    await replica.kill();
    await replica.launch();
    await replica.call('ACL', 'SETUSER', 'ratios', ...RATIOS_ONLY);
    await until('the full sync', async () => {
      await exporter.scrape();
      return /link_status:up/.test(await replica.client.info('replication'));
    });
    await brief.stop();
    expect((await allUp(exporter)).value('cluster_resharding')).toBe(0);

    await source.call('CONFIG', 'SET', 'rdb-key-save-delay', 100_000);
    const id = await destination.id();
    if (build.name === 'valkey-9.1') await source.call('CLUSTER', 'MIGRATESLOTS', 'SLOTSRANGE', 0, 8000, 'NODE', id);
    else if (build.name === 'redis-8.8') await destination.call('CLUSTER', 'MIGRATION', 'IMPORT', 0, 8000);
    else {
      await fill(target, 2, (n) => ['SET', `{mylist}:${n}`, value(10)]);
      const slot = Number(await source.call('CLUSTER', 'KEYSLOT', 'mylist'));
      await destination.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
      await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', id);
      await source.call('MIGRATE', '127.0.0.1', destination.port, '{mylist}:0', 0, 30_000);
    }
    const scrape = await exporter.scrapeUntil('the migration', (s) => s.value('cluster_resharding'));
    expect(scrape.value('node_slots', { redis_node: source.address })).toBe(8192);
  },
);

test('a listed server that is demoted is followed to its primary, with its password, and back', async () => {
  const locked = { config: { requirepass: 'hunter2', masterauth: 'hunter2' }, client: { password: 'hunter2' } };
  const [listed, other, middle, promoted] = await Promise.all([0, 1, 2, 3].map(() => server(locked)));
  const exporter = await serve(['--config.file', listOf(listed, other)], { REDIS_PASSWORD: 'hunter2' });
  const leads = (node: Server) =>
    exporter.scrapeUntil(`${node.address} to lead`, (s) =>
      s.value('ratio', { shard: '0', resource: 'memory', redis_node: node.address }),
    );
  const roleOf = (scrape: Scrape, node: Server) =>
    scrape.all('node_info', { redis_node: node.address })[0]?.labels.role;
  const replicate = (node: Server, primary: Server) => node.call('REPLICAOF', '127.0.0.1', primary.port);
  await leads(listed);
  await replicate(middle, promoted);
  await replicate(listed, middle);
  let scrape = await leads(promoted);
  expect([listed, middle, promoted].map((node) => roleOf(scrape, node))).toEqual(['replica', 'replica', 'primary']);
  expect(logged(exporter, 'warn').join()).toContain(`The primary of shard 0 is ${promoted.address}`);
  await promoted.call('SET', 'feed', value(100_000));
  const traffic = during(drive(promoted, 40, () => ['GET', 'feed']));
  await exporter.scrapeUntil('its load', (s) => s.all('search_progress_ratio', { redis_node: promoted.address })[0]);
  await traffic.stop();

  await listed.kill();
  scrape = await exporter.scrapeUntil('its death', (s) => s.value('node_up', { redis_node: listed.address }) === 0);
  expect([listed, promoted].map((node) => roleOf(scrape, node))).toEqual(['replica', 'primary']);
  await listed.launch();
  await replicate(promoted, listed);
  scrape = await leads(listed);
  expect([roleOf(scrape, promoted), scrape.value('cluster_resharding')]).toEqual([undefined, 0]);

  await replicate(listed, other);
  await exporter.scrapeUntil('the double', (s) => s.value('cluster_up') === 0);
  expect(logged(exporter, 'error').join()).toContain('lead to the same server');
});
