import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  drive,
  driveEvenly,
  fill,
  fillEvenly,
  hammer,
  MiB,
  plantKey,
  plantReferenceCase,
  value,
} from '../../scripts/lab/plant.js';
import { mainServers, program } from '../../scripts/lab/programs.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
import { allUp, cluster, during, ratio, watch } from './helpers.js';

const firstOverOthers = ([first, ...others]: number[]) => first / ((others[0] + others[1]) / 2);

async function straightFromInfo(server) {
  const text = await server.client.info();
  const field = (name) => Number(new RegExp(`^${name}:(.*)$`, 'm').exec(text)?.[1] ?? NaN);
  return {
    memory: field('used_memory') - field('mem_replication_backlog') - field('mem_clients_slaves'),
    keys: await server.client.dbsize(),
    cpu:
      field('used_active_time_main_thread') || field('used_cpu_sys_main_thread') + field('used_cpu_user_main_thread'),
    bandwidth: field('total_net_input_bytes') + field('total_net_output_bytes'),
    commands: field('total_commands_processed'),
  };
}

test.for(mainServers())('on $name, ratios are within 2% of INFO and promtool is silent', async (build) => {
  const target = await cluster({ build });
  await plantReferenceCase(target);
  const keys = [0, 1, 2].map((shard) => target.keyOn(shard, 'page:'));
  await fill(target, 3, (n) => ['SET', keys[n], value(500)]);
  // Floors out of reach keep the exporter from searching, so INFO holds the clients' work alone.
  const exporter = await watch(target, '--rate.window', '1m', '--threshold', '1000');
  await allUp(exporter);
  await sleep(2500);
  const before = await Promise.all(target.primaries.map(straightFromInfo));
  // The exporter's window also holds the idle seconds above, so the work must dwarf them.
  await Promise.all(
    [900_000, 450_000, 600_000].map((calls, shard) => fill(target, calls, () => ['GETRANGE', keys[shard], 0, 99])),
  );
  const after = await Promise.all(target.primaries.map(straightFromInfo));
  const scrape = await exporter.scrape();

  for (const resource of ['memory', 'keys', 'cpu', 'bandwidth', 'commands']) {
    const isRate = !['memory', 'keys'].includes(resource);
    const expected = firstOverOthers(after.map((now, shard) => now[resource] - (isRate ? before[shard][resource] : 0)));
    expect(Math.abs(ratio(scrape, resource) / expected - 1), resource).toBeLessThan(0.02);
  }
  const check = spawnSync(program('promtool'), ['check', 'metrics'], { input: scrape.text, encoding: 'utf8' });
  expect([check.status, check.stdout + check.stderr]).toEqual([0, '']);
  for (const { name, labels } of scrape.series)
    expect(new Set(Object.keys(labels)), name).toEqual(new Set(CATALOGUE[name].labels));
  expect(
    scrape.series.filter(({ labels }) => labels.redis_node === target.primary(1).address).length,
  ).toBeLessThanOrEqual(42);
});

test.for(mainServers())('on $name, a primary with a replica looks like those without', async (build) => {
  const target = await cluster({ build, replicasOf: [0], config: { 'repl-backlog-size': '10mb' } });
  await fillEvenly(target, 30_000, 1000);
  const exporter = await watch(target, '--rate.window', '1m');
  await allUp(exporter, 4);
  await fillEvenly(target, 30_000, 1000);
  await target.primary(0).call('WAIT', 1, 5000);
  await sleep(600);
  const scrape = await exporter.scrape();
  expect(ratio(scrape, 'memory')).toBeCloseTo(1, 1);
  expect(ratio(scrape, 'bandwidth')).toBeCloseTo(1, 1);
  expect(scrape.all('node_info', { role: 'replica' })[0].labels).toMatchObject({
    shard: '5460',
    redis_node: target.replicas[0].address,
  });
  expect(scrape.value('node_keys', { redis_node: target.replicas[0].address })).toBe(
    await target.primary(0).client.dbsize(),
  );
});

test('reads from one replica make it the node that stands for its shard, and idle peers give a large, finite ratio', async () => {
  const target = await cluster({ replicasOf: [0] });
  const [key, [replica]] = [target.keyOn(0, 'page:'), target.replicas];
  await plantKey(target, key, 'hash', 50_000, 10);
  during(drive(replica, 300, () => ['HGETALL', key]));
  const exporter = await watch(target);
  const scrape = await exporter.scrapeUntil(
    'the cause',
    (s) => s.all('cause_share', { resource: 'cpu', cause: 'expensive_command' })[0],
  );
  for (const resource of ['cpu', 'bandwidth', 'commands']) {
    expect(scrape.all('ratio', { resource, shard: '5460' })[0].labels.redis_node).toBe(replica.address);
    expect(ratio(scrape, resource)).toBeGreaterThan(10);
  }
  expect(scrape.all('ratio', { resource: 'memory', shard: '5460' })[0].labels.redis_node).toBe(
    target.primary(0).address,
  );
  expect(scrape.text).not.toMatch(/ (NaN|[+-]Inf)$/im);
});

test('with mixed maxmemory, memory compares shares; without one on every primary, bytes', async () => {
  const target = await cluster({ slots: [8192, 4096, 4096], config: { maxmemory: '100mb' } });
  await fillEvenly(target, 100_000, 1000);
  await target.primary(0).call('CONFIG', 'SET', 'maxmemory', '200mb');
  const exporter = await watch(target);
  let scrape = await allUp(exporter);
  expect(ratio(scrape, 'memory', '8191')).toBeGreaterThan(0.9);
  expect(ratio(scrape, 'memory', '8191')).toBeLessThan(1.02);
  expect(scrape.value('shard_fullness_ratio', { shard: '8191' })).toBeCloseTo(
    (await target.primary(0).info('used_memory')) / (200 * MiB),
    2,
  );
  await target.primary(1).call('CONFIG', 'SET', 'maxmemory', '0');
  scrape = await exporter.scrape();
  expect(ratio(scrape, 'memory', '8191')).toBeGreaterThan(1.8);
  expect(scrape.value('shard_fullness_ratio', { shard: '12287' })).toBeUndefined();
});

test('two shards are compared with each other, and one shard with nothing', async () => {
  const [pair, single] = await Promise.all([cluster({ shards: 2 }), cluster({ shards: 1 })]);
  await plantKey(pair, 'mylist', 'list', 5 * MiB);
  const scrape = await allUp(await watch(pair), 2);
  expect(ratio(scrape, 'memory', '8191')).toBeGreaterThan(2);
  expect(ratio(scrape, 'memory', '8191') * ratio(scrape, 'memory', '16383')).toBeCloseTo(1, 5);
  const alone = await allUp(await watch(single), 1);
  expect([alone.value('cluster_up'), alone.all('ratio')]).toEqual([1, []]);
});

test('a stats reset and a restart cause no spike, and counters do not fall on a reset', async () => {
  const target = await cluster();
  await fillEvenly(target, 3000, 1000);
  await fill(target, 300_000, (n) => ['GET', `user:${n % 3000}`]);
  during(driveEvenly(target, 3000, 1000));
  const exporter = await watch(target, '--rate.window', '4s');
  const first = { redis_node: target.primary(0).address };
  const highest = async (seconds) => {
    const ratios = [];
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(100)) {
      ratios.push(
        ...(await exporter.scrape())
          .all('ratio', { resource: 'bandwidth', shard: '5460' })
          .map((series) => series.value),
      );
    }
    return Math.max(...ratios);
  };
  await sleep(3000);
  const total = (await exporter.scrape()).value('node_commands_total', first);
  await target.primary(0).call('CONFIG', 'RESETSTAT');
  expect(await highest(2)).toBeLessThan(1.3);
  expect((await exporter.scrape()).value('node_commands_total', first)).toBeGreaterThan(total);
  await target.primary(0).kill();
  await target.primary(0).launch();
  expect(await highest(2)).toBeLessThan(1.3);
  expect((await allUp(exporter)).value('node_commands_total', first)).toBeLessThan(total);
});

test('rates trail over their window though nobody scrapes, and leave out the scrapes themselves', async () => {
  const target = await cluster();
  const exporter = await watch(target, '--threshold', '1000000');
  const burst = during(hammer(target.primary(0), ['GET', target.keyOn(0, 'k')]));
  await exporter.scrapeUntil('the burst', (scrape) => ratio(scrape, 'commands') > 100);
  await burst.stop();
  await sleep(3500);
  for (let n = 0; n < 100; n++) await exporter.scrape();
  const scrape = await exporter.scrape();
  expect(scrape.value('shard_bandwidth_bytes_per_second', { shard: '5460' })).toBeLessThan(20_000);
  expect(ratio(scrape, 'commands')).toBeLessThan(20);
});

test('ten shards with a natural spread show it, and get no cause', async () => {
  const target = await cluster({ slots: [1814, ...Array.from({ length: 8 }, () => 1619), 1618] });
  await fillEvenly(target, 200_000, 1000);
  const scrape = await allUp(await watch(target), 10);
  expect(ratio(scrape, 'memory', '1813')).toBeCloseTo(1.11, 1);
  expect(scrape.all('search_progress_ratio')).toEqual([]);
});
