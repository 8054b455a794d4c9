import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { explainedShare, memoryCauses, verdict } from '../../src/analysis/causes/explain.js';
import { foldTags } from '../../src/analysis/causes/fold-tags.js';
import { withoutTwins } from '../../src/analysis/causes/twins.js';
import { rebalance } from '../../src/analysis/plan/moves.js';
import { CommandHistory } from '../../src/analysis/skew/command-rates.js';
import { NodeCounters } from '../../src/analysis/skew/counters.js';
import { compareShards } from '../../src/analysis/skew/shards.js';
import { compareToPeers, sumOf } from '../../src/model/compare.js';
import { parseInfo } from '../../src/redis/info.js';

const amounts = fc.array(fc.nat(1e9), { minLength: 2, maxLength: 30 });

describe('ratios', () => {
  const naiveMedian = (values) => {
    const sorted = values.toSorted((a, b) => a - b);
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  };

  test('each value is compared with the median of the others, and the ratio is finite', () => {
    fc.assert(
      fc.property(fc.oneof(amounts, fc.array(fc.nat(2), { minLength: 2 })), (values) => {
        const medians = values.map((_, index) => naiveMedian(values.toSpliced(index, 1)));
        expect(compareToPeers(values, 1)).toEqual(
          values.map((value, n) => ({ ratio: value / Math.max(1, medians[n]), excess: value - medians[n] })),
        );
      }),
    );
    expect(compareToPeers([5], 1)).toEqual([]);
  });

  test('nodes that are equally full are level, whatever their sizes', () => {
    fc.assert(
      fc.property(amounts, fc.integer({ min: 1, max: 100 }), (extra, percent) => {
        const sizes = extra.map((size) => size + 1000);
        for (const { ratio } of compareToPeers(
          sizes.map((size) => (size * percent) / 100),
          1,
          sizes,
        ))
          expect(ratio).toBeCloseTo(1, 9);
      }),
    );
    expect(compareToPeers([150, 50, 50], 1, [200, 100, 100])[0]).toEqual({ ratio: 1.5, excess: 50 });
  });

  test('nodes with equal data are level, whatever their sizes', () => {
    fc.assert(
      fc.property(amounts, fc.integer({ min: 1, max: 1e9 }), (extra, bytes) => {
        const sizes = extra.map((size) => size + bytes);
        const values = sizes.map(() => bytes);
        expect(compareToPeers(values, 1, sizes)).toEqual(sizes.map(() => ({ ratio: 1, excess: 0 })));
      }),
    );
  });

  test('a node is over only as far as it is over both by share and by bytes', () => {
    const nodes = fc.array(fc.tuple(fc.integer({ min: 1, max: 1e6 }), fc.integer({ min: 1, max: 8 })), {
      minLength: 2,
    });
    fc.assert(
      fc.property(nodes, (pairs) => {
        const [values, sizes] = [pairs.map(([value]) => value), pairs.map(([, size]) => size)];
        const byBytes = compareToPeers(values, 0);
        const byShare = compareToPeers(
          pairs.map(([value, size]) => value / size),
          0,
        );
        for (const [n, { ratio }] of compareToPeers(values, 0, sizes).entries())
          expect(Math.max(1, ratio)).toBeCloseTo(Math.max(1, Math.min(byBytes[n].ratio, byShare[n].ratio)), 6);
      }),
    );
  });
});

describe('crowding', () => {
  const crowding = (...shards) =>
    compareShards(
      shards.map(([keys, evictions = 0, maxMemory = 1e9, full = 1, rateSeconds = 60], n) => {
        const reading = { ...parseInfo(''), keys, maxMemory, usedMemory: maxMemory * full };
        return {
          shard: `${n}`,
          primary: { address: `n${n}`, reading, rates: new Map([['evictions', evictions]]), rateSeconds },
          replicas: [],
        };
      }),
    ).map((shard) => shard.crowding && Number(shard.crowding.toFixed(2)));

  test('is fewer keys or more evictions for a shard’s size, while all are full', () => {
    expect(crowding([5000], [10_000], [10_000])).toEqual([2, 1, 1]);
    expect(crowding([10_000, 300], [10_000, 200], [10_000, 200])).toEqual([1.5, 1, 1]);
    expect(crowding([10_000, 0, 2e9], [10_000], [10_000])).toEqual([2, 1, 1]);
    expect(crowding([20_000, 400, 2e9], [10_000, 200], [10_000, 200])).toEqual([1, 1, 1]);
    expect(crowding([5000], [10_000], [10_000, 0, 1e9, 0.5])).toEqual([undefined, undefined, undefined]);
  });

  test('is not a high rate of evictions that was measured over a moment', () => {
    const peers = [
      [10_000, 20],
      [10_000, 20],
    ];
    expect(crowding([10_000, 100, 1e9, 1, 1], ...peers)).toEqual([1, 1, 1]);
    expect(crowding([10_000, 100, 1e9, 1, 3], ...peers)).toEqual([5, 1, 1]);
  });

  test('is not the same evictions as a larger peer has', () => {
    expect(crowding([10_000, 200], [10_000, 200], [20_000, 200, 2e9])).toEqual([1, 1, 1]);
  });

  test('is not a few evictions, a few keys, or another shard’s many small keys', () => {
    expect(crowding([10_000, 3], [10_000, 1], [10_000, 1])).toEqual([1, 1, 1]);
    expect(crowding([10], [20], [20])).toEqual([1, 1, 1]);
    expect(crowding([40_000], [10_000], [10_000])).toEqual([0.25, 1, 1]);
  });
});

describe('rates', () => {
  const reading = (commands, more = '') => parseInfo(`run_id:a\r\ntotal_commands_processed:${commands}\r\n${more}`);

  test('a steady rate comes out as it is, however readings, resets and restarts fall', () => {
    const step = fc.record({
      ms: fc.integer({ min: 1, max: 20_000 }),
      event: fc.constantFrom('none', 'none', 'none', 'reset', 'restart'),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
        const counters = new NodeCounters(60);
        let [now, total, run, last] = [0, 1e9, 0, 0];
        for (const { ms, event } of steps) {
          [now, run] = [now + ms, run + Number(event === 'restart')];
          total = event === 'none' ? total + ms * 3 : event === 'restart' ? 1e9 : Math.floor(total / 2);
          // A third of the commands are our own.
          counters.record(now / 1000, reading(total, `run_id:r${run}`), { commands: now });
          expect(counters.rates.get('commands') ?? 2000).toBeCloseTo(2000, 3);
          expect(event === 'restart' || counters.totals.commands >= last).toBe(true);
          last = counters.totals.commands;
        }
      }),
    );
  });

  test('they span the time since the first reading or a restart, and at most their window', () => {
    const counters = new NodeCounters(60);
    const spanAt = (at, run) => {
      counters.record(at, reading(at, `run_id:${run}`), {});
      return counters.rateSeconds;
    };
    expect([spanAt(0, 'a'), spanAt(2, 'a'), spanAt(50, 'a'), spanAt(80, 'a')]).toEqual([0, 2, 50, 60]);
    expect([spanAt(90, 'b'), spanAt(95, 'b')]).toEqual([0, 5]);
  });

  test('on Redis 6.2 a full sync hides the network rates and no others', () => {
    const counters = new NodeCounters(60);
    const syncing = (n) =>
      reading(n * 100, `total_net_output_bytes:${n * 1e9}\r\nconnected_slaves:1\r\nslave0:ip=a,state=send_bulk`);
    for (const n of [0, 1]) counters.record(n, syncing(n), {});
    expect([...counters.rates]).toEqual([['commands', 100]]);
  });

  test('one reading gives no rate, and a burst leaves with the window', () => {
    const counters = new NodeCounters(60);
    const rates = [0, 6000, 6000, 6000, 6000, 6000].map((total, n) => {
      counters.record(n * 15, reading(total), {});
      return counters.rates.get('commands');
    });
    expect(rates).toEqual([undefined, 400, 200, expect.closeTo(133.3, 0), 100, 0]);
  });

  test('exporters’ commands are taken out of commandstats, and an application’s like ones stay', () => {
    const after = (stats) => {
      const history = new CommandHistory(10);
      history.record(0, new Map());
      history.record(1, new Map(Object.entries(stats).map(([name, [calls, seconds]]) => [name, { calls, seconds }])));
      return [...history.rates.keys()];
    };
    const scan = { info: [400, 0.02], scan: [200, 0.1], evalsha_ro: [200, 0.25], 'memory usage': [150_000, 0.05] };
    expect(after({ ...scan, dbsize: [10, 0.001], 'cluster nodes': [10, 0.001], get: [5, 0.001] })).toEqual(['get']);
    expect(after({ info: [2, 0.001], dbsize: [1, 0], scan: [200, 0.3], 'cluster nodes': [900, 0.2] })).toEqual([
      'scan',
      'cluster nodes',
    ]);
    expect(after({ info: [90, 0.01], evalsha: [100, 0.2], scan: [10, 0.1] })).toEqual(['evalsha', 'scan']);
    expect(after({ ...scan, evalsha: [100, 0.1] })).toEqual(['evalsha']);
    expect(after({ info: [600, 0.01], 'object idletime': [2000, 0.001] })).toEqual([]);
    expect(after({ info: [2000, 0.3] })).toEqual(['info']);
  });
});

describe('causes', () => {
  const holding = (key, amount) => ({ subject: { kind: 'key', key }, amount });
  const holdings = fc
    .array(fc.integer({ min: 1, max: 1e6 }), { maxLength: 8 })
    .map((sizes) => sizes.map((amount, n) => holding(`key:${n}`, amount)));
  const level = { own: 100, peers: 100 };

  test('what a peer has too never stands out, and a key added to it stands out alone', () => {
    fc.assert(
      fc.property(holdings, fc.integer({ min: 1, max: 1e6 }), (common, amount) => {
        const compared = withoutTwins([holding('mylist', amount), ...common], common, amount);
        expect(compared.filter((one) => one.amount > 0)).toMatchObject([holding('mylist', amount)]);
      }),
    );
  });

  test('a light key has its twin in a name that differs by a word', () => {
    const [own, peer] = [holding('inbox:alice:all', 5), holding('inbox:bob:all', 5)];
    expect(withoutTwins([own, holding('feed:1', 5)], [peer], 100).map(({ amount }) => amount)).toEqual([0, 5]);
  });

  test('a tag is blamed for keys of like size, and a key for outweighing its tag', () => {
    const keys = (...sizes) => sizes.map((amount, n) => ({ key: `{t}:${n}`, amount }));
    expect(foldTags(keys(10, 10, 10), new Map())).toEqual([{ subject: { kind: 'tag', tag: '{t}' }, amount: 30 }]);
    expect(foldTags(keys(90), new Map([['{t}', 100]]))).toEqual([
      holding('{t}:0', 90),
      { subject: { kind: 'tag', tag: '{t}' }, amount: 10 },
    ]);
  });

  test('claims that add up to too much are not scaled down to fit', () => {
    const sharesOf = (...amounts) => {
      const standouts = amounts.map((amount, n) => holding(`key:${n}`, amount));
      const causes = memoryCauses(
        { standouts, data: level, keys: level, slots: level, clientBuffers: level, clients: level, overhead: [] },
        100,
      );
      return causes.map(({ share }) => share);
    };
    expect([sharesOf(100, 50, 50), sharesOf(100, 100), sharesOf(60, 30)]).toEqual([[1], [], [0.6, 0.3]]);
  });

  test('shares lie between 0 and 1, come largest first, and never add up to more than all', () => {
    fc.assert(
      fc.property(holdings, fc.nat(1e6), fc.integer({ min: 1, max: 3e6 }), (standouts, buffers, excess) => {
        const found = memoryCauses(
          {
            standouts,
            data: level,
            keys: level,
            slots: level,
            clientBuffers: { own: buffers, peers: 0 },
            clients: level,
            overhead: [],
          },
          excess,
        );
        const causes = verdict(found, true);
        const shares = causes.map(({ share }) => share);
        expect(shares).toEqual(shares.toSorted((a, b) => b - a));
        expect(Math.min(...shares)).toBeGreaterThan(0);
        expect(explainedShare(causes)).toBeLessThanOrEqual(1 + 1e-9);
        expect(causes.filter(({ cause }) => cause !== 'unexplained').length).toBeLessThanOrEqual(3);
        expect(verdict(found, false).map(({ cause }) => cause)).not.toContain('unexplained');
      }),
    );
  });
});

describe('slot moves', () => {
  const shardsOf = (lists, largestKey = (bytes) => bytes / 100) =>
    lists.map((sizes, n) => ({
      node: `n${n}`,
      id: `${n}`,
      shard: `${n}`,
      maxMemory: 0,
      memory: 2e6 + sumOf(sizes, Number),
      slots: sizes.map((bytes, at) => ({ slot: n * 1000 + at, bytes, largestKey: largestKey(bytes) })),
    }));

  test('each slot moves at most once, the ratio never gets worse, and the prediction follows from the moves', () => {
    fc.assert(
      fc.property(
        fc.array(fc.array(fc.integer({ min: 1, max: 1e8 }), { minLength: 1, maxLength: 50 }), {
          minLength: 2,
          maxLength: 8,
        }),
        (lists) => {
          const shards = shardsOf(lists);
          const { moves, ratioBefore, ratioAfter } = rebalance(shards);
          const after = shards.map(
            (shard) =>
              shard.memory +
              sumOf(moves, ({ from, to, bytes }) => bytes * (Number(to === shard) - Number(from === shard))),
          );
          expect(new Set(moves.map(({ slot }) => slot)).size).toBe(moves.length);
          expect(ratioAfter).toBeLessThanOrEqual(ratioBefore);
          expect(Math.max(...compareToPeers(after, 1).map(({ ratio }) => ratio))).toBeCloseTo(ratioAfter, 6);
        },
      ),
    );
  });

  test('a few heavy slots move in place of many light ones, unless their keys are slow to move', () => {
    const light = Array.from({ length: 900 }, () => 1e6);
    const lists = [[...light, 2e8, 2e8, 2e8], light, light];
    expect(rebalance(shardsOf(lists)).moves.map(({ bytes }) => bytes)).toEqual([2e8, 2e8]);
    const gentle = rebalance(shardsOf(lists, (bytes) => bytes));
    expect([gentle.moves.every(({ bytes }) => bytes === 1e6), gentle.ratioAfter <= 1.05]).toEqual([true, true]);
  });
});
