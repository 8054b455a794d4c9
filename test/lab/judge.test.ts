import { expect, test } from 'vitest';
import { Scrape } from '../../scripts/lab/exporter.js';
import { type Answer, answerIn, judge, type Named, type Truth } from '../../scripts/lab/judge.js';
import { bandwidth, cpu, memory } from '../../scripts/lab/scenarios/parts.js';

const shard = '5460';
const HOT = cpu('hot_key', 'banner:12');
const hotKey: Truth = { shard, expected: [HOT], alsoTrue: [bandwidth('hot_key', 'banner:12')] };
const balanced: Truth = { shard, expected: [] };

const says = (...causes: Partial<Named>[]) => ({
  named: causes.map((cause, rank) => ({ shard, share: 0.9 - rank / 10, ...cause }) as Named),
  isSettled: true,
});
const searching = (...causes: Partial<Named>[]) => ({ ...says(...causes), isSettled: false });
const times = <T>(count: number, item: T): T[] => Array(count).fill(item);
/** Two scrapes a second. */
const score = (truth: Truth, ...answers: Omit<Answer, 'seconds'>[]) =>
  judge(
    answers.map((answer, n) => ({ ...answer, seconds: n / 2 })),
    truth,
  );

test('a right answer passes once it has stood for two seconds after every search has ended', () => {
  const early = [searching(), ...times(10, searching(HOT))];
  expect(score(hotKey, ...early, ...times(4, says(HOT)))).toBeUndefined();
  expect(score(hotKey, ...early, ...times(5, says(HOT)))).toEqual({ mistake: '', seconds: 0.5, share: 0.9 });
});

test('the wait begins again when another search opens, and a stall does not shorten it', () => {
  expect(score(hotKey, ...times(4, says(HOT)), searching(HOT), ...times(4, says(HOT)))).toBeUndefined();
  const farApart = [0, 10].map((seconds) => ({ ...says(HOT), seconds }));
  expect(judge(farApart, hotKey)).toBeUndefined();
});

test('a right answer that is taken back is a mistake', () => {
  expect(score(hotKey, says(HOT), says())?.mistake).toBe('was right, then gave no cause');
});

test.for<[string, Partial<Named>]>([
  ['a key whose name begins the right one', cpu('hot_key', 'banner:1')],
  ['a key whose name goes on', cpu('hot_key', 'banner:123')],
  ['no key at all', cpu('hot_key')],
  ['the right key with another cause', cpu('big_key', 'banner:12')],
  ['the right key under a resource that it does not load', memory('hot_key', 'banner:12')],
  ['an innocent key under a resource that the right one loads too', bandwidth('hot_key', 'user:1')],
  ['the right key on another shard', { ...HOT, shard: '10922' }],
  ['an excess in a resource that has none', memory('unexplained')],
])('naming %s is a mistake, even during a search and beside the right answer', ([, innocent]) => {
  expect(score(hotKey, searching(HOT, innocent), ...times(9, says(HOT)))).toMatchObject({
    mistake: expect.stringMatching(/^named /),
    seconds: 0,
  });
});

test('what is also true may be named, and a rest may stay unexplained, but not lead', () => {
  const whole = says(HOT, cpu('unexplained'), bandwidth('hot_key', 'banner:12'));
  expect(score(hotKey, ...times(5, whole))?.mistake).toBe('');
  expect(score(hotKey, ...times(199, says(cpu('unexplained'), HOT)))?.mistake).toMatch(/^gave unexplained for 90%/);
});

test('a command may come before its key, but is not the whole answer', () => {
  const command = (culprit: string) => cpu('expensive_command', culprit);
  const truth = { shard, expected: [command('hgetall cart:12')] };
  expect(score(truth, says(command('hgetall')), ...times(5, says(...truth.expected)))?.mistake).toBe('');
  expect(score(truth, ...times(199, says(command('hgetall'))))?.mistake).toMatch(/^gave /);
  for (const near of ['hget', 'hgetall cart:1']) expect(score(truth, says(command(near)))?.mistake).toMatch(/^named /);
  const subcommand = { shard, expected: [command('cluster slots')] };
  expect(score(subcommand, says(command('cluster')))?.mistake).toMatch(/^named /);
});

test('causes must come in their order, in every expected resource', () => {
  const [key, tag] = [memory('big_key', 'mylist'), memory('hash_tag', '{item}')];
  const truth = { shard, expected: [key, tag, HOT] };
  expect(score(truth, ...times(5, says(HOT, key, tag)))?.mistake).toBe('');
  for (const wrong of [says(tag, key, HOT), says(key, tag)])
    expect(score(truth, ...times(199, wrong))?.mistake).toMatch(/^gave /);
});

test('a search that never ends is a mistake', () => {
  expect(score(hotKey, ...times(199, searching(HOT)))?.mistake).toMatch(/^kept searching/);
});

test('a balanced cluster must get no cause for four seconds', () => {
  expect(score(balanced, ...times(8, says()))).toBeUndefined();
  expect(score(balanced, ...times(9, says()))?.mistake).toBe('');
  expect(score(balanced, ...times(8, says()), says(cpu('unexplained')))?.mistake).toMatch(/^named unexplained/);
});

test('a scrape is settled when it has rates and no running search', () => {
  const cause = 'redis_skew_cause_share{shard="5460",resource="cpu",cause="hot_key",culprit="banner:12"} 0.9';
  const rates = 'redis_skew_ratio{shard="5460",resource="cpu"} 3';
  const search = (state: string) => `redis_skew_search_progress_ratio{resource="memory",state="${state}"} 0.5`;
  const read = (...lines: string[]) => answerIn(new Scrape(lines.join('\n')), 1);
  expect(read(cause, rates, search('finished'))).toEqual({ ...says(HOT), seconds: 1 });
  expect([read(cause).isSettled, read(cause, rates, search('searching')).isSettled]).toEqual([false, false]);
});
