// From how a culprit is used to what we advise.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { usageOf } from '../../src/analysis/usage.js';
import { LIBRARIES, stemsAmong } from '../../src/model/libraries.js';
import { adviceFor } from '../../src/output/advice/advice.js';
import { GentleReads } from '../../src/search/gentle-reads.js';
import { worker } from './evidence.js';
import { scriptedNode } from './scripted-node.js';

const BACKGROUND = { get: 1000, set: 100 };
const [BULLMQ] = LIBRARIES;

/** `extra` are the calls a second beyond the peer's, with `changes` for those that wrote something. */
function advise(resource, cause, traits = {}, { changes = 0, bytesIn = 0, ...extra } = {}) {
  const nodeOf = (more, changed) => {
    const names = Object.keys({ ...BACKGROUND, ...more });
    const commands = Object.fromEntries(
      names.map((name) => [name, [(BACKGROUND[name] ?? 0) + (more[name] ?? 0), 0.001]]),
    );
    return {
      ...worker({ changes: 100 + changed, bytesIn: more === extra ? bytesIn : 0 }, commands),
      commandsSeen: new Set(names),
    };
  };
  const evidence = { skew: { resource }, node: nodeOf(extra, changes), peers: [nodeOf({}, 0)] };
  const used = { share: 1, ...cause, ...usageOf({ share: 1, ...cause }, [{ share: 1 }], traits, evidence) };
  return { ...adviceFor(used, { resource }), figure: used.figure?.count };
}

const hot = { cause: 'hot_key', subject: { kind: 'key', key: 'k' } };
const big = (elements) => ({ cause: 'big_key', subject: { kind: 'key', key: 'k', facts: { elements } } });
const tag = { cause: 'hash_tag', subject: { kind: 'tag', tag: '{q}' } };
const command = (name) => ({ cause: 'expensive_command', subject: { kind: 'command', command: name } });
const VALUE = { type: 'string', bytes: 5000 };
const queue = (waiting, finished, delayed = 0) => ({ library: BULLMQ, jobs: { waiting, finished, delayed } });
const stream = (pending, unread, consumers = 3) => ({ type: 'stream', groups: { pending, unread, consumers } });

test.for([
  ['a value that is read', 'cache_reads', hot, VALUE, { get: 5000 }],
  ['a large value that is seldom read, beside our own questions', 'cache_reads', hot, VALUE, { get: 40, pttl: 1 }],
  ['a large value that is seldom written', 'inspect', hot, VALUE, { get: 3, set: 8, bytesIn: 8e6 }],
  ['a value that is read and often written', 'inspect', hot, VALUE, { get: 5000, set: 1000, changes: 1000 }],
  ['a small value that soon expires', 'inspect', hot, { type: 'string', bytes: 90, ttlMs: 9000 }, { get: 5000 }],
  ['a value that a script reads', 'inspect', hot, VALUE, { evalsha: 5000, get: 5000 }],
  ['a key with a small part of the excess', 'inspect', { ...hot, share: 0.3 }, VALUE, { get: 5000 }],
  ['a counter', 'spread_writes', hot, VALUE, { incr: 5000, changes: 5000 }],
  ['a rate limiter', 'spread_writes', hot, VALUE, { evalsha: 900, set: 900, incrby: 900, pttl: 900, changes: 900 }],
  ['a redlock', 'back_off', hot, {}, { evalsha: 5000, exists: 4900, set: 50, del: 50, changes: 100 }],
  ['a redlock whose key is not known', 'back_off', command('evalsha'), {}, { evalsha: 5000, exists: 5000 }],
  ['a redlock that unlocks after each try', 'back_off', hot, VALUE, { evalsha: 9000, exists: 4400, get: 4600 }],
  ['a value that is read if it exists', 'cache_reads', hot, VALUE, { exists: 5000, get: 5000 }],
  ['SET NX that mostly fails', 'back_off', hot, VALUE, { set: 5000, changes: 20 }],
  ['a lock that is mostly free', 'inspect', hot, VALUE, { set: 2500, del: 2500, changes: 5000 }],
  ['a value that is written', 'spread_writes', hot, VALUE, { set: 5000, changes: 5000 }],
  ['a busy queue', 'spread_writes', tag, queue(5, 0), { evalsha: 5000 }],
  ['a tag that plain commands read', 'vary_tag', tag, {}, { get: 5000 }],
  ['a tag beside scripts', 'inspect', tag, {}, { evalsha: 1 }],
  ['a tag beside transactions', 'inspect', tag, {}, { multi: 1, exec: 1 }],
  ['a tag beside MGET', 'inspect', tag, {}, { mget: 1 }],
  ['HGETALL beside a counter', 'smaller_requests', command('hgetall'), {}, { hgetall: 100, incr: 5000 }],
  ['topology requests', 'fix_client', command('cluster slots'), {}, {}],
])('under load, %s gets %s', ([, remedy, cause, traits, extra]) => {
  expect(advise('cpu', cause, traits, extra).remedyName).toBe(remedy);
});

test.for([
  ['a backlog', ['drain', 14_739], tag, queue(14_739, 100)],
  ['kept jobs', ['trim', 9000], tag, queue(100, 9000)],
  ['delayed jobs', ['inspect', 9000], tag, queue(0, 0, 9000)],
  ['one large job', ['inspect', undefined], big(12), { ...queue(3, 0), type: 'hash' }],
  ['pending entries', ['drain', 66_000], big(70_000), stream(66_000, 0)],
  ['unread entries', ['drain', 50_000], big(70_000), stream(10, 50_000)],
  ['leaked consumers', ['trim', 60_000], big(150), stream(0, 0, 60_000)],
  ['a stream that is read and never trimmed', ['trim', undefined], big(70_000), stream(10, 0)],
  ['a stream whose lag is not known', ['inspect', undefined], big(70_000), stream(10, undefined)],
  ['a stream whose groups may not be asked', ['inspect', undefined], big(70_000), { type: 'stream' }],
  ['a list that is popped', ['drain', 9000], big(9000), { type: 'list' }, { lpush: 500, brpop: 100 }],
  ['a list that is only pushed to', ['trim', undefined], big(9000), { type: 'list' }, { lpush: 500 }],
  ['a list that nobody uses', ['split_key', undefined], big(9000), { type: 'list' }],
])('in memory, %s gets %j', ([, expected, cause, traits, extra]) => {
  const { remedyName, figure } = advise('memory', cause, traits, extra);
  expect([remedyName, figure]).toEqual(expected);
});

test('the advice fits the resource, the command and the topology', () => {
  const all = (advice) => Object.values(advice).join(' ');
  expect(all(advise('cpu', hot, VALUE, { get: 5000 }))).not.toMatch(/bandwidth|replica|proxy/);
  expect(all(advise('bandwidth', hot, VALUE, { get: 5000 }))).toContain('more bandwidth');
  expect(all(advise('cpu', command('hgetall')))).not.toMatch(/SCAN|slow log|disable/i);
  expect(all(advise('cpu', command('evalsha')))).not.toMatch(/disable/i);
  expect(adviceFor({ ...hot, usage: 'read_key' }, { resource: 'cpu', isProxied: true }).forNow).toContain(
    'query cache',
  );
});

test('whatever else the node does, a key that is counted or tried for is never to be cached', () => {
  const calls = fc.integer({ min: 0, max: 5000 });
  const mixes = fc.record({ get: calls, set: calls, exists: calls, evalsha: calls, changes: calls });
  const isSafe = (mix, write) => advise('cpu', hot, VALUE, { ...mix, [write]: 1000 }).remedyName !== 'cache_reads';
  fc.assert(fc.property(mixes, fc.constantFrom('incr', 'setnx', 'set', 'evalsha'), isSafe));
});

test.for([
  ['BullMQ', 'bull:{emails}:17', 'bull:{emails}:'],
  ['BullMQ', '{jobs}:emails:17:lock', '{jobs}:emails:'],
  ['BullMQ', 'bull:emails:wait', 'bull:emails:'],
  ['asynq', 'asynq:{default}:t:7', 'asynq:{default}:'],
  ['Sidekiq', 'queue:default', 'queue:default'],
  ['Celery', 'celery', 'celery'],
  ['Redisson', 'redisson__timeout__set:{cache}', 'redisson_'],
])('%s may own %s', ([name, key, stem]) => {
  expect(LIBRARIES.filter((one) => one.name === name).flatMap((one) => stemsAmong([key], one))).toContain(stem);
});

test('a key that nobody else uses is read once, and one that is in use each time', async () => {
  const usedAt = { idle: 0, busy: 0 };
  const node = scriptedNode(([, , key]) => Math.floor((node.clock.time - usedAt[key]) / 1000));
  const asked = [];
  const reads = new GentleReads(node.gate, async ({ key }) => asked.push(key) && (usedAt[key] = node.clock.time));
  for (let round = 0; round < 3; round++) {
    for (const key of ['idle', 'busy']) await reads.of({ key, db: 0 });
    usedAt.busy = node.clock.time += 30_000;
  }
  expect(asked).toEqual(['idle', 'busy', 'busy', 'busy']);
});
