// Keyspaces on which a careless probe evicts keys, touches them or makes writes fail.
import { expect, test } from 'vitest';
import { coldKeys, type KeyspaceName, leaveFree, plantBackground } from '../../scripts/lab/awkward.js';
import { PATIENT, runCli } from '../../scripts/lab/exporter.js';
import { COMMANDS, harmOf } from '../../scripts/lab/harm.js';
import { drive, fill, MiB, plantKey, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { SCENARIO_FLOORS } from '../../scripts/lab/scenarios.js';
import { awkward, searchEnded, withoutScripts } from './awkward.js';
import { calls, cluster, during, named, watch } from './helpers.js';
import { watchThrough } from './tap.js';

const NO_HARM = { evicted: 0, oomErrors: 0, idleTimesReset: 0 };
const builds = mainServers();
const newest = builds.findLast(({ name }) => name.startsWith('redis')) ?? builds[0];

/** Every command in turn. */
async function harmOfAll(target) {
  return harmOf(
    target,
    async () => {
      const exporter = await watch(target, '--scan.budget', '1');
      await named(exporter, 'big_key', 'mylist', 60_000);
      await Promise.all(['memory', 'bandwidth'].map((resource) => searchEnded(exporter, resource)));
      exporter.child.signal('SIGTERM');
      await exporter.child.exited;
      for (const command of [['diagnose', '--window', '1s', ...SCENARIO_FLOORS], ['keys'], ['plan']]) {
        // The largest budget is the least gentle, and the quickest.
        const { status, stderr } = await runCli([...command, target.url, '--scan.budget', '1', ...PATIENT]);
        expect(status, stderr).toBeOneOf([0, 1]);
      }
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

const hotKeysSession = async (node) => /tracking-active:(\d)/.exec(await node.client.info('hotkeys'))?.[1];

test('with 900 KB free no write fails, and no HOTKEYS session stays', async () => {
  const target = await awkward('900 KB free under noeviction', newest);
  const node = target.primary(0);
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
  expect([harm, await hotKeysSession(node)]).toMatchObject([NO_HARM, undefined]);
});

test.for(builds.filter(({ name }) => name === 'redis-8.8'))(
  'on $name, SIGTERM in the midst of a HOTKEYS session leaves none behind',
  async (build) => {
    const target = await cluster({ build });
    const node = target.primary(0);
    during(await plantBackground(target));
    let interrupted;
    const onRequest = async (text) => {
      if (interrupted || !text.includes('HOTKEYS') || (await hotKeysSession(node)) !== '1') return;
      interrupted = (await exporter).child;
      interrupted.signal('SIGTERM');
    };
    const exporter = watchThrough({ onRequest }, target);
    await until('a session', () => interrupted);
    expect([await interrupted.exited, await hotKeysSession(node)]).toEqual([0, undefined]);
  },
);

test('a node that a few more commands would fill is left alone', async () => {
  const target = await cluster();
  const node = target.primary(0);
  // Large replies come and go in the node's memory, so only writes with tiny ones run.
  await (await plantBackground(target)).stop();
  const counter = target.keyOn(0, 'views:');
  during(drive(node, 100, () => ['INCR', counter]));
  await leaveFree(node, 'noeviction', () => 500_000);
  const exporter = await watch(target);
  await exporter.scrapeUntil('the search', (s) => s.value('search_progress_ratio', { state: 'limited' }));
  expect(await node.client.info('errorstats')).not.toContain('OOM');
  expect([await calls(node, 'memory'), exporter.child.stderr]).toEqual([
    0,
    expect.stringContaining('so near its maxmemory'),
  ]);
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
