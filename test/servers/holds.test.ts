// Keyspaces on which a careless probe holds the server. `npm run bench -- harm` times holds; here their causes are counted.
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import type { KeyspaceName } from '../../scripts/lab/awkward.js';
import { COMMANDS } from '../../scripts/lab/harm.js';
import { drive, fill, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { awkward, searchEnded, withoutScripts } from './awkward.js';
import { calls, cluster, commandLog, during, named, readings, watch } from './helpers.js';

test.for([true, false])(
  'a stream that is slow to size is sized once by each command (scripts: %s)',
  async (hasScripts) => {
    const target = await awkward('a stream with 800,000 consumers', undefined, 1);
    const [node, key] = [target.primary(0), target.keyOn(0, 'events:')];
    if (!hasScripts) await withoutScripts(target);
    const sizings = await commandLog(node, new RegExp(`"MEMORY" "USAGE" "${key}"`));
    const exporter = await watch(target, '--rate.window', '1s');
    await named(exporter, 'big_key', key, 60_000);
    await readings(node, 12);
    await COMMANDS.keys(target);
    expect(await sizings()).toHaveLength(2);
    await node.call('UNLINK', key);
    await exporter.scrapeUntil('the stream to be forgotten', ({ text }) => !text.includes(key));
  },
);

test('RANDOMKEY is not used on a sparse table, where one call can take long', async () => {
  const target = await awkward('a sparse table during a fork', undefined, 0.3);
  await named(await watch(target, '--scan.budget', '0.5'), 'big_key', 'mylist', 60_000);
  expect(await calls(target.primary(0), 'randomkey')).toBe(0);
  expect(await calls(target.primary(1), 'randomkey')).toBeGreaterThan(0);
});

test.for<[KeyspaceName, RegExp, number]>([
  ['two million keys expire at once', /"RANDOMKEY"$/, 25],
  ['a hash of 1.5 million fields', /"MEMORY" "USAGE" \S+ "SAMPLES" "\d{3}/, 1],
])('%s: no call holds more than a few of the commands that are slow there', async ([name, slow, most]) => {
  const target = await awkward(name);
  const log = await commandLog(target.primary(0), new RegExp(`"INFO" "cpu"$|${slow.source}`));
  await named(await watch(target, '--scan.budget', '1'), 'big_key', 'mylist', 90_000);
  // Each call lies between two readings of the CPU clock.
  const counts = [0];
  for (const line of await log()) {
    if (slow.test(line)) counts[counts.length - 1]++;
    else counts.push(0);
  }
  const seen = counts.filter(Boolean);
  expect(seen[0]).toBe(1);
  expect(Math.max(...seen)).toBeLessThanOrEqual(most);
});

test('traffic is sampled once for a hot key, again for the next, and never after a large value', async () => {
  const target = await cluster({ build: mainServers()[0] });
  const node = target.primary(0);
  await node.call('ACL', 'SETUSER', 'default', '-@admin', '+monitor', '+cluster');
  const keys = ['first:', 'second:', 'third:'].map((prefix) => target.keyOn(0, prefix));
  await fill(target, 3, (n) => ['SET', keys[n], value(100_000)]);
  let hot = 0;
  during(drive(node, 50, () => ['GET', keys[hot]]));
  const exporter = await watch(target, ...TRAFFIC_SAMPLING, '--floor.cpu', '1');
  await named(exporter, 'hot_key', keys[0]);
  hot = 1;
  await named(exporter, 'hot_key', keys[1], 60_000);
  expect(await calls(node, 'monitor')).toBe(2);
  await exporter.stop();

  const blob = randomBytes(300_000);
  during(drive(node, 300, (n) => ['SET', keys[2], n % 30 === 0 ? blob : 'v']));
  const wary = await watch(target, ...TRAFFIC_SAMPLING, '--floor.cpu', '1');
  await searchEnded(wary, 'bandwidth');
  await until('its sample', async () => (await calls(node, 'monitor')) >= 3);
  // Long enough for two more tries.
  await readings(node, 14);
  expect(await calls(node, 'monitor')).toBe(3);
});
