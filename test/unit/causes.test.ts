// Every cause, on plain evidence.
import { describe, expect, test } from 'vitest';
import { verdict } from '../../src/analysis/causes/explain.js';
import { explainLoad, mergeHotKeys } from '../../src/analysis/load/explain.js';
import { explainMemory } from '../../src/analysis/memory.js';
import { ADVICE } from '../../src/output/advice.js';
import { culpritOf } from '../../src/output/culprit.js';
import { parseInfo } from '../../src/redis/info.js';

const MiB = 2 ** 20;
const named = (causes) => verdict(causes, true).map((cause) => `${cause.cause} ${culpritOf(cause, 'whole')}`.trim());

/** A node of 100,000 keys of 1,000 bytes, and whatever else is listed. */
function holder({ keys = [], tags = [], count = 100_000, mean = 1000, slots = 5461, buffers = 0, unseen = 0 } = {}) {
  const extra = [...keys, ...tags].reduce((sum, { bytes }) => sum + bytes, 0) + buffers + unseen;
  const reading = { ...parseInfo(''), keys: count, usedMemory: count * (mean + 8) + extra, clientBuffers: buffers };
  return { address: 'a:1', reading, rates: new Map(), slots, keys, tags, ordinaryKeyBytes: mean };
}

const key = (name, mebibytes) => ({ key: name, bytes: mebibytes * MiB, db: 0 });

function memory(node, peer = holder(), isSearched = true) {
  const skew = { excess: node.reading.usedMemory - peer.reading.usedMemory, crowded: false };
  return explainMemory({ skew, node, peers: [peer, peer] }, { peer, isSearched });
}

const MEMORY_CASES = {
  'big_key mylist': [holder({ keys: [key('mylist', 70)] })],
  'big_key export:1': [
    holder({ keys: [key('index:1', 90), key('export:1', 70)] }),
    holder({ keys: [key('index:2', 90)] }),
  ],
  'big_key {cart}:all': [holder({ keys: [key('{cart}:all', 70)] })],
  'hash_tag {cart}': [holder({ tags: [{ tag: '{cart}', keys: 5000, bytes: 70 * MiB }] })],
  'hash_tag {doc}': [holder({ keys: [1, 2, 3].map((n) => key(`{doc}:${n}`, 25)) })],
  uneven_slots: [holder({ count: 200_000, slots: 8192 }), holder({ slots: 4096 })],
  client_buffers: [holder({ buffers: 70 * MiB })],
  unexplained: [holder({ mean: 2000, keys: [key('index:1', 90)] }), holder({ keys: [key('index:2', 90)] })],
};

describe('memory', () => {
  test.for(Object.entries(MEMORY_CASES))('%s explains all of it', ([expected, [node, peer]]) => {
    const { causes } = memory(node, peer);
    expect([named(causes), verdict(causes, true)[0].share]).toEqual([[expected], expect.closeTo(1, 1)]);
  });

  test('more slots are no cause where they hold no more keys', () => {
    expect(named(memory(holder({ mean: 2000, slots: 8192 }), holder({ slots: 4096 })).causes)).toEqual(['unexplained']);
  });

  test('a key is not named while the peer could hide its twin', () => {
    const [node, peer] = [holder({ keys: [key('mylist', 70)], unseen: 60 * MiB }), holder({ unseen: 60 * MiB })];
    expect(memory(node, peer, false)).toMatchObject({ causes: [], isInDoubt: true });
    expect(named(memory(node, peer, true).causes)).toEqual(['big_key mylist']);
  });
});

/** Commands are pairs of calls and seconds, a second. */
function worker(cpuSeconds, bytes, commands, slots = 5461) {
  const byName = new Map(Object.entries(commands).map(([name, [calls, seconds]]) => [name, { calls, seconds }]));
  const calls = [...byName.values()].reduce((sum, command) => sum + command.calls, 0);
  const rates = new Map(Object.entries({ cpuSeconds, bytesIn: bytes, bytesOut: bytes, commands: calls }));
  return { ...holder({ slots }), rates, commands: byName };
}

function cpu(traffic, commands, peerCommands = {}, slots = 5461) {
  const [node, peer] = [worker(0.5, 2e6, commands, slots), worker(0.05, 1e5, peerCommands)];
  return named(explainLoad({ skew: { value: 0.5, excess: 0.45 }, node, peers: [peer] }, 'cpu', traffic).causes);
}

const seen = (command, name?, more = {}) => ({
  command,
  key: name,
  calls: 100,
  requestBytes: 3000,
  valueBytes: 0,
  ...more,
});
const GETS = { get: [50_000, 0.02] };

const LOAD_CASES = {
  'hot_key banner': () => cpu({ sightings: [seen('get', 'banner')] }, GETS),
  'hash_tag {cart}': () => cpu({ sightings: [1, 2, 3].map((n) => seen('get', `{cart}:${n}`)) }, GETS),
  'expensive_command hgetall cart:7': () => cpu({ sightings: [seen('hgetall', 'cart:7')] }, { hgetall: [400, 0.44] }),
  'expensive_command keys': () => cpu({ sightings: [] }, { keys: [100, 0.44] }),
  uneven_slots: () => cpu({ sightings: [] }, GETS, { get: [5000, 0.002] }, 54_610),
  unexplained: () => cpu({ sightings: [seen('get')] }, GETS),
  'big_key model': () => {
    const [node, peer] = [worker(0.1, 0, { get: [8, 0.02] }), worker(0.05, 0, {})];
    node.rates.set('bytesOut', 40 * MiB);
    const sightings = [seen('get', 'model', { calls: 8, valueBytes: 40 * MiB })];
    const skew = { value: 40 * MiB, excess: 40 * MiB };
    return named(explainLoad({ skew, node, peers: [peer] }, 'bandwidth', { sightings }).causes);
  },
};

describe('load', () => {
  test.for(Object.entries(LOAD_CASES))('%s is the only cause', ([expected, diagnose]) =>
    expect(diagnose()).toEqual([expected]),
  );

  test('a hot key inside transactions, after a PING, is blamed and not those commands', () => {
    const commands = { ping: [20_000, 0.002], multi: [20_000, 0.002], incr: [20_000, 0.02], exec: [20_000, 0.05] };
    const sightings = [seen('ping'), seen('multi'), seen('incr', 'views'), seen('exec')];
    expect(cpu({ sightings }, commands)).toEqual(['hot_key views']);
    expect(cpu({ sightings: [seen('ping')] }, { ping: [50_000, 0.01] })).toEqual(['expensive_command ping']);
  });

  test('a ranked key gets an expensive command only if that works on its type and is in surplus', () => {
    const ranking = (type, seconds) => ({ ranking: [{ key: 'k', type, size: 1e6, seconds, bytes: 2e6 }] });
    const slow = { hgetall: [5, 0.01] };
    expect(cpu(ranking('zset', 0.1), { ...slow, zrevrange: [30_000, 0.1] }, slow)).toEqual(['hot_key k']);
    expect(cpu(ranking('hash', 0.1), { ...slow, hget: [30_000, 0.1] }, slow)).toEqual(['hot_key k']);
    expect(cpu(ranking('hash', 0.4), { hgetall: [400, 0.41] }, slow)).toEqual(['expensive_command hgetall k']);
  });

  test('a ranking from a second that was far busier than the window still blames the expensive command', () => {
    const ranking = [{ key: 'k', type: 'hash', size: 1e6, seconds: 0.9, bytes: 2e6 }];
    const gets = { get: [1000, 0.002] };
    expect(cpu({ ranking }, { ...gets, hgetall: [300, 0.4] }, gets)).toEqual(['expensive_command hgetall k']);
  });
});

test('no cause lacks a case', () => {
  const covered = Object.keys({ ...MEMORY_CASES, ...LOAD_CASES }).map((name) => name.split(' ')[0]);
  expect(new Set(covered)).toEqual(new Set(Object.keys(ADVICE)));
});

test('a hot key that one search knows only from the slow log keeps the bandwidth that the other measured', () => {
  const logged = { key: 'cart', command: 'hgetall', cpu: 0.3, bandwidth: 0 };
  const sampled = { ...logged, cpu: 0.25, bandwidth: 5e6 };
  for (const order of [
    [logged, sampled],
    [sampled, logged],
  ])
    expect(mergeHotKeys(order)).toEqual([{ ...logged, bandwidth: 5e6 }]);
});
