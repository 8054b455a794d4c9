import { delimiter, dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PATIENT, runCli, startCli } from '../../scripts/lab/exporter.js';
import { drive, fill, fillEvenly, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { Child, until } from '../../scripts/lab/process.js';
import { mainServers, program } from '../../scripts/lab/programs.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { allUp, calls, cluster, during, file, watch } from './helpers.js';

const QUICK = ['--window', '1s', '--floor.memory', '2MiB', ...PATIENT];

async function json(args: string[], env?) {
  const { status, stdout, stderr } = await runCli([...args, ...PATIENT, '--format', 'json'], env);
  expect(stderr).toBe('');
  return { status, ...JSON.parse(stdout) };
}

describe('on the reference case', () => {
  let target: Cluster, elements;
  beforeAll(async () => {
    target = await Cluster.start({ quiet: true });
    await plantReferenceCase(target);
    elements = await target.primary(0).call('LLEN', 'mylist');
  });
  afterAll(() => target.stop());

  test('diagnose names mylist with its type, encoding, size and elements, and exits 1', async () => {
    const { status, stdout, stderr } = await runCli(['diagnose', target.url, ...QUICK]);
    expect([status, stderr]).toEqual([1, '']);
    expect(stdout).toMatch(
      new RegExp(
        `The list \`mylist\` \\(quicklist, [\\d.]+ MiB, ${elements.toLocaleString('en')} elements\\) explains \\d+%`,
      ),
    );
    expect(stdout).toMatch(/5460 .*█{24} .* 1\.7\d× .*◀ skewed[^]*For now: [^]*For good: /);
    expect(stdout).not.toContain('\x1b');
  });

  test('diagnose gives JSON for a cluster named in a config file, and a page that loads nothing', async () => {
    const config = file('clusters.yml', { clusters: [{ name: 'orders', seeds: [target.url] }] });
    expect(await json(['diagnose', 'orders', '--config.file', config, ...QUICK])).toMatchObject({
      status: 1,
      skewed: true,
      findings: [
        {
          shard: '5460',
          node: target.primary(0).address,
          resource: 'memory',
          ratio: expect.closeTo(1.73, 1),
          causes: [{ cause: 'big_key', culprit: 'mylist', elements }],
        },
      ],
    });
    expect((await runCli(['diagnose', 'order', '--config.file', config])).stderr).toContain('Use one of: orders.');
    const { stdout } = await runCli(['diagnose', target.url, ...QUICK, '--format', 'html']);
    expect(stdout).toMatch(/^<!doctype html>[^]*mylist/i);
    expect(stdout).not.toMatch(/<script|src=|https?:/);
  });

  test('diagnose exits 0 when the excess is under the floor, and names a hot key', async () => {
    expect(await json(['diagnose', target.url, '--window', '1s'])).toMatchObject({
      status: 0,
      skewed: false,
      findings: [],
    });
    const key = target.keyOn(2, 'session:alice@mail.example:');
    await plantKey(target, key, 'string', 100_000);
    during(drive(target.primary(2), 50, () => ['GET', key]));
    const { findings } = await json(['diagnose', target.url, '--window', '2s', '--traffic-sampling', 'on']);
    expect(findings).toMatchObject([
      { resource: 'bandwidth', shard: '16383', causes: [{ cause: 'hot_key', culprit: key }] },
    ]);
  });

  test('keys scans one node when asked, and refuses a node that is none of the cluster’s', async () => {
    const { address } = target.primary(1);
    const report = await json(['keys', target.url, '--node', address]);
    expect(report.total_keys).toBe(await target.primary(1).client.dbsize());
    expect(report.keys).toHaveLength(500);
    expect(new Set(report.keys.map(({ node }) => node))).toEqual(new Set([address]));
    expect(await runCli(['keys', target.url, '--node', 'elsewhere:1'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(address),
    });
  });

  test('plan checks a resize, and says when no move and no added shard can help', async () => {
    expect(await json(['plan', target.url, '--shards', '6', '--maxmemory', '16MiB'])).toMatchObject({
      status: 0,
      fits: true,
      oversized: [{ culprit: 'mylist' }],
    });
    expect(await json(['plan', target.url, '--shards', '2', '--maxmemory', '16MiB'])).toMatchObject({
      status: 1,
      fits: false,
      oversized: [],
    });
    const { status, stdout } = await runCli(['plan', target.url, '--shards', '100', '--maxmemory', '8MiB']);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /The key `mylist` takes .*\nNo move and no added shard can fix that.*smallest node that would hold it has 1[01]\.\d MiB/,
    );
  });
});

test('diagnose names a slot that was left open', async () => {
  const target = await cluster();
  const [from, to] = target.primaries;
  await to.call('CLUSTER', 'SETSLOT', 7, 'IMPORTING', await from.id());
  await from.call('CLUSTER', 'SETSLOT', 7, 'MIGRATING', await to.id());
  const args = ['diagnose', target.url, '--window', '200ms'];
  expect((await json(args)).open_slots).toMatchObject([{ slot: 7, from: from.address, to: to.address }]);
  for (const format of ['text', 'html'])
    expect((await runCli([...args, '--format', format])).stdout).toContain(
      `Slot 7 (from ${from.address} to ${to.address}) is half moved`,
    );
});

test('diagnose exits 0 on a balanced cluster, and says which node it left out', async () => {
  const target = await cluster();
  await fillEvenly(target, 30_000, 1000);
  expect(await runCli(['diagnose', target.url, ...QUICK])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No skew'),
  });
  await target.primary(2).kill();
  expect(await runCli(['diagnose', target.url, ...QUICK])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining(`Left out ${target.primary(2).address}`),
    stderr: expect.stringContaining('Skew cannot be ruled out'),
  });
  for (const command of ['keys', 'plan'])
    expect(await runCli([command, target.url])).toMatchObject({ status: 2, stdout: '' });
});

test.for(mainServers())(
  'on $name, keys lists the largest keys exactly and estimates tags and prefixes well',
  async (build) => {
    const target = await cluster({ build });
    await fillEvenly(target, 150_000, 20);
    await fill(target, 100_000, (n) => ['SET', `cart:{item}:${n}`, value(100)]);
    const nasty = Buffer.from('=cmd|\x1b[31m\xff\n', 'latin1');
    await plantKey(target, nasty, 'zset', 2 * MiB);
    await target.ownerOf(nasty).call('EXPIRE', nasty, 600);
    await fill(target, 600, (n) => ['SET', `doc:${n}`, value(n < 499 ? 5000 : 300)]);
    const report = await json(['keys', target.url, '--scan.budget', '1']);
    expect(report).toMatchObject({ status: 0, total_keys: 250_601, partial: false, estimated: true });
    expect(report.keys[0]).toMatchObject({
      key: '=cmd|\\x1b[31m\\xff\\x0a',
      type: 'zset',
      elements: 2097,
      ttl_ms: expect.closeTo(600_000, -5),
    });
    expect(new Set(report.keys.slice(1).map(({ key }) => key))).toEqual(
      new Set(Array.from({ length: 499 }, (_, n) => `doc:${n}`)),
    );
    expect(report.hash_tags[0]).toMatchObject({ tag: '{item}', keys: expect.closeTo(100_000, -4) });
    expect(report.prefixes.find(({ prefix }) => prefix === 'user:').keys).toBeCloseTo(150_000, -4);
    expect(
      (await runCli(['keys', target.url, '--format', 'csv', '--top', '1', '--scan.budget', '1'])).stdout.split('\n')[1],
    ).toMatch(/^'=cmd/);
  },
);

test('Ctrl-C during a scan prints what was found, marked as partial', async () => {
  const target = await cluster({ shards: 1 });
  await fillEvenly(target, 400_000, 10);
  // After the part that it may do at once, this budget leaves the scan running for many minutes.
  const scanning = startCli(['keys', target.url, '--scan.budget', '0.001', '--format', 'json']);
  await until('more keys than are listed', async () => (await calls(target.primary(0), 'memory')) > 5000);
  scanning.signal('SIGINT');
  await scanning.exited;
  const report = JSON.parse(scanning.stdout);
  expect([report.partial, report.keys.length]).toEqual([true, 500]);
  expect(report.total_keys).toBeLessThan(400_000);
});

test('carrying out the printed commands of a plan gives the predicted ratio', async () => {
  const password = 'hunter2';
  const target = await cluster({ config: { requirepass: password }, client: { password } });
  await fillEvenly(target, 30_000, 1000);
  const tags = Array.from({ length: 60 }, (_, n) => target.keyOn(0, `{tenant${n}-`, '}'));
  await fill(target, 15_000, (n) => ['SET', `${tags[Math.floor(Math.sqrt(n) / 2.05)]}:\xff ${n}`, value(1000)]);
  const env = { REDIS_PASSWORD: password };
  const plan = await json(['plan', target.url], env);
  expect(plan.ratio_before).toBeGreaterThan(2);
  expect(plan.ratio_after).toBeLessThanOrEqual(1.05);
  expect(plan.moves.length).toBeLessThan(60);

  const { stdout } = await runCli(['plan', target.url], env);
  expect(stdout).not.toContain(password);
  expect(stdout).not.toContain('--cluster');
  expect(stdout).toContain((await runCli(['plan', target.url, '--format', 'sh'], env)).stdout.split('\nmove ')[0]);
  const PATH = `${dirname(program('redis-cli'))}${delimiter}${process.env.PATH}`;
  const shell = new Child('sh', ['-c', `${stdout.slice(stdout.indexOf('\n(\n'))}echo "Still here, after $?"`], {
    env: { PATH, REDISCLI_AUTH: password },
  });
  expect(await shell.exited, shell.stdout + shell.stderr).toBe(0);
  expect(shell.stdout, shell.stderr).toContain('Every move is done.\nStill here, after 0');
  const exporter = await watch(target, '--redis.password-file', file('password', password));
  const highest = async () =>
    Math.max(...(await allUp(exporter)).all('ratio', { resource: 'memory' }).map((series) => series.value));
  // The buffers of the moves take a moment to go.
  await expect.poll(highest).toBeCloseTo(plan.ratio_after, 1);
  const scrape = await allUp(exporter);
  expect(scrape.all('node_keys').reduce((sum, series) => sum + series.value, 0)).toBe(45_000);
});
