// What the size of requests and the commands before a key's first use say, on plain data.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Dice } from '../../scripts/lab/dice.js';
import { encode } from '../../scripts/lab/pipe.js';
import { likelyNameLengths } from '../../src/analysis/load/name-lengths.js';
import { isWorthRacing, standingsOf } from '../../src/analysis/load/shares.js';
import { loadEvidence, worker } from './evidence.js';

describe('the length of a hot key’s name', () => {
  const peer = worker({ cpuSeconds: 0.01, bytesIn: 30_000 }, { get: [1000, 0.001] });
  const lengthsFor = (request, calls = 5000) => {
    const [command] = request;
    const commands = { get: [1000, 0.001], [command]: [calls + (command === 'get' ? 1000 : 0), 0.01] };
    const node = worker({ cpuSeconds: 0.5, bytesIn: 30_000 + calls * encode(request).length }, commands);
    return likelyNameLengths(loadEvidence('cpu', node, peer));
  };

  test('follows from the bytes of the extra calls', () =>
    fc.assert(
      fc.property(fc.constantFrom('get', 'incr', 'hgetall'), fc.integer({ min: 2, max: 400 }), (command, length) => {
        const [shortest, longest] = lengthsFor([command, 'k'.repeat(length)]);
        expect([shortest <= length, longest >= length, longest - shortest <= 3 + length / 20]).not.toContain(false);
      }),
    ));

  test('is not guessed where calls carry more than a key, or are few among the ordinary ones', () => {
    expect([lengthsFor(['hget', 'cart', 'items']), lengthsFor(['get', 'cart'], 100)]).toEqual([undefined, undefined]);
  });
});

describe('a race', () => {
  /** In each tick the second look comes after one to twenty batches. */
  function race(seed, shares, depth = 16) {
    const [dice, ticks] = [new Dice(seed), []];
    for (let keys = Object.keys(shares); keys.length > 0 && ticks.length < 400;) {
      const calls = depth * dice.whole(1, 20);
      const gapOf = (key) =>
        dice.chance((1 - shares[key]) ** calls) ? { unused: calls } : { unused: 0, usedWithin: calls };
      ticks.push(new Map(keys.map((key) => [key, gapOf(key)])));
      if (ticks.length % 10 > 0) continue;
      const { left, winners, hasHope } = standingsOf(keys, ticks);
      if (winners.size > 0) return Object.fromEntries(winners);
      keys = hasHope ? left : [];
    }
    return {};
  }
  const zipf = { first: 0.05, second: 0.025, third: 0.017 };
  const seeds = Array.from({ length: 10 }, (_, seed) => seed);

  test('is won by a key with a fifth of the calls, and by no other', () => {
    for (const seed of seeds)
      expect(race(seed, { ...zipf, hot: 0.2 })).toEqual({
        hot: { share: expect.closeTo(0.17, 0.9), error: expect.any(Number) },
      });
  });

  test('is won from first looks alone, where ordinary keys serve as the clock', () => {
    const [dice, ticks] = [new Dice(1), []];
    const shares = { ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`k${n}`, 0.05 / (n + 1)])), hot: 0.2 };
    for (let tick = 0; tick < 100; tick++) {
      const before = 16 * dice.whole(1, 8);
      const isUnused = (share, calls) => dice.chance((1 - share) ** calls);
      const gapOf = (share) => (isUnused(share, 100) ? { unused: 100 } : { unused: 0, usedWithin: 100 });
      ticks.push(
        new Map(Object.entries(shares).map(([key, it]) => [key, isUnused(it, before) ? gapOf(it) : undefined])),
      );
    }
    expect([...standingsOf(Object.keys(shares), ticks).winners.keys()]).toEqual(['hot']);
  });

  test.for([
    [0.02, 0],
    [0.03, 3],
  ])('is won by a busiest key with %f of the calls at most %i times in 100', ([first, most]) => {
    const wins = Array.from({ length: 100 }, (_, seed) => Object.keys(race(seed, { first }))).flat();
    expect(wins.length).toBeLessThanOrEqual(most);
  });

  test('is won by both of two keys that are in every batch', () => {
    expect(Object.keys(race(1, { ...zipf, one: 0.4, other: 0.4 }))).toEqual(['one', 'other']);
  });

  test('has no winner where batches are so long that ordinary keys are in all of them too', () => {
    expect(race(1, { ...zipf, hot: 0.2 }, 200)).toEqual({});
  });

  test.for([
    [1_000_000, 5000, true],
    [1_000_000, 800_000, false],
    [50_000, 0, false],
  ])('at %i calls a second against the peers’ %i is run: %s', ([own, peers, expected]) => {
    const [node, peer] = [own, peers].map((calls) => worker({ cpuSeconds: calls / 1e6 }, { get: [calls, 0] }));
    expect(isWorthRacing(loadEvidence('cpu', node, peer))).toBe(expected);
  });
});
