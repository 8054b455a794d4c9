import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { aclBlock, aclOfVersion, grant, optionalGrant, urlAsSkew } from '../../scripts/lab/acl.js';
import { runCli } from '../../scripts/lab/exporter.js';
import { drive, fill, fillEvenly, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { availableServers, mainServers } from '../../scripts/lab/programs.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { allUp, cluster, during, logged, named, ratio, serve, watch } from './helpers.js';

const asSkew = (target, ...flags) => serve(['--redis.addr', urlAsSkew(target), ...flags]);

async function plantHotKey(target) {
  const key = target.keyOn(1, 'catalogue:');
  await plantKey(target, key, 'string', 100_000);
  return { key, traffic: drive(target.primary(1), 50, () => ['GET', key]) };
}

test.for(availableServers())('on $name, the documented ACL lines do what the docs say', async (build) => {
  const target = await cluster({ build });
  await plantReferenceCase(target);
  const { key, traffic } = await plantHotKey(target);
  during(traffic);

  await grant(target, aclBlock('ratios'));
  const connections = () => target.primary(0).info('total_connections_received');
  const connectionsBefore = await connections();
  const blind = await asSkew(target);
  const limited = await blind.scrapeUntil('a limited search', (s) =>
    s.value('search_progress_ratio', { resource: 'memory', state: 'limited' }),
  );
  expect(ratio(limited, 'memory')).toBeGreaterThan(1.5);
  expect(limited.all('node_probe_permitted', { probe: 'scan' })[0].value).toBe(0);
  expect(logged(blind, 'warn').filter((line) => line.includes('The probe scan '))).toHaveLength(1);
  await blind.stop();
  const refusals = await target.primary(0).call('ACL', 'LOG', 100);
  expect(refusals.length).toBeGreaterThan(3);
  // CLIENT is tried on each connection and once more on that of the probes, and several probes use CLUSTER or SCAN.
  const tries = { client: (await connections()) - connectionsBefore + 1, cluster: 3, scan: 2 };
  for (const [, count, , , , , , command] of refusals)
    expect(count, command).toBeLessThanOrEqual(tries[command.split('|')[0]] ?? 1);

  await grant(target, aclBlock('common'));
  await grant(target, aclOfVersion(build.name));
  const exporter = await asSkew(target);
  expect(
    (await named(exporter, 'big_key', 'mylist')).value('big_key_elements', { key: 'mylist', key_type: 'list' }),
  ).toBe(await target.primary(0).call('LLEN', 'mylist'));
  await exporter.stop();
  const account = new Redis({
    port: target.primary(0).port,
    host: '127.0.0.1',
    username: 'skew',
    password: 'PASSWORD',
    protocol: 2,
  });
  for (const command of [
    ['LRANGE', 'mylist', 0, 0],
    ['DEL', 'mylist'],
    ['CONFIG', 'GET', '*'],
    ['EVAL', "return redis.call('LPOP', 'mylist')", 0],
  ]) {
    await expect(account.call(...command)).rejects.toThrow(/NOPERM|can't run|ACL/);
  }
  account.disconnect();

  const hasHotKeys = build.name === 'redis-8.8';
  await grant(target, optionalGrant(hasHotKeys ? 'hotkeys' : 'monitor'));
  const scrape = await named(await asSkew(target, ...(hasHotKeys ? [] : TRAFFIC_SAMPLING)), 'hot_key', key);
  const probe = hasHotKeys ? 'hotkeys' : 'traffic_sample';
  expect(scrape.value('node_probe_permitted', { probe, redis_node: target.primary(1).address })).toBe(1);
});

describe('managed services, as ACLs', () => {
  const COMMON = '-config -debug -acl -sync -psync -save -bgsave';
  const PROFILES = {
    elasticache: `${COMMON} -@scripting`,
    memorydb: `${COMMON} -module`,
    memorystore: `${COMMON} -client`,
    'azure-cache': '-config -debug -save -bgsave',
    'azure-managed': '-readonly -@scripting -cluster +cluster|nodes',
  };
  let target: Cluster, hot, tag;
  const as = async (user, rules) => {
    await grant(target, `ACL SETUSER ${user} on nopass ~* +@all ${rules}`);
    return ['--redis.user', user];
  };
  beforeAll(async () => {
    target = await Cluster.start({ quiet: true });
    await plantReferenceCase(target);
    tag = target.keyOn(0, '{item', '}');
    await fill(target, 20_000, (n) => ['SET', `${tag}:${n}`, value(200)]);
    hot = await plantHotKey(target);
  });
  afterAll(() => hot.traffic.stop().then(() => target.stop()));

  test.for(Object.entries(PROFILES))('%s names every cause', async ([name, rules]) => {
    const flags = await as(name, rules);
    const exporter = await watch(target, ...flags);
    await named(exporter, 'big_key', 'mylist');
    await named(exporter, 'hash_tag', tag);
    await named(exporter, 'hot_key', hot.key, 90_000);
    const { stdout } = await runCli(['keys', target.url, ...flags, '--format', 'json', '--top', '1']);
    expect(JSON.parse(stdout).keys[0].key).toBe('mylist');
  });

  test('without MEMORY, MONITOR and SLOWLOG, ratios work and nothing is blamed', async () => {
    const flags = await as('serverless', `${COMMON} -memory -object -monitor -slowlog -@admin +cluster|nodes`);
    const exporter = await watch(target, ...flags);
    const scrape = await exporter.scrapeUntil(
      'limited searches',
      (s) => s.all('search_progress_ratio', { state: 'limited' }).length >= 2,
    );
    expect(ratio(scrape, 'memory')).toBeGreaterThan(1.5);
    expect(new Set(scrape.all('cause_share').map(({ labels }) => labels.cause))).toEqual(new Set(['unexplained']));
    expect(await runCli(['keys', target.url, ...flags])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Permit SCAN and MEMORY USAGE'),
    });
  });
});

test('slot statistics, where a server keeps them, name a big key without a scan and a hot key without a sample', async () => {
  const builds = mainServers().filter(({ name }) => /redis-8|valkey/.test(name));
  for (const build of builds.length > 0 ? builds : mainServers()) {
    const hasStats = builds.includes(build);
    const target = await cluster({ build, config: hasStats ? { 'cluster-slot-stats-enabled': 'yes' } : {} });
    await fillEvenly(target, 150_000, 10);
    await plantKey(target, 'mylist', 'list', 10 * MiB);
    const { key, traffic } = await plantHotKey(target);
    during(traffic);
    await grant(target, `ACL SETUSER stats on nopass ~* +@all ${hasStats ? '-@admin' : ''}`);
    const exporter = await watch(target, '--redis.user', 'stats', ...(hasStats ? [] : TRAFFIC_SAMPLING));
    await named(exporter, 'big_key', 'mylist');
    await named(exporter, 'hot_key', key);
    const scanned = (await target.primary(0).client.info('commandstats')).includes('cmdstat_scan');
    expect(scanned && hasStats && build.name.startsWith('redis')).toBe(false);
    await allUp(exporter);
  }
});
