import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumOf } from '../../src/model/compare.js';
import { Families } from '../../src/model/keys/families.js';
import { fitsPattern, shapeOf } from '../../src/model/keys/patterns.js';

function familiesOf(names) {
  const families = new Families();
  for (const key of names) families.add({ key, amount: 10 });
  return families.list();
}

test.for([
  ['report:render:17', 'report:render:*'],
  ['app:v2:cart12:items', 'app:v2:cart*:items'],
  ['session:3f2c9a1e-77b0-4c1d-9e2f-0a1b2c3d4e5f', 'session:*'],
  ['bull:{mail}:1042', 'bull:{mail}:*'],
  ['mylist', 'mylist'],
])('%s has the shape %s', ([key, shape]) => expect(shapeOf(key)).toBe(shape));

test('words are taken for ids only where each comes up in few keys', () => {
  const words = ['cart', 'user', 'order', 'token', 'stock'];
  const patterns = (names) => familiesOf(names).map(({ pattern }) => pattern);
  expect(patterns(words.map((word) => `inbox:${word}:all`))).toEqual(['inbox:*:all']);
  expect(patterns(words.flatMap((word) => [1, 2, 3].map((n) => `app:${word}:${n}`)))).toEqual(
    words.map((word) => `app:${word}:*`),
  );
  expect(patterns(words)).toEqual(words);
});

test('every key is counted once, under a pattern that it fits', () => {
  const token = fc.oneof(
    fc.constantFrom('user', 'cart', 'v2', '*', '{', '}'),
    fc.string({ unit: 'binary-ascii' }),
    fc.nat().map(String),
  );
  const name = fc
    .tuple(fc.array(token, { maxLength: 4 }), fc.constantFrom(':', '-', '/'))
    .map(([all, mark]) => all.join(mark));
  fc.assert(
    fc.property(fc.array(name, { maxLength: 40 }), (names) => {
      const families = familiesOf(names);
      expect(sumOf(families, ({ bands }) => sumOf(bands.values(), 'amount'))).toBe(10 * names.length);
      for (const { pattern, members } of families)
        expect(members.filter(({ key }) => !fitsPattern(key, pattern))).toEqual([]);
    }),
  );
});

test('very many names without a pattern take bounded memory, and leave a heavy family whole', () => {
  const word = (n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const families = familiesOf(Array.from({ length: 20_000 }, (_, n) => (n % 10 === 0 ? `job:${n}` : word(n))));
  expect(families.length).toBeLessThan(4000);
  expect(families.find(({ pattern }) => pattern === 'job:*').sightings).toBe(2000);
});
