// From a real skewed cluster, through the exporter and Prometheus, to Alertmanager's webhook.
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { query, startAlertmanager, startPrometheus } from '../../scripts/lab/monitoring.js';
import { drive, fill, hammer, plantKey, plantReferenceCase, together, value } from '../../scripts/lab/plant.js';
import { Child, stopAll, until } from '../../scripts/lab/process.js';
import { ROOT } from '../../scripts/lab/programs.js';
import { LOW_CPU_FLOOR, SCENARIO_FLOORS, SCENARIOS, TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { addUser, allUp, cluster, during, named, spreadExcess, watch } from './helpers.js';

async function monitor(exporters, floors = []) {
  onTestFinished(stopAll);
  const { address, delivered } = await startAlertmanager();
  const { stdout: rules } = await runCli(['rules', '--sustain', '10s', ...SCENARIO_FLOORS, ...floors]);
  const prometheus = await startPrometheus({
    targets: exporters.map((exporter) => exporter.address),
    rules,
    alertmanager: address,
  });
  const arrival = (alertname, status) =>
    until(
      `${alertname} ${status}`,
      () => delivered.find((alert) => alert.labels.alertname === alertname && alert.status === status),
      90_000,
    );
  /** Waits until Prometheus has seen the condition hold for so many seconds, in each of its series. */
  const heldFor = (condition: string, seconds: number) =>
    until(
      `${seconds} seconds of ${condition}`,
      async () => (await query(prometheus, `min(count_over_time((${condition})[5m:1s])) >= ${seconds}`))[0],
      60_000,
    );
  return { delivered, arrival, heldFor };
}

test('memory, CPU and bandwidth alerts name their culprits, are one each under two exporters, and resolve', async () => {
  const target = await cluster();
  await plantReferenceCase(target);
  const [hot, large] = [target.keyOn(1, 'views:'), target.keyOn(2, 'catalogue:')];
  await plantKey(target, large, 'string', 100_000);
  const traffic = during(
    together([hammer(target.primary(1), ['INCR', hot]), drive(target.primary(2), 100, () => ['GET', large])]),
  );
  const exporters = await Promise.all([0, 1].map(() => watch(target, ...TRAFFIC_SAMPLING, ...LOW_CPU_FLOOR)));
  // An alert that fires before its search has ended is delivered without a culprit.
  for (const exporter of exporters) {
    await named(exporter, 'big_key', 'mylist');
    for (const key of [hot, large]) await named(exporter, 'hot_key', key);
  }
  const { delivered, arrival } = await monitor(exporters, LOW_CPU_FLOOR);

  const expected = [
    [
      'RedisSkewMemory',
      '5460',
      /holds 1\.\d+ times the memory of its peers.*The list `mylist` explains \d+%.*more shards will not help/,
    ],
    ['RedisSkewCPU', '10922', `hot key \`${hot}\``],
    ['RedisSkewBandwidth', '16383', `hot key \`${large}\``],
  ] as const;
  for (const [name, shard, description] of expected) {
    const alert = await arrival(name, 'firing');
    expect(alert.labels.shard).toBe(shard);
    expect(alert.annotations.description).toMatch(description);
  }
  await Promise.all([traffic.stop(), target.primary(0).call('DEL', 'mylist')]);
  for (const [name, shard] of expected) expect((await arrival(name, 'resolved')).labels.shard).toBe(shard);
  expect(
    delivered.filter(({ labels, status }) => labels.alertname === 'RedisSkewMemory' && status === 'firing'),
  ).toHaveLength(1);
});

test('a scale-out from 3 to 6 shards raises no alert', async () => {
  const target = await cluster();
  // Few slots hold the data, so that the test need not move half of all 16,384.
  const tags = [0, 1, 2].flatMap((shard) => Array.from({ length: 20 }, (_, n) => target.keyOn(shard, `{t${n}-`, '}')));
  await fill(target, 60_000, (n) => ['SET', `${tags[n % 60]}:${n}`, value(1000)]);
  const exporter = await watch(target);
  await allUp(exporter);
  const { delivered, heldFor } = await monitor([exporter]);
  const added = [await target.addPrimary(), await target.addPrimary(), await target.addPrimary()];
  for (let step = 0; step < 10; step++) {
    for (const [shard, primary] of added.entries()) {
      await target.moveSlots([Number(await primary.call('CLUSTER', 'KEYSLOT', tags[shard * 20 + step]))], primary);
    }
    // The first half of the moves leaves skew for longer than an alert needs to fire and arrive.
    if (step < 5) await heldFor('max(redis_skew_ratio{resource="memory"}) > 1.2', 3 * (step + 1));
  }
  await heldFor('count(redis_skew_node_keys == 10000) == 6', 3);
  expect((await exporter.scrape()).all('ratio', { resource: 'memory' })).toHaveLength(6);
  expect(delivered).toEqual([]);
});

test('a cache with every shard full and one giant key raises RedisSkewCrowded', async () => {
  const scenario = SCENARIOS['big-key-in-full-cache'];
  const target = await cluster(scenario.cluster);
  await scenario.plant(target);
  const exporter = await watch(target);
  await named(exporter, 'big_key', 'mylist');
  const { delivered, arrival } = await monitor([exporter]);
  const alert = await arrival('RedisSkewCrowded', 'firing');
  expect([alert.labels.shard, alert.annotations.description]).toEqual(['5460', expect.stringContaining('`mylist`')]);
  expect(new Set(delivered.map(({ labels }) => labels.alertname))).toEqual(new Set(['RedisSkewCrowded']));
});

test('two exporters that search for a long time raise no CPU or bandwidth alert', async () => {
  const target = await cluster();
  await spreadExcess(target, 500_000);
  // One scans by script and one by pipeline, which has far more traffic.
  await addUser(target, 'plain', ['on', 'nopass', '~*', '+@all', '-@scripting']);
  const exporters = await Promise.all([watch(target), watch(target, '--redis.user', 'plain')]);
  const { delivered, arrival, heldFor } = await monitor(exporters);
  await arrival('RedisSkewMemory', 'firing');
  // Longer than an alert needs to fire and arrive. The scans may have ended since.
  await heldFor('count(redis_skew_search_progress_ratio{resource="memory",state="searching"} > 0) == 2', 14);
  for (const exporter of exporters) expect(exporter.child.stderr).not.toMatch(/The (expensive command|hot key)/);
  expect(new Set(delivered.map(({ labels }) => labels.alertname))).toEqual(new Set(['RedisSkewMemory']));
});

test('the demo shows the alert and leaves nothing running', async () => {
  const demo = new Child(process.execPath, ['--import', 'tsx', 'scripts/demo.ts', '--exit'], { cwd: ROOT });
  expect(await demo.exited, demo.stderr).toBe(0);
  expect(demo.stdout).toMatch(
    /FIRING RedisSkewMemory \(warning, shard 5460\).*\n.*holds 1\.7\d times.*The list `mylist` explains/,
  );
  await expect(fetch(/Metrics +(\S+)/.exec(demo.stdout)[1])).rejects.toThrow('fetch failed');
});
