import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { suspectsFlush, type Trace, traceShards } from '../../src/analysis/skew/filling.js';
import type { Reading } from '../../src/model/reading.js';
import { parseInfo } from '../../src/redis/info.js';

const GiB = 2 ** 30;
const PATIENCE = 1800;

interface Shard extends Partial<Reading> {
  /** Of 1 GiB and a million keys. */
  part?: number;
  flushes?: number;
  slots?: number;
}

function stock({ part = 1, flushes = 0, slots, ...more }: Shard) {
  const usual = { runId: 'first', uptime: 1e6, peakMemory: GiB, lastLoad: { keys: 0, expired: 0 } };
  return { flushes, slots, reading: { ...parseInfo(''), ...usual, usedMemory: part * GiB, keys: part * 1e6, ...more } };
}

/** Which shards are filling at each reading, a minute apart, as digits. Flushes are known only when asked for. */
function history(readings: Shard[][], resharding = false): string[] {
  let traces: Trace[] = [];
  return readings.map((shards, minute) => {
    const told = shards.map((shard, n) => ({ ...stock(shard), before: traces[n] }));
    const untold = told.map((sighting) => ({ ...sighting, flushes: undefined }));
    const moment = { at: minute * 60, patienceSeconds: PATIENCE, resharding };
    traces = traceShards(suspectsFlush(untold) ? told : untold, moment);
    return traces.flatMap(({ refill }, n) => (refill ? [n] : [])).join('');
  });
}

const restarted = (part: number, more: Shard = {}): Shard => ({ part, runId: 'second', uptime: 60, ...more });
const flushed = (part: number, more: Shard = {}): Shard => ({ part, flushes: 1, ...more });
const atFirstSight = (...shards: Shard[]): string => history([shards])[0];

describe.each([
  ['restarted empty', restarted],
  ['was flushed', flushed],
])('a shard that %s', (_, emptied) => {
  test('is filling until it has caught up, whether or not that was seen, among any number of peers', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 3 }),
        fc.integer({ min: 1, max: 9 }),
        fc.boolean(),
        fc.constantFrom(0, GiB),
        fc.integer({ min: 0, max: 45 }),
        (count, peers, seen, maxMemory, percent) => {
          const all = (shard: Shard) =>
            Array.from({ length: count + peers }, (_, n) => ({ ...(n < count && shard), maxMemory }));
          const refill = [percent / 100, 0.6, 0.92, 0.96, 0.93].map((part) => all(emptied(part)));
          const those = '012'.slice(0, count);
          expect(history(seen ? [all({}), ...refill] : refill).slice(-5)).toEqual([those, those, those, '', '']);
        },
      ),
      { seed: 1 },
    );
  });

  test('is compared again once it makes no headway, and stays so', () => {
    const verdicts = history([[{}, {}], ...Array.from({ length: 60 }, (_, n) => [emptied(0.2 + n / 10_000), {}])]);
    expect(verdicts).toEqual(['', ...Array(30).fill('0'), ...Array(30).fill('')]);
  });

  test('stays filling for hours while it makes headway', () => {
    const verdicts = history(Array.from({ length: 600 }, (_, n) => [emptied(n / 1000), {}]));
    expect(new Set(verdicts)).toEqual(new Set(['0']));
  });

  test('has caught up with a full cache only once it evicts too', () => {
    const inCache = (shard: Shard, evictions: number) => ({ ...shard, maxMemory: GiB, counters: { evictions } });
    const steps = [inCache(emptied(0), 0), inCache(emptied(0.98), 0), inCache(emptied(1), 5)];
    expect(history(steps.map((shard) => [shard, inCache({}, 900)]))).toEqual(['0', '0', '']);
  });

  test('need not catch up with a skewed peer, or with its own former skew', () => {
    const beside = (shard: Shard) => [shard, { part: 3 }];
    expect(history([{}, emptied(0), emptied(1)].map(beside))).toEqual(['', '0', '']);
    expect(history([{ part: 3 }, emptied(0), emptied(1)].map((shard) => [shard, {}]))).toEqual(['', '0', '']);
    expect(atFirstSight(emptied(1, { peakMemory: 9 * GiB }), {}, { part: 3 })).toBe('');
    expect(atFirstSight(emptied(1, { peakMemory: 9 * GiB }), { usedMemory: 3 * GiB })).toBe('');
  });

  test('is measured by its slots, or by its size in a full cache', () => {
    expect(atFirstSight(emptied(0.25, { slots: 100 }), { slots: 400 })).toBe('');
    expect(atFirstSight(emptied(1.2, { maxMemory: 2 * GiB, peakMemory: 2 * GiB }), { maxMemory: GiB })).toBe('0');
    expect(atFirstSight(emptied(0.5, { maxMemory: GiB / 2 }), { maxMemory: 4 * GiB })).toBe('');
  });

  test('is not set apart when all were, at once or in turn', () => {
    const level = [{}, {}, {}];
    expect(history([level, [0, 0, 0].map((part) => emptied(part)), [3, 1, 1].map((part) => emptied(part))])).toEqual([
      '',
      '',
      '',
    ]);
    expect(atFirstSight(emptied(0.9), emptied(0.3), emptied(0.3))).toBe('');
    const inTurn = [
      level,
      [emptied(0), {}, {}],
      [emptied(0.3), emptied(0), {}],
      [emptied(0.6), emptied(0.3), emptied(0)],
    ];
    expect(history(inTurn)).toEqual(['', '0', '01', '12']);
  });
});

test('a flush counts before its memory is free, and also when much is written back at once', () => {
  const after = (shard: Shard) =>
    history([
      [{}, {}],
      [shard, {}],
    ])[1];
  expect(after(flushed(1, { keys: 5, pendingFrees: 1e6, maxMemory: GiB }))).toBe('0');
  expect(after(flushed(0.7))).toBe('0');
});

test('a restart that loads its data is not filling, however small the shard is', () => {
  const small = (more: Shard) => atFirstSight(restarted(0.3, more), {}, {});
  expect(small({ lastLoad: { keys: 3e5, expired: 0 } })).toBe('');
  expect(small({ lastLoad: undefined, counters: { bytesIn: 1e6 } })).toBe('');
  expect(small({ appendOnly: true, counters: { bytesIn: 1e6 } })).toBe('');
  expect(small({ appendOnly: true, counters: { bytesIn: 0.3 * GiB } })).toBe('0');
  expect(small({ lastLoad: { keys: 10, expired: 1e6 } })).toBe('0');
  expect(history([{ part: 0.3 }, restarted(0.3)].map((shard) => [shard, {}]))).toEqual(['', '']);
});

test('a small shard is not filling for having started with the others, long ago, or in a reshard', () => {
  expect(atFirstSight({ part: 0.3, uptime: 2 }, { uptime: 3 })).toBe('');
  expect(atFirstSight({ part: 0.3, uptime: 3540 }, { uptime: 3600 })).toBe('');
  expect(atFirstSight({ part: 0.3, uptime: 86_400 }, {})).toBe('');
  expect(history([[restarted(0.3), {}]], true)).toEqual(['']);
});

test('keys that are deleted, expire or move away make no shard filling', () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(20), { minLength: 3, maxLength: 3 })), fc.boolean(), (sizes, resharding) => {
      const readings = sizes.map((row) => row.map((tenths) => ({ part: tenths / 10 })));
      expect(history([[{}, {}, {}], ...readings], resharding).join('')).toBe('');
    }),
    { seed: 1 },
  );
});
