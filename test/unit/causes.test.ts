// Every cause, on plain evidence.
import { describe, expect, test } from 'vitest';
import { verdict } from '../../src/analysis/causes/explain.js';
import { explainLoad, mergeHotKeys } from '../../src/analysis/load/explain.js';
import { explainMemory } from '../../src/analysis/memory.js';
import { scaleUp } from '../../src/analysis/tag-sizes.js';
import { CAUSE_TITLES } from '../../src/output/titles.js';
import { CASES_BEYOND_KEYS } from './beyond-keys.js';
import { holder, loadEvidence, MiB, named, worker } from './evidence.js';

const key = (name, mebibytes) => ({ key: name, bytes: mebibytes * MiB, db: 0 });

const many = (count, nameOf, mebibytes) => Array.from({ length: count }, (_, n) => key(nameOf(n), mebibytes));
const WORDS = 'alice bob carol dave erin frank grace heidi ivan judy karl lena'.split(' ');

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
  'key_group report:render:*': [holder({ keys: many(12, (n) => `report:render:${n}`, 6) })],
  'key_group inbox:*:all': [holder({ keys: many(12, (n) => `inbox:${WORDS[n]}:all`, 6) })],
  'key_group model:*': [22, 9].map((count) => holder({ keys: many(count, (n) => `model:${n}`, 5) })),
  'key_group index:*': [2, 1].map((count) => holder({ keys: many(count, (n) => `index:${n}`, 70) })),
  'key_group user:*': [holder({ keys: many(6, (n) => `user:9999${n}`, 12) })],
  'key_group import:*': [
    holder({ small: many(2000, (n) => `import:${n}`, 0.0005).map((it) => ({ ...it, weight: 70 })) }),
  ],
  uneven_slots: [holder({ count: 200_000, slots: 8192 }), holder({ slots: 4096 })],
  client_buffers: [holder({ buffers: 70 * MiB })],
  unexplained: [holder({ mean: 2000, keys: [key('index:1', 90)] }), holder({ keys: [key('index:2', 90)] })],
};

describe('memory', () => {
  test.for(Object.entries(MEMORY_CASES))('%s explains all of it', ([expected, [node, peer]]) => {
    const { causes } = memory(node, peer);
    expect([named(causes), verdict(causes, true)[0].share]).toEqual([[expected], expect.closeTo(1, 1)]);
  });

  test('a group counts its outsized keys and not their ordinary namesakes, and leaves out a key that is named alone', () => {
    const { causes } = memory(holder({ keys: [key('user:88888', 60), ...many(12, (n) => `user:9999${n}`, 5)] }));
    expect(named(causes).toSorted()).toEqual(['big_key user:88888', 'key_group user:*']);
    const { subject, share } = causes.find(({ cause }) => cause === 'key_group');
    expect([subject.count, subject.members.includes('user:88888'), share]).toEqual([12, false, expect.closeTo(0.5, 1)]);
  });

  test('an outlier among some of a tag’s keys stands only for itself', () => {
    const small = many(100, (n) => `{t}:${n}`, 0.001);
    expect(scaleUp('{t}', [key('{t}:big', 70)], 5)).toEqual({ tag: '{t}', keys: 1, bytes: 70 * MiB });
    expect(scaleUp('{t}', [key('{t}:big', 70), ...small], 5).bytes / MiB).toBeCloseTo(70.5, 3);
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

function cpu(traffic, commands, peerCommands = {}, { slots = 5461, ...rates } = {}) {
  const node = worker({ cpuSeconds: 0.5, bytesIn: 2e6, bytesOut: 2e6, ...rates }, commands, slots);
  const peer = worker({ cpuSeconds: 0.05, bytesIn: 1e5, bytesOut: 1e5 }, peerCommands);
  return named(explainLoad(loadEvidence('cpu', node, peer), 'cpu', traffic).causes);
}

/** A second of traffic on each of two nodes, as `[command, key, calls, bytes of the key, bytes of each reply]`. */
function bandwidth(own, theirs, { isPeerMeasured = true, slots = 5461 } = {}) {
  const [node, peer] = [own, theirs].map((rows, index) => {
    const commands = {};
    for (const [command, , calls, size, reply = size] of rows)
      commands[command] = [
        (commands[command]?.[0] ?? 0) + calls,
        (commands[command]?.[1] ?? 0) + calls * (1e-6 + reply / 2e9),
      ];
    const bytesOut = rows.reduce((sum, [, , calls, size, reply = size]) => sum + calls * reply, 0);
    const sightings = rows.map(([command, name, calls, size]) =>
      seen(command, name, { calls, times: calls, valueBytes: calls * size }),
    );
    return {
      peer: worker({ cpuSeconds: 0.01, bytesOut }, commands, index === 0 ? slots : 5461),
      traffic: { sightings },
    };
  });
  const diagnosis = explainLoad(
    loadEvidence('bandwidth', node.peer, peer.peer),
    'bandwidth',
    node.traffic,
    isPeerMeasured ? peer : undefined,
  );
  return { ...diagnosis, names: named(diagnosis.causes) };
}

const seen = (command, name?, more = {}) => ({
  command,
  key: name,
  calls: 100,
  times: 100,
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
  uneven_slots: () => cpu({ sightings: [] }, GETS, { get: [5000, 0.002] }, { slots: 54_610 }),
  unexplained: () => cpu({ sightings: [seen('get')] }, GETS),
  'big_key model': () => bandwidth([['get', 'model', 8, 5 * MiB]], []).names,
  'key_group report:*': () =>
    bandwidth(
      Array.from({ length: 15 }, (_, n) => ['get', `report:${n}`, 200, 5000]),
      [],
    ).names,
  connections: () => cpu({ sightings: [] }, { ping: [4000, 0.002] }, {}, { connections: 4000 }),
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

  test.for([
    ['menu', 'rates', 'catalogue'],
    ['page:1', 'page:2', 'page:3'],
  ])('beside two keys that the peer has too, a third as busy as both is named alone: %s', ([first, second, third]) => {
    const twins = [first, second].map((name) => ['get', name, 100, 50_000]);
    const own = [...twins, ['get', third, 200, 50_000]];
    expect(bandwidth(own, twins).names).toEqual([`hot_key ${third}`]);
    expect(bandwidth(own, twins, { isPeerMeasured: false })).toMatchObject({ causes: [], isInDoubt: true });
  });

  test('where two keys could each be behind a command’s replies, the command is named alone', () => {
    const own = [
      ['lrange', 'archive', 100, 10e6, 500],
      ['lrange', 'feed', 100, 100_000],
    ];
    expect(bandwidth(own, []).names).toEqual(['expensive_command lrange']);
  });

  test('the busiest ordinary key does not outrank the slots that bring it', () => {
    const zipf = (total) => Array.from({ length: 200 }, (_, n) => ['get', `user:${n}`, total / (n + 2) / 4.9, 1000]);
    expect(bandwidth(zipf(13_000), zipf(10_000), { slots: 7100 }).names).toEqual(['uneven_slots']);
  });

  test('a reply that the server keeps ready is large though it takes little time', () => {
    const node = worker({ cpuSeconds: 0.05, bytesOut: 20e6 }, { command: [200, 0.002] });
    const evidence = loadEvidence('bandwidth', node, worker({ cpuSeconds: 0.01 }, {}));
    expect(named(explainLoad(evidence, 'bandwidth', { sightings: [] }).causes)).toEqual(['expensive_command command']);
  });

  test('a slow command without keys is not given the bytes that extra reads could have sent', () => {
    const causesOf = (commands) => {
      const node = worker({ cpuSeconds: 0.3, bytesOut: 5e6 }, { keys: [150, 0.2], ...commands });
      const evidence = loadEvidence(
        'bandwidth',
        node,
        worker({ cpuSeconds: 0.01, bytesOut: 1e5 }, { get: [400, 4e-4] }),
      );
      return named(explainLoad(evidence, 'bandwidth', { sightings: [] }).causes);
    };
    expect([{ get: [700, 8e-4] }, { get: [400, 4e-4] }, { zrange: [100, 0.02] }].map(causesOf)).toEqual([
      ['unexplained'],
      ['expensive_command keys'],
      ['expensive_command zrange'],
    ]);
  });

  test.for([
    ['timed too high on both nodes', { mostShare: 0 }],
    ['the only key with room for the rest', { mostShare: 0.1 }],
  ])('a twin that is %s is not blamed beside a hot key that is timed too low', ([, more]) => {
    const busy = (name, bytes, calls) => {
      const pace = { calls, error: calls / 8, mostCalls: calls * 1.25, mostShare: 0, carries: new Map() };
      return { key: name, db: 0, type: 'string', bytes, weight: 1, ...pace };
    };
    const peer = worker({ cpuSeconds: 0.01, bytesIn: 4000, bytesOut: 2e6 }, { get: [100, 2e-4] });
    const node = worker({ cpuSeconds: 0.5, bytesIn: 2e6, bytesOut: 3e6 }, { get: [45_100, 0.02] });
    const own = { busy: [busy('cart', 80, 5000), { ...busy('feed:1', 20_000, 200), ...more }], isWhole: true };
    const onPeer = { peer, traffic: { busy: [busy('feed:2', 20_000, 200)], isWhole: true } };
    const { causes } = explainLoad(loadEvidence('bandwidth', node, peer), 'bandwidth', own, onPeer);
    expect(named(causes)).toEqual(['unexplained', 'hot_key cart']);
  });

  test('a large value is not blamed for bytes that the requests of a flood of small calls account for', () => {
    const pace = { calls: 150, error: 15, mostCalls: 180, mostShare: 0, carries: new Map() };
    const twin = { key: 'menu:1', db: 0, type: 'string', bytes: 20_000, weight: 1, ...pace };
    const peer = worker({ cpuSeconds: 0.01, bytesIn: 4000, bytesOut: 3e6 }, { get: [150, 2e-4] });
    const node = worker({ cpuSeconds: 0.5, bytesIn: 2e6, bytesOut: 4e6 }, { get: [40_150, 0.02] });
    const [own, theirs] = [[twin], []].map((busy) => ({ busy, isWhole: true }));
    const { causes } = explainLoad(loadEvidence('bandwidth', node, peer), 'bandwidth', own, { peer, traffic: theirs });
    expect(named(causes)).toEqual(['unexplained']);
  });

  test('what a script runs belongs to the script', () => {
    const limiter = { evalsha: [20_000, 0.1], time: [20_000, 0.002], incr: [20_000, 0.01] };
    const sightings = [seen('evalsha', 'limit'), seen('time'), seen('incr', 'limit')];
    expect([cpu({ sightings }, limiter), cpu({ sightings: [] }, limiter)]).toEqual([
      ['hot_key limit'],
      ['unexplained'],
    ]);
    expect(cpu({ sightings: [] }, { evalsha: [400, 0.44], hgetall: [400, 0.3] })).toEqual([
      'expensive_command evalsha',
    ]);
  });

  test('a ranked key gets an expensive command only if that works on its type and is in surplus', () => {
    const ranking = (type, seconds) => ({ ranking: [{ key: 'k', type, size: 1e6, seconds, bytes: 2e6 }] });
    const slow = { hgetall: [5, 0.01] };
    expect(cpu(ranking('zset', 0.1), { ...slow, zrevrange: [30_000, 0.1] }, slow)).toEqual(['hot_key k']);
    expect(cpu(ranking('hash', 0.1), { ...slow, hget: [30_000, 0.1] }, slow)).toEqual(['hot_key k']);
    expect(cpu(ranking('hash', 0.4), { hgetall: [400, 0.41] }, slow)).toEqual(['expensive_command hgetall k']);
  });

  test('the head of ordinary traffic is no group where a ranking leaves most of the load unseen', () => {
    const ranked = (key, share) => ({ key, seconds: 0.1 * share, bytes: 5e7 * share });
    const head = Array.from({ length: 31 }, (_, n) => ranked(`user:${n}`, 0.1 / (n + 1.5)));
    const node = worker({ cpuSeconds: 1, bytesIn: 2.5e7, bytesOut: 2.5e7 }, { get: [1e6, 0.1] });
    const evidence = loadEvidence('cpu', node, worker({ cpuSeconds: 0.01 }, { get: [500, 0.0001] }));
    const { causes } = explainLoad(evidence, 'cpu', { ranking: [ranked('user:7773', 0.2), ...head] });
    expect(named(causes)).toEqual(['unexplained', 'hot_key user:7773']);
  });

  test('one stalled call does not single out a key among many that are read alike', () => {
    const ranking = Array.from({ length: 20 }, (_, n) => ({
      key: `cart:${n}`,
      type: 'hash',
      size: 1e5,
      bytes: 1e5,
      seconds: n === 0 ? 0.15 : 0.015,
    }));
    expect(cpu({ ranking }, { hgetall: [300, 0.43] })).toEqual(['expensive_command hgetall']);
  });

  test('a ranking from a second that was far busier than the window still blames the expensive command', () => {
    const ranking = [{ key: 'k', type: 'hash', size: 1e6, seconds: 0.9, bytes: 2e6 }];
    const gets = { get: [1000, 0.002] };
    expect(cpu({ ranking }, { ...gets, hgetall: [300, 0.4] }, gets)).toEqual(['expensive_command hgetall k']);
  });
});

test('no cause lacks a case', () => {
  const cases = { ...MEMORY_CASES, ...LOAD_CASES, ...CASES_BEYOND_KEYS };
  expect(new Set(Object.keys(cases).map((name) => name.split(' ')[0]))).toEqual(new Set(Object.keys(CAUSE_TITLES)));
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
