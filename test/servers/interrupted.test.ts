// Searches that are interrupted at their worst moment.
import { expect, test } from 'vitest';
import { drive, fill, MiB, plantKey, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { addUser, calls, caughtUp, cluster, during, SAMPLER, spreadExcess } from './helpers.js';
import { watchThrough } from './tap.js';

/** Moves half of each of 50 slots, and leaves their migrations open. */
async function beginMigrations(source, destination) {
  const slots = [];
  for (let slot = 0; slots.length < 50; slot += 50) {
    const keys = await source.call('CLUSTER', 'GETKEYSINSLOT', slot, 100);
    if (keys.length < 2) continue;
    await destination.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
    await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await destination.id());
    await source.call('MIGRATE', '127.0.0.1', destination.port, '', 0, 30_000, 'KEYS', ...keys.slice(keys.length / 2));
    slots.push(slot);
  }
  return slots;
}

test.for(mainServers())('on $name, a search survives a migration and a failover midway', async (build) => {
  const target = await cluster({ build, replicasOf: [0] });
  const [source, destination] = target.primaries;
  await spreadExcess(target, 50_000);
  const slots = await beginMigrations(source, destination);
  let [allowedScans, isHeld] = [5, false];
  const onRequest = async (text, node) => {
    if (node !== source || !/SCAN|EVAL/.test(text)) return;
    const scans = await calls(source, 'scan');
    isHeld = scans > allowedScans;
    await until('the next scan to be allowed', () => scans <= allowedScans);
  };
  const allowScans = (count) => ([allowedScans, isHeld] = [count, false]);
  const exporter = await watchThrough({ onRequest }, target, '--scan.budget', '0.5', '--floor.memory', '1MiB');
  await until('the scan to be under way', () => isHeld);
  await target.moveSlots(slots, destination);
  allowScans(10);
  await until('the scan to go on', () => isHeld);

  // Planted only now, so that no lucky draw ends the search before it is interrupted.
  // One large write, whose buffer a promoted Redis 8.8 goes on reporting as in use.
  const key = '{mylist}:log';
  await plantKey(target, key, 'string', 60 * MiB);
  await caughtUp(target.replicas[0], source);
  await target.failOver(0, 0, 'TAKEOVER');
  allowScans(Infinity);
  const scrape = await exporter.scrapeUntil(
    'the culprit',
    (s) => s.value('cause_share', { culprit: key, redis_node: target.primary(0).address }),
    60_000,
  );
  expect(scrape.all('cause_share', { resource: 'memory' })).toHaveLength(1);
});

test.for(mainServers())(
  'on $name, an exporter that freezes during a traffic sample leaves no growing buffer',
  async (build) => {
    const target = await cluster({ build });
    const [node, key] = [target.primary(0), target.keyOn(0, 'page:')];
    await addUser(target, 'sampler', SAMPLER);
    await plantKey(target, key, 'string', 100_000);
    during(drive(node, 50, () => ['GET', key]));
    const onRequest = async (text) => text.startsWith('MONITOR') && (await exporter).child.signal('SIGSTOP');
    const exporter = watchThrough({ user: 'sampler', onRequest }, target, ...TRAFFIC_SAMPLING);
    await exporter;
    await until('the sample', () => calls(node, 'monitor'));
    await expect.poll(() => node.call('CLIENT', 'LIST')).not.toMatch(/flags=\w*O/);
    const before = await node.info('used_memory');
    await fill(target, 400, () => ['SET', key, value(100_000)]);
    expect((await node.info('used_memory')) - before).toBeLessThan(5 * MiB);
  },
);
