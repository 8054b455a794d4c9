// Answers that must hold while the load or the key changes, and in every database.
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { drive, fillEvenly, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { SCENARIO_FLOORS, TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { RATE_LIMITER } from '../../scripts/lab/scenarios/field.js';
import { calls, cluster, commandLog, during, named, readings, watch } from './helpers.js';

const BY_IDLE_TIMES_MS = 90_000;
const [oldest, newest] = [mainServers()[0], mainServers().at(-1)];
const culpritsIn = (scrape) => scrape.all('cause_share', { resource: 'bandwidth' }).map(({ labels }) => labels.culprit);
const adviceIn = (scrape) => scrape.all('cause_info', { resource: 'bandwidth' })[0]?.labels.advice ?? '';

async function diagnose(target, ...flags) {
  const args = ['diagnose', target.url, '--format', 'json', '--window', '2s', '--floor.cpu', '1', ...SCENARIO_FLOORS];
  return JSON.parse((await runCli([...args, ...flags])).stdout).findings;
}

test('a hot key stays named between its bursts, is said to be easing, and is scanned for once', async () => {
  const target = await cluster({ build: oldest });
  const [node, key] = [target.primary(0), target.keyOn(0, 'catalogue:')];
  await plantKey(target, key, 'string', 200_000);
  const burst = () => during(drive(node, 100, () => ['GET', key]));
  const log = await commandLog(node, /lua\] "OBJECT" "IDLETIME"/);
  let traffic = burst();
  const exporter = await watch(target, '--rate.window', '60s', '--floor.cpu', '1');
  await named(exporter, 'hot_key', key, BY_IDLE_TIMES_MS);
  const seen = new Set();
  const until = (what, isEasing) =>
    exporter.scrapeUntil(
      what,
      (scrape) => seen.add(culpritsIn(scrape)[0]) && adviceIn(scrape).includes('easing') === isEasing,
    );
  await traffic.stop();
  await until('the load to ease', true);
  traffic = burst();
  await until('the next burst', false);
  await traffic.stop();
  await until('the load to ease again', true);
  expect([[...seen], (await log()).length]).toEqual([[key], 1]);
});

test('serve and diagnose both give a rate limiter’s traffic to its key, and our own hits are exported', async () => {
  const target = await cluster({ build: oldest });
  const [node, key] = [target.primary(0), target.keyOn(0, 'limit:')];
  await fillEvenly(target, 3000, 100);
  const sha = await node.call('SCRIPT', 'LOAD', RATE_LIMITER);
  const traffic = during(drive(node, 5000, () => ['EVALSHA', sha, 1, key]));
  const flags = ['--floor.bandwidth', '50KB'];
  const [{ causes }] = await diagnose(target, ...flags);
  expect(causes[0]).toMatchObject({ cause: 'hot_key', culprit: key });
  // The script only writes, so every hit from here on is the exporter's.
  const before = await node.info('keyspace_hits');
  const exporter = await watch(target, ...flags, '--floor.cpu', '1');
  await named(exporter, 'hot_key', key, BY_IDLE_TIMES_MS);
  await traffic.stop();
  await exporter.scrapeUntil('the skew to end', (scrape) => culpritsIn(scrape).length === 0);
  await expect
    .poll(async () => {
      const ours = (await exporter.scrape()).value('node_probe_keyspace_hits_total', { redis_node: node.address });
      return (await node.info('keyspace_hits')) - before - ours;
    })
    .toBe(0);
});

test('a list that has grown shows its present length, or none', async () => {
  for (const build of [oldest, newest]) {
    const target = await cluster({ build });
    await plantReferenceCase(target);
    const exporter = await watch(target);
    const bytes = (await named(exporter, 'big_key', 'mylist')).value('big_key_bytes', { key: 'mylist' });
    await plantKey(target, 'mylist', 'list', 20 * MiB, 2000);
    await exporter.scrapeUntil(
      'the new size',
      (scrape) => scrape.value('big_key_bytes', { key: 'mylist' }) > 3 * bytes,
    );
    const length = await target.primary(0).call('LLEN', 'mylist');
    await exporter.scrapeUntil(
      'no old length',
      (s) => (s.value('big_key_elements', { key: 'mylist' }) ?? length) === length,
    );
    expect(exporter.child.alive).toBe(true);
  }
});

test.for([[[]], [TRAFFIC_SAMPLING]])('a key keeps its database, beside a namesake in another (%s)', async ([flags]) => {
  const isValkey = newest.name.startsWith('valkey');
  const target = await cluster({ build: newest, config: isValkey ? { 'cluster-databases': '4' } : {} });
  const [node, db] = [target.primary(0), isValkey ? 2 : 0];
  const [small, large, big] = ['flag:', 'catalogue:', 'export:'].map((prefix) => target.keyOn(0, prefix));
  await fillEvenly(target, 3000, 100);
  await Promise.all([node.call('SET', small, 'on'), node.call('SET', large, 'v')]);
  const other = node.client.duplicate({ db });
  onTestFinished(() => other.disconnect());
  await Promise.all([other.set(large, value(100_000)), other.set(big, value(8 * MiB))]);
  const commands = [
    ['SELECT', db],
    ['GET', large],
    ['SELECT', 0],
    ['GET', small],
  ];
  during(drive(node, 240, (n) => commands[n % commands.length]));
  const findings = await diagnose(target, ...flags);
  const topOf = (resource) => findings.find((finding) => finding.resource === resource).causes[0];
  expect([topOf('bandwidth'), topOf('memory')]).toMatchObject([
    { culprit: large, db },
    { culprit: big, db },
  ]);
  const [{ labels }] = (await named(await watch(target), 'big_key', big)).all('cause_info', { culprit: big });
  expect(labels.confirm).toContain(`'redis://${node.address}${db ? '/2' : ''}' MEMORY USAGE`);
});

test.for(mainServers())('on $name, a replica’s traffic is sampled, and the server ends the feed', async (build) => {
  const target = await cluster({ build, replicasOf: [0] });
  const [[replica], key] = [target.replicas, target.keyOn(0, 'catalogue:')];
  await replica.call(
    'ACL',
    'SETUSER',
    'sampler',
    'on',
    'nopass',
    '~*',
    '+@all',
    '-@admin',
    '-object',
    '+monitor',
    '+client',
    '+cluster',
  );
  for (const node of target.primaries) await node.call('ACL', 'SETUSER', 'sampler', 'on', 'nopass', '~*', '+@all');
  await plantKey(target, key, 'string', 100_000);
  during(drive(replica, 50, () => ['GET', key]));
  const exporter = await watch(target, '--redis.user', 'sampler', '--floor.cpu', '1', ...TRAFFIC_SAMPLING);
  await named(exporter, 'hot_key', key);
  await readings(replica, 1);
  expect([await calls(replica, 'monitor'), await calls(replica, 'xread')]).toEqual([1, 2]);
  expect(await replica.call('CLIENT', 'LIST')).not.toMatch(/flags=\w*O/);
});
