import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Census, type KeyDetails } from '../../src/model/keys/census.js';
import { hashTagOf } from '../../src/model/keys/hash-tag.js';
import { keyToBytes } from '../../src/model/keys/name.js';
import { Tally, TALLY_CAPACITY } from '../../src/model/keys/tally.js';

/** The key lies between bytes that would change its tag and prefix if they were read. */
function add(census: Census, key: string, bytes: number, weight = 1, details?: KeyDetails, after = ':}{:') {
  census.add(keyToBytes(`{:${key}${after}`), 2, 2 + key.length, bytes, weight, details);
}

const awkwardKey = fc.string({ unit: fc.constantFrom(...'{}:ab1_\0\xfb\xba;|'.split('')), maxLength: 14 });

describe('the census', () => {
  test('keeps exactly the largest keys', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(50), { size: 'medium' }), fc.integer({ min: 1, max: 12 }), (sizes, top) => {
        const census = new Census(top);
        sizes.forEach((size, index) => add(census, `k${index}`, size));
        const { keys } = census.result();
        expect(keys.map(({ bytes }) => bytes)).toEqual(sizes.toSorted((a, b) => b - a).slice(0, top));
        expect(keys.map(({ key }) => sizes[Number(key.slice(1))])).toEqual(keys.map(({ bytes }) => bytes));
        expect(census.sizeToBeat).toBe(keys[top - 1]?.bytes ?? -1);
      }),
    );
  });

  test('lists a key once when it comes twice, but apart from its namesakes', () => {
    const census = new Census(10);
    for (const details of [{ node: 'a' }, { node: 'a' }, { node: 'b' }, { node: 'a', db: 1 }]) {
      add(census, 'key', 5, 0, details);
    }
    expect(census.result().keys.map(({ node, db }) => `${node}${db}`)).toEqual(['a0', 'b0', 'a1']);
  });

  test('sums hash tags as Redis defines them, wherever the name ends in its buffer', () => {
    fc.assert(
      fc.property(fc.array(awkwardKey, { size: 'medium' }), fc.constantFrom('', '}', ':}{:'), (keys, after) => {
        const census = new Census(1000);
        const expected = new Map<string, number>();
        for (const key of keys) {
          add(census, key, 10, 1, undefined, after);
          const tag = hashTagOf(key);
          if (tag) expected.set(tag, (expected.get(tag) ?? 0) + 10);
        }
        const { hashTags, prefixes, estimated } = census.result();
        expect(new Map(hashTags.map(({ tag, bytes }) => [tag, bytes]))).toEqual(expected);
        expect(prefixes.filter(({ prefix }) => !keys.some((key) => key.startsWith(prefix)))).toEqual([]);
        expect(estimated).toBe(false);
      }),
    );
  });

  test.each([
    ['cart:7', ['cart:']],
    ['cart:{42}:items', ['cart:']],
    ['app:user:42:profile', ['app:', 'app:user:']],
    ['app:v2:f81c:profile', ['app:', 'app:v2:']],
    ['a:b:c:d:e', ['a:', 'a:b:', 'a:b:c:']],
    ['tenant42:cart', ['tenant42:']],
    ['session_ab12', ['session_']],
    ['user42', ['user']],
    ['mylist', []],
    ['42', []],
    ['', []],
    [`${'p'.repeat(5000)}:`, [`${'p'.repeat(5000)}:`]],
  ])('counts key %# under its prefixes', (key, prefixes) => {
    const census = new Census(10);
    add(census, key, 1, 1, undefined, '');
    expect(census.result().prefixes.map(({ prefix }) => prefix)).toEqual(prefixes);
  });

  test('lets a sampled key stand for others, and a weightless one for none', () => {
    const census = new Census(10);
    add(census, '{t}:1', 100, 2.5);
    add(census, '{t}:2', 900, 0);
    expect(census).toMatchObject({ totalKeys: 2.5, totalBytes: 250 });
    expect(census.result()).toMatchObject({
      keys: [{ bytes: 900 }, { bytes: 100 }],
      hashTags: [{ tag: '{t}', keys: 3, bytes: 250 }],
      estimated: true,
    });
  });

  test('finds a heavy tag that arrives late and in small keys, among far more tags than fit', () => {
    const census = new Census(3);
    for (let index = 0; index < 10 * TALLY_CAPACITY; index++) {
      add(census, `p${index}:{${index}}`, 100);
      if (index >= 8 * TALLY_CAPACITY && index % 16 === 0) add(census, `late:{late}${index}`, 100);
    }
    const { hashTags, prefixes, estimated } = census.result();
    const lateKeys = (2 * TALLY_CAPACITY) / 16;
    expect([hashTags[0]?.tag, prefixes[0]?.prefix, estimated]).toEqual(['{late}', 'late:', true]);
    expect(hashTags[0]?.keys).toBeGreaterThan(0.98 * lateKeys);
    expect(hashTags[0]?.keys).toBeLessThanOrEqual(lateKeys);
    expect(hashTags[1]).toMatchObject({ keys: 1, bytes: 100 });
  });
});

test('a full tally never overstates a name, and misses little of any', () => {
  const name = fc.oneof(fc.nat(3), fc.nat(400)).map((id) => `${id}`.repeat(id % 50 === 7 ? 200 : 1));
  const additions = fc.array(fc.tuple(name, fc.integer({ min: 1, max: 1000 })), { minLength: 200, maxLength: 600 });
  fc.assert(
    fc.property(additions, (entries) => {
      const tally = new Tally(32);
      const truth = new Map<string, number>();
      for (const [text, bytes] of entries) {
        tally.add(new DataView(new TextEncoder().encode(`${text}xyz`).buffer), 0, text.length, 1, bytes);
        truth.set(text, (truth.get(text) ?? 0) + bytes);
      }
      const counted = new Map(tally.heaviest(32).map((group) => [group.name, group.bytes]));
      const missing = [...truth].map(([text, bytes]) => bytes - (counted.get(text) ?? 0));
      expect(Math.min(...missing)).toBeGreaterThanOrEqual(0);
      expect(Math.max(...missing)).toBeLessThanOrEqual(10 * tally.error);
      expect([...counted.keys()].filter((text) => !truth.has(text))).toEqual([]);
    }),
  );
});
