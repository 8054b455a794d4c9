import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Relatives } from '../../src/model/keys/masking/relatives.js';
import { keyFromBytes, type NameContext, showKey, showTag } from '../../src/model/keys/name.js';
import { ORDINARY_NAMES } from './ordinary-names.js';
import { diceFrom, nameWithSecret, SECRET_SHAPES } from './secret-shapes.js';

function among(...keys: string[]): NameContext {
  const relatives = new Relatives();
  for (const key of keys) relatives.add(key);
  return { secret: 'cluster id', relatives };
}

const starred = (label: string) => label.replace(/[\da-f]{8}…/g, '*');
const masked = (name: string, context = among()) =>
  starred(showKey(keyFromBytes(Buffer.from(name)), 'masked', context));
const maskedTag = (tag: string, context: NameContext) => starred(showTag(tag, 'masked', context));

/** Names that no list knows, spelt like words. */
const PEOPLE = ['mar', 'cor', 'del', 'bran', 'tal', 'fen', 'hol', 'per'].flatMap((start) =>
  ['ton', 'ina', 'ley', 'den', 'ick', 'ser', 'land', 'lin'].map((end) => start + end),
);

test.for(Object.keys(SECRET_SHAPES))('a random %s never appears whole', (title) => {
  fc.assert(
    fc.property(nameWithSecret(SECRET_SHAPES[title]), ({ name, secret }) => {
      expect(showKey(name, 'masked')).not.toContain(showKey(secret, 'whole'));
    }),
    { seed: 10, numRuns: 300 },
  );
});

test('95% of ordinary names stay whole, alone and among each other', () => {
  for (const context of [among(), among(...ORDINARY_NAMES)]) {
    const whole = ORDINARY_NAMES.filter((name) => masked(name, context) === name);
    expect(whole.length / ORDINARY_NAMES.length).toBeGreaterThanOrEqual(0.95);
  }
});

test.for(
  `productRecommendationsV2 s3ObjectIndex leaderboard:20270102 stats:2027-01-02T14:30 stats:2027:01:02:14:30:00 report20270102
  mylist big-string:3 {item2} {queue0} banner:12 catalogue:7 views:1 cart:7 export:0 index:1 profile:2 model:3 report:4 feed:0
  {mylist}:blob user:sessions feed::12 排行榜:7`.split(/\s+/),
)('%s stays whole', (name) => {
  expect(masked(name)).toBe(name);
  expect(masked(name, among('user:17', 'user:18', 'session:9f8c1a2b3c4d', `${name}:copy`))).toBe(name);
});

test.for([
  ['otp:+44 7700 900123:481516', 'otp:+*:*'],
  ['otp:4815', 'otp:*'],
  ['limit:10.0.0.1:60', 'limit:*:60'],
  ['limit:2001:db8::8a2e:7334', 'limit:*'],
  ['limit:ip-10-0-0-1', 'limit:ip-*'],
  ['card:4111-2027-01-02', 'card:*'],
  ['user:marton:cart', 'user:*:cart'],
  ['user:profile:marton', 'user:profile:*'],
  ['cart:alice.marton', 'cart:*'],
  ['cart:marton1990', 'cart:*'],
  ['cart:张伟', 'cart:*'],
  ['page:/login?password=open:door&lang=en', 'page:/login?password=*&lang=en'],
  ['page:%2Flogin%3Ftoken%3Dmaster', 'page:%2Flogin%3Ftoken%3D*'],
  ['password:master', 'password:*'],
  ['pool:postgres://admin:master@db/orders', 'pool:postgres://*/orders'],
  ['api/v2/items/9f8c1a2b3c/orders/7a6b5c4d3e', 'api/v2/items/*/orders/*'],
])('%s is shown as %s', ([name, label]) => expect(masked(name)).toBe(label));

test('a secret across the end of what is read is not shown in part', () => {
  expect(masked(`${'9f'.repeat(1020)}:marton@mail.example`)).not.toContain('marton');
});

describe('relatives', () => {
  test.for([
    ['cart:marton', ['cart:corina'], 'cart:*'],
    ['cart:marton', ['cart:17'], 'cart:*'],
    ['cart:marton:items', ['cart:9f8c1a2b3c4d:total'], 'cart:*:items'],
    ['cart_marton', ['cart_corina'], 'cart_*'],
    ['cart:marton.holden', ['cart:corina'], 'cart:*'],
    ['marton:cart', ['corina:cart'], '*:cart'],
    ['cart:{marton}', ['cart:{corina}'], 'cart:{*}'],
    ['{marton}:cart', ['{corina}:cart'], '{*}:cart'],
    ['shop:17:cart:marton', ['shop:18:cart:corina'], 'shop:17:cart:*'],
    ['marton', PEOPLE, '*'],
    ['marton:17', PEOPLE.map((name, index) => `${name}:${index}`), '*:17'],
  ] as const)('%s is whole alone, but not among its relatives', ([name, relatives, label]) => {
    expect([masked(name), masked(name, among(name))]).toEqual([name, name]);
    expect(masked(name, among(...relatives))).toBe(label);
    expect(masked(name, among(name, ...relatives))).toBe(label);
  });

  test('a common word is an id among many names, but not among numbers or other common words', () => {
    expect(masked('cart:admin', among(...PEOPLE.map((name) => `cart:${name}`)))).toBe('cart:*');
    expect(masked('bull:emails:wait', among('bull:emails:17', 'bull:emails:18', 'bull:emails:id'))).toBe(
      'bull:emails:wait',
    );
  });

  test('families do not mask each other', () => {
    const names = ['mylist', 'leaderboard:global', 'marton', 'corina:17', 'holden:18', 'perley:fenton', 'user:17'];
    const context = among(...names, 'session:9f8c1a2b3c4d', 'cache:7a6b5c4d3e2f', 'config:global');
    expect(names.map((name) => masked(name, context))).toEqual(names);
  });

  test('a tag alone is masked where its keys are', () => {
    expect(maskedTag('{marton}', among('cart:{marton}', 'cart:{corina}'))).toBe('{*}');
    expect(maskedTag('{marton}', among('cart:{marton}', 'cart:corina'))).toBe('{*}');
    expect(maskedTag('{marton}', among('{marton}:blob', 'user:{marton}'))).toBe('{*}');
    expect(maskedTag('{marton}', among('cart:{17}'))).toBe('{*}');
    expect(maskedTag('{4815}', among('otp:{4815}'))).toBe('{*}');
    expect(maskedTag('{marton}', among('{marton}:1', '{marton}:2', 'cart:{17}'))).toBe('{marton}');
    expect(maskedTag('{item2}', among('cart:{item1}:1', 'cart:{item2}:1'))).toBe('{item2}');
  });

  test('a flood of other keys changes no label, and hides nothing that is learnt later', () => {
    const context = among('cart:corina', 'basket:marton');
    const labels = () => ['cart:marton', 'basket:marton', 'session:index'].map((name) => masked(name, context));
    const before = labels();
    const dice = diceFrom(1);
    for (let index = 0; index < 20_000; index++) {
      context.relatives.add(`${PEOPLE[dice(64)]}${PEOPLE[dice(64)]}:feed:{${index}}`);
      context.relatives.add(`session:${SECRET_SHAPES['base64url, 22 characters'](dice)}`);
    }
    expect([before, labels()]).toEqual([['cart:*', 'basket:marton', 'session:index'], before]);
    for (const name of PEOPLE.slice(1, 20)) context.relatives.add(`wishlist:${name}`);
    expect(masked('wishlist:marton', context)).toBe('wishlist:*');
  });
});

test.for([
  ['masked', 'phone:15551234567', '15551234567'],
  ['hidden', 'mylist', 'mylist'],
  ['plain', 'k:'.repeat(100), 'k:'.repeat(100)],
] as const)('a %s digest depends on the secret, and on nothing else', ([style, name, digested]) => {
  const [label, twin, other] = ['a', 'a', 'b'].map((secret) => showKey(name, style, { ...among(), secret }));
  expect(twin).toBe(label);
  expect(other).not.toBe(label);
  expect(label).not.toContain(createHash('sha256').update(digested).digest('hex').slice(0, 8));
});
