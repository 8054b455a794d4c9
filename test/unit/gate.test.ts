import fc from 'fast-check';
import { expect, test } from 'vitest';
import { askEach, askFirst } from '../../src/probes/ask.js';
import { loggedKeys } from '../../src/probes/commands.js';
import { readHotKeys } from '../../src/probes/hotkeys.js';
import { measureClosely, measureKeys } from '../../src/probes/sizes.js';
import { TrafficWatch } from '../../src/probes/traffic-watch.js';
import { bytesOf, Refusal } from '../../src/redis/reply.js';
import { scriptedNode } from './scripted-node.js';

const MiB = 2 ** 20;
const rankHotKeys = async (gate) => (await readHotKeys(gate)).ranking;
const names = (count) => Array.from({ length: count }, (_, n) => `key:${n}`);
const memory = (used, max, more = '') =>
  `used_memory:${used}\r\nmaxmemory:${max}\r\nmaxmemory_policy:noeviction\r\n${more}`;

test('however slow each item is, no call takes longer than one item or 2 ms, and every item is answered', async () => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 20_000 }), fc.nat(1500), async (microseconds, count) => {
      const node = scriptedNode(([, n], work) => (work(microseconds / 1e6), n));
      const items = Array.from({ length: count }, (_, n) => n);
      expect(await askEach(node.gate, 'key_ttl', items, (n) => ['PTTL', n])).toEqual(items);
      expect(Math.max(...node.calls.map(({ seconds }) => seconds))).toBeLessThan(
        Math.max(0.002, microseconds / 0.99e6),
      );
    }),
    { numRuns: 30 },
  );
});

test('calls run one at a time, and a cheap probe beside a close measurement does not hide its cost', async () => {
  const node = scriptedNode((request, work) => (request[3] ? (work(request[4] * 2e-7), 1e8) : 100));
  await Promise.all([
    measureClosely(node.gate, { key: 'index', db: 0 }),
    ...[1, 2, 3].map(() => measureKeys(node.gate, names(2000))),
  ]);
  expect(node.mostRunning).toBe(1);
  expect(Math.max(...node.calls.map(({ seconds }) => seconds))).toBeGreaterThan(0.001);
  expect(Math.max(...node.calls.map(({ seconds }) => seconds))).toBeLessThan(0.0035);
});

test('a list is fetched only as far as the node has room for its entries', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 50_000 }),
      fc.integer({ min: 600_000, max: 1e8 }),
      async (length, free) => {
        const node = scriptedNode(
          (request) => Array(Math.min(700, request[3])).fill('k'.repeat(length)),
          memory(1e9 - free, 1e9),
        );
        const { entries, isWhole } = await askFirst(node.gate, 'slot_keys', 2000, (count) => [
          'CLUSTER',
          'GETKEYSINSLOT',
          1,
          count,
        ]);
        expect(bytesOf(entries)).toBeLessThan(Math.min(free / 4, 256 * 1024) + 100);
        expect(isWhole).toBe(entries.length === 700 && node.calls.at(-1).requests[0][3] > 700);
        expect(isWhole || length > 50).toBe(true);
      },
    ),
    { numRuns: 40 },
  );
});

test('a name that the node has no room for is not sent back to it', async () => {
  const node = scriptedNode(() => 50, memory(9e6, 1e7));
  const sized = await measureKeys(node.gate, ['a', 'b'.repeat(1e6)]);
  expect(sized).toMatchObject([
    { key: 'a', bytes: 50 },
    { bytes: 1e6, wholeName: { bytes: 1e6 } },
  ]);
  expect(node.calls.flatMap(({ requests }) => requests)).toEqual([['MEMORY', 'USAGE', 'a', 'SAMPLES', 32]]);
});

test('a permission is tried with one request, logged once, and tried again after five minutes', async () => {
  const node = scriptedNode(() => new Refusal('NOPERM no'));
  const tries = [];
  for (const minutes of [0, 4, 2]) {
    node.clock.time += minutes * 60_000;
    await Promise.all([measureKeys(node.gate, names(500)), measureKeys(node.gate, names(500))]);
    tries.push(node.calls.flatMap(({ requests }) => requests).length);
  }
  expect([tries, node.logged]).toEqual([[1, 1, 2], ['memory_usage']]);
});

test('a call that fails is charged to the budget, and its probe rests longer each time until it works', async () => {
  let isBroken = true;
  const node = scriptedNode(
    (_, work) => {
      if (isBroken) throw (work(0.01), new Error('dropped'));
      return 1;
    },
    '',
    0.02,
  );
  for (; node.calls.length < 12; node.clock.time += 100)
    await expect(node.gate.one('scan', ['SCAN', 0])).rejects.toThrow(/dropped|rests/);
  const gaps = node.calls.slice(1).map(({ at }, n) => Math.floor((at - node.calls[n].at) / 1000));
  expect(gaps).toEqual([0, 0, 1, 2, 4, 8, 16, 32, 60, 60, 60]);
  [isBroken, node.clock.time] = [false, node.clock.time + 60_000];
  await node.gate.one('scan', ['SCAN', 0]);
  await node.gate.one('scan', ['SCAN', 0]);
  expect(node.calls.at(-1).at - node.calls.at(-2).at).toBeLessThan(1);

  const stalled = scriptedNode(
    ([command], work) => {
      if (command === 'SCAN') throw (work(10), new Error('no answer'));
      return 1;
    },
    '',
    0.02,
  );
  await expect(stalled.gate.one('scan', ['SCAN', 0])).rejects.toThrow('no answer');
  await stalled.gate.one('key_ttl', ['PTTL', 'k']);
  expect(stalled.calls[1].at).toBeGreaterThan(45_000);
});

test('a key that was slow to size is sized again only after an hour in which memory changed', async () => {
  const node = scriptedNode(
    ([command, , key], work) => (command === 'TYPE' ? 'stream' : key === 'events' ? (work(0.05), 100 * MiB) : 60),
    memory(200 * MiB, 0),
  );
  const sizings = () => node.calls.filter(({ seconds }) => seconds > 0.01).length;
  const sizeAfter = async (minutes, used) => {
    [node.clock.time, node.info] = [node.clock.time + minutes * 60_000, memory(used * MiB, 0)];
    await node.gate.look();
    const sized = await measureKeys(node.gate, [...names(20), 'events']);
    return [sized.at(-1).bytes / MiB, sizings()];
  };
  await Promise.all([sizeAfter(0, 200), sizeAfter(0, 200)]);
  expect(await measureClosely(node.gate, { key: 'events', db: 0 })).toBeUndefined();
  expect(await sizeAfter(30, 140)).toEqual([40, 1]);
  expect(await sizeAfter(600, 210)).toEqual([100, 1]);
  expect(await sizeAfter(1, 300)).toEqual([100, 2]);
});

test('a large list that happened to be in a slow call is still sized', async () => {
  const node = scriptedNode(([command], work) =>
    command === 'TYPE' ? 'list' : (work(node.calls.length === 1 ? 0.006 : 0), node.calls.length * MiB),
  );
  await measureKeys(node.gate, ['mylist']);
  expect(await measureKeys(node.gate, ['mylist'])).toMatchObject([{ bytes: 3 * MiB }]);
});

function hotKeysNode(info, { mayReset = true, isTakenOver = false } = {}) {
  let session;
  const node = scriptedNode((request) => {
    const age = node.clock.time - session?.at;
    if (request[1] === 'START') return ((session = { at: node.clock.time, keys: request.at(-3) }), 'OK');
    if (request[1] === 'RESET') return mayReset ? ((session = undefined), 'OK') : new Refusal('NOPERM no');
    const startedAt = Math.round(session?.at) + (isTakenOver && age > 1000 ? 1000 : 0);
    return session
      ? [
          [
            'tracking-active',
            Number(age < 1000),
            'collection-start-time-unix-ms',
            startedAt,
            'collection-duration-ms',
            1000,
            'by-net-bytes',
            ['banner', 9],
          ],
        ]
      : null;
  }, info);
  return Object.assign(node, { session: () => session });
}

test('HOTKEYS is sized to the free memory and cleaned up, also when the gate closes meanwhile', async () => {
  for (const [free, keys] of [
    [1e9, 32],
    [900_000, 8],
  ]) {
    const node = hotKeysNode(memory(2e9 - free, 2e9));
    const ranking = rankHotKeys(node.gate);
    while (!node.session()) await Promise.resolve();
    expect(node.session().keys).toBe(keys);
    await node.gate.close();
    expect([node.session(), node.isClosed, await ranking]).toEqual([
      undefined,
      true,
      [{ key: 'banner', seconds: 0, bytes: 9 }],
    ]);
  }
});

test('a node that is nearly full gets only the commands that it has run before', async () => {
  const node = scriptedNode(() => 50, memory(2e9 - 300_000, 2e9, 'cmdstat_memory|usage:calls=1,usec=1\r\n'));
  expect([await rankHotKeys(node.gate), await measureKeys(node.gate, ['a'])]).toEqual([
    undefined,
    [{ key: 'a', db: 0, bytes: 50 }],
  ]);
  expect([node.calls.length, node.logged]).toEqual([1, ['hotkeys']]);
});

test('HOTKEYS leaves another’s session alone, and the least behind where it may not reset', async () => {
  const [takenOver, restricted] = [hotKeysNode('', { isTakenOver: true }), hotKeysNode('', { mayReset: false })];
  expect([await rankHotKeys(takenOver.gate), takenOver.session().keys]).toEqual([undefined, 32]);
  expect([(await rankHotKeys(restricted.gate)).length, restricted.session().keys]).toEqual([1, 1]);
});

test('Valkey’s HOTKEYS is read as it stands, and no session is started', async () => {
  const node = scriptedNode(() => [['key', 'banner', 'db', 2, 'qps', 9000]]);
  expect(await readHotKeys(node.gate)).toEqual({ counted: [{ key: 'banner', db: 2, calls: 9000 }] });
  expect(node.calls.flatMap(({ requests }) => requests)).toEqual([['HOTKEYS', 'GET']]);
  expect(await readHotKeys(scriptedNode(() => []).gate)).toEqual({});
});

test('slow log entries from before the server’s clock was set back are not recent', async () => {
  const entries = [
    [3, 9000, 'old'],
    [2, 9000, 'old'],
    [1, 5390, 'new'],
    [0, 5390, 'new'],
  ].map(([id, at, key]) => [id, at, 20_000, ['HGETALL', key], '', '']);
  const node = scriptedNode(
    ([command, , count]) => (command === 'SLOWLOG' ? entries.slice(0, count) : new Refusal('ERR unknown')),
    'server_time_usec:5400000000',
  );
  expect((await loggedKeys(node.gate, 60)).map(({ key }) => key)).toEqual(['new']);
});

test('one traffic sample serves until the traffic changes, the episode ends or its key falls idle', async () => {
  let [idle, feeds, argument] = [0, 0, 'v'];
  const node = scriptedNode(([command]) => (command === 'OBJECT' ? idle : 100));
  node.link.stream = async (_text, _ms, onData) => {
    feeds++;
    onData(Buffer.from(`+1.1 [0 127.0.0.1:1] "SET" "banner" "${argument}"\r\n`.repeat(5)));
  };
  const watch = new TrafficWatch(node.gate, 60_000);
  const feedsAfter = async (seconds, calls) => {
    node.clock.time += seconds * 1000;
    await watch.sightings(new Map([['bytesIn', calls * 30]]), new Map([['set', { calls, seconds: 0 }]]));
    return feeds;
  };
  // The trailing rate climbs for a window.
  for (const calls of [250, 500, 750, 1000, 1000, 1100, 900, 1000]) expect(await feedsAfter(15, calls)).toBe(1);
  expect(await feedsAfter(30, 2500)).toBe(2);
  expect(await feedsAfter(600, 2500)).toBe(3);
  idle = 5;
  expect(await feedsAfter(30, 2500)).toBe(4);
  argument = 'v'.repeat(200_000);
  for (const seconds of [30, 30, 86_400]) expect(await feedsAfter(seconds, 2500)).toBe(5);
});
