// Hot keys from idle times and LFU counters, on simulated nodes.
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { Dice } from '../../scripts/lab/dice.js';
import { explainLoad } from '../../src/analysis/load/explain.js';
import { loadEvidence, named } from './evidence.js';
import { simulatedNode } from './simulated-node.js';

const series = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const ordinary = (more = {}) => ({ keys: series('user:', 400), rate: 1000, zipf: true, ...more });
const one = (key, rate, more = {}) => ({ keys: [key], rate, ...more });

// The search draws its sample of keys with this.
beforeEach(() => {
  const dice = new Dice(1);
  vi.spyOn(Math, 'random').mockImplementation(() => dice.next());
});

async function watch(flows, rounds, options) {
  const simulated = simulatedNode(flows, options);
  await simulated.node.gate.read();
  const search = simulated.node.traffic.busyKeys();
  while (search.roundsSinceScan < rounds) await search.step(false);
  return { ...simulated, search, peer: simulated.evidence, traffic: search.traffic };
}

async function diagnose(resource, extra, common = [ordinary()], { rounds = 14, seed = 1, ...options } = {}) {
  const own = await watch([...common, ...extra], rounds, { ...options, seed });
  const onPeer = await watch(common, rounds, { ...options, seed: -seed });
  const explain = () =>
    explainLoad(loadEvidence(resource, own.evidence, onPeer.evidence), resource, own.search.traffic, onPeer);
  const diagnosis = explain();
  return { ...diagnosis, names: named(diagnosis.causes), own, explain };
}

describe.for([
  ['at random', {}],
  ['in batches', { everyMs: 10.3 }],
])('calls that come %s', ([, timing]) => {
  const background = ordinary(timing);
  const twins = ['menu', 'rates'].map((key) => one(key, 100, { bytes: 50_000, ...timing }));
  const list = (key, bytes, reply) =>
    one(key, 100, { command: 'lrange', type: 'list', bytes, reply, seconds: reply / 5e8, ...timing });
  const CASES = {
    'hot_key banner': ['cpu', [one('banner', 4000, timing)]],
    'hot_key user:300': ['bandwidth', [one('user:300', 100, { bytes: 50_000, ...timing })]],
    'hot_key catalogue': ['bandwidth', [one('catalogue', 200, { bytes: 50_000, ...timing })], twins],
    'key_group report:*': ['bandwidth', [{ keys: series('report:', 15), rate: 3000, bytes: 2000, ...timing }]],
    'hash_tag {cart}': ['bandwidth', [{ keys: series('{cart}:', 500), rate: 3000, bytes: 2000, ...timing }]],
    'expensive_command hgetall cart': [
      'cpu',
      [one('cart', 200, { command: 'hgetall', type: 'hash', bytes: 300_000, seconds: 1e-3, ...timing })],
    ],
  };

  test.for(Object.entries(CASES))('%s is the only cause', async ([expected, [resource, extra, common = []]]) => {
    const { names, causes } = await diagnose(resource, extra, [background].concat(common));
    expect([names, causes[0].share]).toEqual([[expected], expect.closeTo(1, 0.4)]);
  });

  test('a long list that is read in part is not blamed for a short one that is read whole', async () => {
    const { names } = await diagnose(
      'bandwidth',
      [list('archive', 10e6, 500), list('feed', 100_000, 100_000)],
      [background],
    );
    expect(names.join()).toMatch(/^expensive_command lrange( feed)?$/);
  });

  test.for([
    ['more of the ordinary traffic', { ...background, zipf: false, rate: 4000 }],
    ['a key that does not exist', one('gone', 4000, { isAbsent: true, ...timing })],
  ])('a busy key is not blamed for %s', async ([, flow]) => {
    const { names } = await diagnose('cpu', [flow, one('config', 150, timing)], [background]);
    expect(names).toEqual(['unexplained']);
  });

  test('a large bitmap is not taken to be sent whole', async () => {
    const bitmap = one('online', 500, { command: 'setbit', bytes: 10e6, reply: 4, ...timing });
    const { names } = await diagnose(
      'bandwidth',
      [bitmap, one('catalogue', 100, { bytes: 50_000, ...timing })],
      [background],
    );
    expect(names.filter((name) => name !== 'unexplained')).toEqual(['hot_key catalogue']);
  });
});

test('keys that hold one shared integer are not told apart, but a lone one is named', async () => {
  const hot = one('flag:on', 4000, { bytes: 50, isShared: true });
  const cold = { keys: series('flag:', 50), rate: 0, bytes: 50, isShared: true };
  expect((await diagnose('cpu', [hot, cold])).names).toEqual(['unexplained']);
  expect((await diagnose('cpu', [hot])).names).toEqual(['hot_key flag:on']);
});

test('large keys that nobody uses are not blamed for the traffic of one that does not exist', async () => {
  const cold = { keys: series('export:', 30), rate: 0, bytes: 20e6 };
  const { node, evidence } = simulatedNode([ordinary(), cold, one('gone', 4000, { isAbsent: true, reply: 1000 })]);
  node.ledger.note(cold.keys.map((key) => ({ key, db: 0, bytes: cold.bytes })));
  await node.gate.read();
  const search = node.traffic.busyKeys();
  while (search.roundsSinceScan < 14) await search.step(false);
  const { causes } = explainLoad(
    loadEvidence('bandwidth', evidence, simulatedNode([ordinary()]).evidence),
    'bandwidth',
    search.traffic,
  );
  expect(causes).toEqual([]);
});

test('a timer that keeps step with the clock is not taken to be quick, but is named where nothing else could be', async () => {
  const timer = (key, rate, bytes) => one(key, rate, { bytes, everyMs: 1000 / rate, phaseMs: 6 });
  const names = async (...flows) => (await diagnose('bandwidth', flows, undefined, { cronMs: 1 })).names;
  expect(await names(timer('cron', 1, 200_000), one('catalogue', 100, { bytes: 50_000 }))).toEqual([
    'hot_key catalogue',
  ]);
  expect(await names(timer('model', 8, 5e6))).toEqual(['big_key model']);
});

test('the tick is found on a server that does not give its time', async () => {
  expect((await diagnose('cpu', [one('banner', 4000)], undefined, { hasTime: false })).names).toEqual([
    'hot_key banner',
  ]);
});

test('a search waits for a child process, during which no key looks used', async () => {
  const { names, own } = await diagnose('cpu', [one('banner', 4000)], undefined, { isForked: (ms) => ms < 20_000 });
  expect([names, own.scripted.clock.time > 30_000]).toEqual([['hot_key banner'], true]);
});

test('following the known keys scans nothing, outlasts a pause, and notices that one has cooled', async () => {
  const { own, explain } = await diagnose('cpu', [one('banner', 4000)]);
  const [hot, { calls, clock }] = [own.flows.at(-1), own.scripted];
  const after = async (rounds) => {
    for (let round = 0; round < rounds; round++) await own.search.step(true);
    return named(explain().causes);
  };
  calls.length = 0;
  hot.dueAt = clock.time + 1500;
  expect([await after(1), await after(3)]).toEqual([['hot_key banner'], ['hot_key banner']]);
  hot.rate = 1;
  expect(await after(4)).toEqual(['unexplained']);
  expect(calls.flatMap(({ requests }) => requests).filter(([command]) => command === 'SCAN')).toEqual([]);
});

test.for([
  ['that still rises', 5, 14],
  ['that is at its top', 255, 240],
])('under LFU, a key with a counter %s is named', async ([, count, rounds]) => {
  const common = [ordinary({ keys: series('user:', 50), rate: 300 })];
  const options = { policy: 'allkeys-lfu', count, rounds };
  expect((await diagnose('bandwidth', [one('catalogue', 2000, { bytes: 2000 })], common, options)).names).toEqual([
    'hot_key catalogue',
  ]);
});
