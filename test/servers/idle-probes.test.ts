// What the search for hot keys takes for granted of each server. `npm run saturated` tries it under load.
import { expect, onTestFinished, test } from 'vitest';
import { fill, namesOnFirstShard } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { MONOTONIC } from '../../src/model/clock.js';
import { FirstUses } from '../../src/probes/first-uses.js';
import { Gate } from '../../src/probes/gate.js';
import { Scan } from '../../src/probes/scan.js';
import { NodeLink } from '../../src/redis/link.js';
import { withoutScripts } from './awkward.js';
import { cluster } from './helpers.js';

async function gateTo(target) {
  const endpoint = { host: '127.0.0.1', port: target.primary(0).port, access: {} };
  const gate = new Gate(new NodeLink(endpoint, { cluster: {} }, 10_000, MONOTONIC), 1, MONOTONIC, () => {});
  onTestFinished(() => gate.close());
  await gate.read();
  return gate;
}

async function scanned(gate, likely?) {
  const [scan, keys] = [new Scan(gate, {}, likely), []];
  while (!scan.done) keys.push(...(await scan.next(0)));
  return keys;
}

async function planted(build) {
  const target = await cluster({ build, shards: 1 });
  const names = namesOnFirstShard(target, 'k', 1200);
  await fill(target, names.length, (n) => ['SET', names[n], 'v']);
  return { target, names };
}

test.for([true, false])(
  'a scan gives names of the likely length first, and all once (scripts: %s)',
  async (hasScripts) => {
    const { target, names } = await planted(undefined);
    if (!hasScripts) await withoutScripts(target);
    const seen = (await scanned(await gateTo(target), [3, 3])).map(({ key }) => key);
    expect(new Set(seen.slice(0, 90))).toEqual(new Set(names.slice(10, 100)));
    expect([seen.length, new Set(seen)]).toEqual([names.length, new Set(names)]);
  },
);

test.for(mainServers())(
  'on $name, a race counts none of its own commands, and closes its connections',
  async (build) => {
    const { target } = await planted(build);
    const [gate, node] = [await gateTo(target), target.primary(0)];
    const keys = await scanned(gate);
    const firstUses = new FirstUses(gate);
    const gapsOf = (look) => until('a tick', async () => [await look()].find(({ size }) => size > 0), 120_000);
    const swept = await gapsOf(() => firstUses.sweep(keys));
    const close = await gapsOf(() => firstUses.closely(keys.slice(0, 40)));
    expect([close.size, new Set([...swept.values(), ...close.values()].map(({ unused }) => unused))]).toEqual([
      40,
      new Set([0]),
    ]);
    firstUses.close();
    await until('the connections to close', async () => (await node.info('connected_clients')) === 2);
  },
);

test('a race opens no connection to a node that is short of them, or of memory', async () => {
  for (const [setting, value] of [
    ['maxclients', () => 100],
    ['maxmemory', async (node) => (await node.info('used_memory')) + 2e6],
  ]) {
    const { target } = await planted(undefined);
    await target.primary(0).call('CONFIG', 'SET', setting, await value(target.primary(0)));
    const gate = await gateTo(target);
    expect(await new FirstUses(gate).closely(await scanned(gate))).toBeUndefined();
  }
});
