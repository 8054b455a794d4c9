// Searches over hours, on a fake clock and scripted nodes.
import { describe, expect, test } from 'vitest';
import { sumOf } from '../../src/model/compare.js';
import { UserError } from '../../src/model/errors.js';
import { Relatives } from '../../src/model/keys/masking/relatives.js';
import { DEFAULT_LIMITS } from '../../src/model/limits.js';
import { Faults } from '../../src/model/log.js';
import { Routine } from '../../src/monitor/routine.js';
import { Searches } from '../../src/monitor/searches.js';
import { culpritOf } from '../../src/output/culprit.js';
import { describeSearch } from '../../src/output/sentences.js';
import { Refusal } from '../../src/redis/reply.js';
import { LoadSearch } from '../../src/search/load-search.js';
import { MemorySearch } from '../../src/search/memory-search.js';
import { SearchedNode } from '../../src/search/searched-node.js';
import { FakeClock, scriptedNode } from './scripted-node.js';

const [MINUTE, HOUR, MiB] = [60_000, 3_600_000, 2 ** 20];
const SETTINGS = {
  limits: DEFAULT_LIMITS,
  rateWindowMs: MINUTE,
  timeoutMs: 1000,
  budget: 0.02,
  trafficSampling: false,
};

/** A server without scripts, of 200 ordinary keys and then `large` ones. `twists` answer single commands otherwise. */
function server(context, address, { mean = 100_000, large = {}, twists = {} } = {}) {
  const sizes = new Map([...Array.from({ length: 200 }, (_, n) => [`user:${n}`, mean]), ...Object.entries(large)]);
  const answers = {
    RANDOMKEY: () => 'user:1',
    MEMORY: ([, , key]) => sizes.get(key) ?? null,
    TYPE: () => 'list',
    LLEN: () => 2000,
    SCAN([, cursor, , count]) {
      const end = Number(cursor) + count;
      return [end >= sizes.size ? '0' : `${end}`, [...sizes.keys()].slice(Number(cursor), end)];
    },
  };
  const answer = (request) =>
    (twists[request[0]] ?? answers[request[0]])?.(request, answers) ?? new Refusal('ERR unknown');
  const info = `used_memory:${sumOf(sizes.values(), Number)}\r\n# Keyspace\r\ndb0:keys=${sizes.size},expires=0\r\n`;
  const { gate, calls } = scriptedNode(answer, info, 0.02, context.clock);
  const sent = (command) => calls.flatMap(({ requests }) => requests).filter(([name]) => name === command);
  const scans = () => sent('SCAN').filter(([, cursor]) => cursor === '0').length;
  return Object.assign(new SearchedNode(address, gate, new Relatives(), SETTINGS), { sent, scans, twists });
}

function world() {
  const logged = [];
  const log = { debug() {}, info() {}, warn() {}, error: (line) => logged.push(line) };
  return { settings: SETTINGS, clock: new FakeClock(), log, faults: new Faults(log), logged };
}

/** Lets the search run until the clock has moved on by so much. Long rests pass in one jump. */
async function runFor(search, { clock }, milliseconds) {
  const end = clock.time + milliseconds;
  while (clock.time < end) {
    const isMore = await search.turn();
    if (!isMore) clock.time += Math.max(2000, Math.min(MINUTE, (end - clock.time) / 100));
  }
  const { causes, search: status } = search.finding;
  return [status.state, ...causes.map((cause) => `${cause.cause} ${culpritOf(cause, 'whole')}`.trim())];
}

function memorySearch(own, theirs?) {
  const context = world();
  const [node, peer] = [server(context, 'a:1', own), server(context, 'b:1', theirs)];
  const skew = { resource: 'memory', crowded: false, excess: node.reading.usedMemory - peer.reading.usedMemory };
  const search = new MemorySearch({ skew, node, peers: [peer] }, context, []);
  return { ...context, node, peer, skew, after: (milliseconds) => runFor(search, context, milliseconds), search };
}

const MYLIST = { mylist: 15 * MiB };
const fail = (error) => () => {
  throw error;
};

describe('a search for memory', () => {
  test('names the key, leaves the peer unscanned, touches the key once, and is not repeated', async () => {
    const { after, node, peer } = memorySearch({ large: MYLIST });
    expect(await after(7 * HOUR)).toEqual(['finished', 'big_key mylist']);
    expect([node.scans(), peer.scans(), node.sent('LLEN').length]).toEqual([1, 0, 1]);
  });

  test('scans a peer that could hide a twin, and does not name what has one', async () => {
    const { after, peer } = memorySearch(
      { large: { 'index:1': 40 * MiB, ...MYLIST } },
      { large: { 'index:2': 40 * MiB } },
    );
    expect([await after(MINUTE), peer.scans()]).toEqual([['finished', 'big_key mylist'], 1]);
  });

  test('that found too little is repeated after six hours, or once the excess has changed by a fifth', async () => {
    const { after, node, skew } = memorySearch({ mean: 200_000 });
    expect([await after(5.9 * HOUR), node.scans()]).toEqual([['finished', 'unexplained'], 1]);
    expect([await after(0.2 * HOUR), node.scans()]).toEqual([['finished', 'unexplained'], 2]);
    skew.excess *= 1.1;
    expect([await after(MINUTE), node.scans()]).toEqual([['finished', 'unexplained'], 2]);
    skew.excess *= 1.2;
    expect([await after(MINUTE), node.scans()]).toEqual([['finished', 'unexplained'], 3]);
  });

  test('that was refused is limited, and tries again after five minutes', async () => {
    const { after, node } = memorySearch({ large: MYLIST, twists: { SCAN: () => new Refusal('NOPERM no') } });
    expect(await after(MINUTE)).toEqual(['limited', 'unexplained']);
    delete node.twists.SCAN;
    expect(await after(3 * MINUTE)).toEqual(['limited', 'unexplained']);
    expect(await after(2 * MINUTE)).toEqual(['finished', 'big_key mylist']);
  });

  test('waits for a node that stops answering midway, and goes on where it was', async () => {
    const flaky = (request, answers) =>
      Number(request[1]) > 50 ? fail(new UserError('no answer'))() : answers.SCAN(request);
    const { after, node, faults } = memorySearch({ large: MYLIST, twists: { SCAN: flaky } });
    expect(await after(10 * MINUTE)).toEqual(['limited', 'unexplained']);
    expect(node.sent('SCAN').length).toBeLessThan(30);
    delete node.twists.SCAN;
    expect([await after(2 * MINUTE), node.scans(), faults.count]).toEqual([['finished', 'big_key mylist'], 1, 0]);
  });

  test.for(['RANDOMKEY', 'SLOWLOG', 'TYPE'])(
    'names the key though %s keeps failing, by the server’s fault or ours',
    async (command) => {
      for (const error of [new UserError('it dropped the connection'), new TypeError('x is undefined')]) {
        const { after, faults, logged } = memorySearch({ large: MYLIST, twists: { [command]: fail(error) } });
        expect(await after(3 * MINUTE)).toEqual(['finished', 'big_key mylist']);
        const isOurs = error instanceof TypeError;
        expect([faults.count > 0, logged.length]).toEqual([isOurs, Number(isOurs)]);
      }
    },
  );

  test('that a fault of ours ends says so, and not that it was not permitted', async () => {
    const { after, search, logged } = memorySearch({
      large: MYLIST,
      twists: { SCAN: fail(new TypeError('x is undefined')) },
    });
    expect(await after(MINUTE)).toEqual(['failed', 'unexplained']);
    expect(describeSearch(search.finding)).toContain('a fault in the exporter');
    expect(logged).toEqual([expect.stringMatching(/^Searching a:1 \(scan\) .*TypeError: x is undefined at /)]);
  });
});

function loadSearch(twists) {
  const context = world();
  const [node, peer] = [server(context, 'a:1', { twists }), server(context, 'b:1')];
  node.counters.rates = new Map([['bytesOut', 5 * MiB]]);
  node.commands.rates = new Map([['get', { calls: 50, seconds: 0.001 }]]);
  const skew = { resource: 'bandwidth', value: 5 * MiB, excess: 5 * MiB };
  const search = new LoadSearch({ skew, node, peers: [peer] }, context, 'bandwidth');
  const sessions = () => node.sent('HOTKEYS').filter(([, subcommand]) => subcommand === 'START').length;
  return { ...context, sessions, after: (milliseconds) => runFor(search, context, milliseconds) };
}

const ranking =
  (key, bytes) =>
  ([, subcommand]) =>
    subcommand === 'GET'
      ? [['tracking-active', 0, 'collection-duration-ms', 1000, 'by-net-bytes', [key(), bytes]]]
      : 'OK';

describe('a search for load', () => {
  test('follows a hot key that changes, asking twice a minute', async () => {
    let hot = 'banner';
    const { after, sessions } = loadSearch({ HOTKEYS: ranking(() => hot, 5 * MiB) });
    expect([await after(10 * MINUTE), sessions()]).toEqual([['finished', 'hot_key banner'], expect.closeTo(19, -1)]);
    hot = 'feed';
    expect(await after(35_000)).toEqual(['finished', 'hot_key feed']);
  });

  test('that names too little asks no more than three times a minute', async () => {
    const { after, sessions } = loadSearch({ HOTKEYS: ranking(() => 'banner', 1000) });
    expect(await after(10 * MINUTE)).toEqual(['finished', 'unexplained']);
    expect(sessions()).toBeLessThanOrEqual(30);
  });

  test('is limited without a source that sees all traffic', async () => {
    expect(await loadSearch({}).after(MINUTE)).toEqual(['limited', 'unexplained']);
  });

  test.for([new UserError('no answer'), new TypeError('x is undefined')])(
    'asks the next source when the slow log fails with %s',
    async (error) => {
      const { after } = loadSearch({ SLOWLOG: fail(error), HOTKEYS: ranking(() => 'banner', 5 * MiB) });
      expect(await after(MINUTE)).toEqual(['finished', 'hot_key banner']);
    },
  );
});

test('routine sampling is due every 15 seconds, and goes on after a fault', async () => {
  const context = world();
  const node = server(context, 'a:1', { twists: { RANDOMKEY: fail(new TypeError('x is undefined')) } });
  const routine = new Routine(node, context);
  const drawnAfter = async (seconds) => {
    context.clock.time += seconds * 1000;
    await routine.visit();
    return node.sent('RANDOMKEY').length;
  };
  expect([await drawnAfter(0), context.faults.count]).toEqual([1, 1]);
  delete node.twists.RANDOMKEY;
  expect([await drawnAfter(15), await drawnAfter(5), await drawnAfter(10)]).toEqual([201, 201, 251]);
});

test('a search outlasts a minute without data and a new shard label, and ends when its shard is calm', () => {
  // Its loop is left waiting, since only its opening and closing matter here.
  const context = { ...world(), clock: Object.assign(new FakeClock(), { sleep: () => new Promise(() => {}) }) };
  const node = Object.assign(server(context, 'a:1'), { member: { shard: '1' } });
  const searches = new Searches(new Map([['a:1', node]]), context, () => {});
  const ageAfter = (seconds, ratio?) => {
    context.clock.time += seconds * 1000;
    const memory = { node: 'a:1', ratio, value: 2 ** 30, excess: 2 ** 29 };
    searches.update(ratio ? [{ shard: node.member.shard, measures: { memory } }] : []);
    return searches.current[0]?.finding.search.ageSeconds;
  };
  expect([ageAfter(0, 1.5), ageAfter(50), ageAfter(5, 1.15)]).toEqual([0, undefined, 55]);
  node.member.shard = '2';
  expect([ageAfter(5, 1.15), ageAfter(61), ageAfter(1, 1.5), ageAfter(1, 1.05), ageAfter(1, 1.15)]).toEqual([
    60,
    undefined,
    0,
    undefined,
    undefined,
  ]);
});
