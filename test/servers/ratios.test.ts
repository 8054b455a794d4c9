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
import { LOW_CPU_FLOOR } from '../../scripts/lab/scenarios.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
import { addUser, allUp, caughtUp, cluster, during, ratio, RATIOS_ONLY, watch } from './helpers.js';
import { watchThrough } from './tap.js';

const firstOverOthers = ([first, ...others]: number[]) => first / ((others[0] + others[1]) / 2);

/** The counters in each whole INFO reply of a connection. */
function readingsIn(replies: string) {
  return replies
    .split('# Server\r\n')
    .slice(1)
    .map((text) => {
      const field = (name) => Number(new RegExp(`^${name}:(.*)$`, 'm').exec(text)?.[1] ?? NaN);
      return {
        time: field('server_time_usec'),
        memory: field('used_memory') - field('mem_replication_backlog') - field('mem_clients_slaves'),
        keys: Number(/^db0:keys=(\d+)/m.exec(text)?.[1]),
        cpu:
          field('used_active_time_main_thread') ||
          field('used_cpu_sys_main_thread') + field('used_cpu_user_main_thread'),
        bandwidth: field('total_net_input_bytes') + field('total_net_output_bytes'),
        commands: field('total_commands_processed'),
      };
    });
}

test.for(mainServers())('on $name, ratios are within 2% of INFO and promtool is silent', async (build) => {
  const target = await cluster({ build });
  await plantReferenceCase(target);
  const keys = [0, 1, 2].map((shard) => target.keyOn(shard, 'page:'));
  await fill(target, 3, (n) => ['SET', keys[n], value(500)]);
  // Both sides get the same INFO replies, and so the same interval. This account can run no probe to be left out.
  await addUser(target, 'ratios', RATIOS_ONLY);
  const replies = new Map(target.primaries.map((node) => [node, new Map<object, string>()]));
  const onReply = (text, node, connection) =>
    replies.get(node).set(connection, (replies.get(node).get(connection) ?? '') + text);
  const flags = ['--rate.window', '5m', '--threshold', '1000'];
  const tapped = await watchThrough({ user: 'ratios', onReply }, target, ...flags);
  await allUp(tapped);
  await Promise.all(
    [300_000, 150_000, 200_000].map((calls, shard) => fill(target, calls, () => ['GETRANGE', keys[shard], 0, 99])),
  );
  const measured = await tapped.scrapeUntil('rates', (s) => ratio(s, 'cpu'));
  const fromInfo = target.primaries.map((node) => {
    const total = measured.value('node_commands_total', { redis_node: node.address });
    const isScraped = ({ commands }) => commands === total;
    const all = [...replies.get(node).values()].map(readingsIn).find((each) => each.some(isScraped));
    const [first, last] = [all[0], all.find(isScraped)];
    const rate = (counter) => (last[counter] - first[counter]) / (last.time - first.time);
    return { ...last, cpu: rate('cpu'), bandwidth: rate('bandwidth'), commands: rate('commands') };
  });
  for (const resource of ['memory', 'keys', 'cpu', 'bandwidth', 'commands']) {
    const expected = firstOverOthers(fromInfo.map((shard) => shard[resource]));
    expect(Math.abs(ratio(measured, resource) / expected - 1), resource).toBeLessThan(0.02);
  }

  const exporter = await watch(target, '--threshold', '1000');
  const scrape = await exporter.scrapeUntil(
    'samples and rates',
    (s) => s.all('node_sample_age_seconds').length === 3 && ratio(s, 'cpu') !== undefined,
  );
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
  await caughtUp(target.replicas[0], target.primary(0));
  // Nodes are read a moment apart, which matters less as the window grows. Counted replication would stay.
  for (const resource of ['memory', 'bandwidth'])
    await expect.poll(async () => ratio(await exporter.scrape(), resource)).toBeCloseTo(1, 1);
  const scrape = await exporter.scrape();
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
  const exporter = await watch(target, ...LOW_CPU_FLOOR);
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
  await fill(target, 60_000, (n) => ['GET', `user:${n % 3000}`]);
  during(driveEvenly(target, 3000, 1000));
  const exporter = await watch(target, '--rate.window', '4s');
  const first = { redis_node: target.primary(0).address };
  const highestOfTwenty = async () => {
    const ratios = [];
    await exporter.scrapeUntil('twenty ratios', (scrape) => {
      ratios.push(...scrape.all('ratio', { resource: 'bandwidth', shard: '5460' }).map((series) => series.value));
      return ratios.length === 20;
    });
    return Math.max(...ratios);
  };
  const commands = (scrape) => scrape.value('node_commands_total', first);
  const atStart = commands(await allUp(exporter));
  const total = commands(await exporter.scrapeUntil('steady rates', (s) => commands(s) > atStart + 3000));
  await target.primary(0).call('CONFIG', 'RESETSTAT');
  expect(await highestOfTwenty()).toBeLessThan(1.3);
  expect((await exporter.scrape()).value('node_commands_total', first)).toBeGreaterThan(total);
  // Without its data the shard would be filling, and have no ratios.
  await target.primary(0).call('SAVE');
  await target.primary(0).kill();
  await target.primary(0).launch();
  expect(await highestOfTwenty()).toBeLessThan(1.3);
  expect((await allUp(exporter)).value('node_commands_total', first)).toBeLessThan(total);
});

test('rates trail over their window though nobody scrapes, and leave out the scrapes themselves', async () => {
  const target = await cluster();
  const exporter = await watch(target, '--threshold', '1000000');
  const burst = during(hammer(target.primary(0), ['GET', target.keyOn(0, 'k')]));
  await exporter.scrapeUntil('the burst', (scrape) => ratio(scrape, 'commands') > 100);
  await burst.stop();
  // Nothing but time may pass here, and more of it changes nothing.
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
