import { expect, test } from 'vitest';
import {
  broadcasting,
  CALM,
  CASES_BEYOND_KEYS,
  GETS,
  inVersion,
  NOTHING_SEEN,
  ofLoad,
  ofMemory,
  sampled,
} from './beyond-keys.js';
import { connection, holder, MiB, withReading, worker } from './evidence.js';

test.for(Object.entries(CASES_BEYOND_KEYS))('%s is the only cause', ([expected, diagnose]) =>
  expect(diagnose()).toEqual([expected]),
);

test('subscribers are not blamed before a search has ruled the keys out, unless their connections count the bytes', () => {
  const node = broadcasting({ prices: 30 });
  const counted = (bytes) => ({ ...node, connections: [connection('ticker', { calls: 0, bytes, channels: 1 })] });
  expect([node, counted(6e6), counted(10)].map((one) => ofLoad('bandwidth', one, NOTHING_SEEN))).toEqual([
    ['unexplained'],
    ['pubsub prices'],
    ['unexplained'],
  ]);
});

test('a channel is not named where a pattern could have had the messages, or the peers have as many subscribers', () => {
  expect(ofLoad('bandwidth', broadcasting({ prices: 30 }, 30, 1))).toEqual(['pubsub']);
  const { channels, reading } = broadcasting({ prices: 30 });
  expect(ofLoad('bandwidth', broadcasting({ prices: 30 }), undefined, { ...CALM, channels, reading })).not.toContain(
    'pubsub prices',
  );
});

test('a flood of messages that nobody gets is the command’s, and not a quiet channel’s', () => {
  const { channels, reading } = broadcasting({ settings: 1 });
  const node = worker({ cpuSeconds: 0.3, bytesIn: 2e7, bytesOut: 1.8e5 }, { ...GETS, publish: [20_000, 0.1] });
  expect(ofLoad('cpu', { ...node, channels, reading })).toEqual(['expensive_command publish']);
});

test('a hot key on a replica is not called ordinary reads, nor is anything before the search', () => {
  const node = worker({ cpuSeconds: 0.3, bytesIn: 1e6, bytesOut: 3e6 }, { get: [30_000, 0.03] });
  const ranking = Array.from({ length: 30 }, (_, n) => ({ key: `user:${n}`, seconds: 1e-5, bytes: 1000 }));
  const traffics = [sampled('banner'), NOTHING_SEEN, { ranking }];
  expect(traffics.flatMap((traffic) => ofLoad('cpu', withReading(node, { isReplica: true }), traffic))).toEqual([
    'hot_key banner',
    'unexplained',
    'unexplained',
  ]);
});

test('another version is no cause before the scan has ended, nor for a big key', () => {
  const peer = inVersion('8.8.0', 1000);
  const withKey = withReading(holder({ keys: [{ key: 'mylist', bytes: 70 * MiB, db: 0 }] }), { version: '7.0.15' });
  expect(ofMemory(inVersion('7.0.15', 1300), peer)).toEqual(['unexplained']);
  expect(ofMemory(withKey, peer, true)).toEqual(['big_key mylist']);
});

test('one slow reader among many connections is still a matter of buffers', () => {
  const [node, peer] = [
    withReading(holder({ buffers: 70 * MiB }), { clients: 110 }),
    withReading(holder(), { clients: 100 }),
  ];
  expect(ofMemory(node, peer)).toEqual(['client_buffers']);
});

test.for([
  ['spin on a lock', { exists: [9000, 0.004] }, 0],
  ['count in a shared integer', { incrby: [9000, 0.004] }, 9000],
])('where clients %s that idle times do not show, their script is named', ([, inner, changes]) => {
  const node = worker(
    { cpuSeconds: 0.3, bytesIn: 1e6, bytesOut: 2e5, changes },
    { ...GETS, evalsha: [9000, 0.05], ...inner },
  );
  expect([ofLoad('cpu', node), ofLoad('cpu', node, NOTHING_SEEN)]).toEqual([
    ['expensive_command evalsha'],
    ['unexplained'],
  ]);
});

const busy = (key, bytes, calls, more = {}) => ({
  key,
  db: 0,
  type: 'string',
  bytes,
  weight: 1,
  calls,
  error: calls / 20,
  mostCalls: calls,
  mostShare: 0,
  carries: new Map(),
  ...more,
});

test('what is left of the excess goes to subscribers, and not to a key that merely has room for it', () => {
  const node = broadcasting({ prices: 30 });
  node.commands.set('get', { calls: 1400, seconds: 0.002 });
  const traffic = { busy: [busy('menu', 20_000, 5, { mostShare: 0.3 })], isWhole: true };
  expect(ofLoad('bandwidth', node, traffic)).toEqual(['pubsub prices']);
});

test('subscribers that have been idle are not blamed', () => {
  const connections = [connection('ticker', { channels: 1, idleSeconds: 40 })];
  expect(ofLoad('bandwidth', { ...broadcasting({ prices: 30 }), connections })).not.toContain('pubsub prices');
});

test('large requests beside many small reads are the redirected ones, and no reply of KEYS', () => {
  const commands = { get: [41_000, 0.03], keys: [100, 0.1] };
  const node = worker({ cpuSeconds: 0.5, bytesIn: 21e6, bytesOut: 5e5, redirects: 500 }, commands);
  expect(ofLoad('bandwidth', node, NOTHING_SEEN)).toEqual(['redirects']);
});

test('a channel whose subscribers were miscounted is still named', () => {
  expect(ofLoad('bandwidth', broadcasting({ prices: undefined, settings: 1 }))).toEqual(['pubsub prices']);
});

test('the replies to a subscriber that also reads keys are no messages', () => {
  const connections = [connection('cache', { calls: 300, bytes: 6e6, channels: 1 })];
  expect(ofLoad('bandwidth', { ...broadcasting({ prices: 30 }), connections }, NOTHING_SEEN)).toEqual(['unexplained']);
});
