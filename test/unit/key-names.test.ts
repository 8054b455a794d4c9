import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashTagOf } from '../../src/model/keys/hash-tag.js';
import { keyFromBytes, showKey, showTag } from '../../src/model/keys/name.js';
import { slotOf } from '../../src/model/keys/slot.js';

const key = (text: string) => keyFromBytes(Buffer.from(text));
const anyKey = fc.oneof(
  fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => keyFromBytes(Buffer.from(bytes))),
  fc.string({ unit: 'binary' }).map(key),
);

test('printable UTF-8 stays, and everything else is escaped', () => {
  expect(showKey(key('购物车:é:🛒'), 'whole')).toBe('购物车:é:🛒');
  expect(showKey('a\\b\n\x1b\xff', 'whole')).toBe('a\\\\b\\x0a\\x1b\\xff');
  expect(showKey(key('\u202eevil\u0085'), 'whole')).toBe('\\xe2\\x80\\xaeevil\\xc2\\x85');
});

test('a whole name gives its bytes back, and holds no control character', () => {
  fc.assert(
    fc.property(anyKey, (name) => {
      const shown = showKey(name, 'whole');
      expect(shown).not.toMatch(/\p{C}/u);
      expect(
        key(shown).replace(/\\(?:x(..)|\\)/g, (_, hex) => (hex ? String.fromCharCode(parseInt(hex, 16)) : '\\')),
      ).toBe(name);
    }),
  );
});

test.for(['plain', 'masked', 'hidden'] as const)(
  '%s labels are at most 120 characters, and no two keys share one',
  (style) => {
    fc.assert(
      fc.property(anyKey, anyKey, fc.nat(3000), (a, b, padding) => {
        const [first, second] = [a, b].map((name) => showKey('k:'.repeat(padding) + name, style));
        expect(Array.from(first).length).toBeLessThanOrEqual(120);
        expect(first === second).toBe(a === b);
      }),
    );
    const label = showKey('session:1234567890', style);
    expect(showKey(key(label), style) === label).toBe(style === 'plain');
  },
);

test.for([
  'mylist',
  'cart:{42}',
  'user:12345',
  'user_profile_settings_cache',
  'UserProfileSettingsCache',
  'asynq:{default}:pending',
  'stats:2027-01-02',
  'api/v2/orders/recent',
  'internationalization',
])('%s is not masked', (name) => expect(showKey(name, 'masked')).toBe(name));

test.for([
  ['session:', '9f8c1a2b3c4d5e6f7a8b9c0d'],
  ['session_', 'Zm9vYmFyLWJheg-Qx7_tK2Lp'],
  ['user:', 'alice.smith@mail.example'],
  ['order:', '123e4567-e89b-12d3-a456-426614174000'],
  ['card:', '4111 1111 1111 1111'],
  ['phone:', '15551234567'],
  ['user:', '123456'],
  ['auth:', 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl'],
  ['token:', 'qwhdjskeurhfmcnzbaxopeiruty'],
  ['raw:', '\x80\x81\x02a\x93\x04\x05b\xf6\x07\x08'],
])('the secret after %s is masked', ([prefix, secret]) => {
  expect(showKey(prefix + secret, 'masked')).toMatch(new RegExp(`^${prefix}[\\da-f]{8}…$`));
});

test('a hidden tag keeps its braces', () => expect(showTag('{item}', 'hidden')).toMatch(/^\{\w{8}…\}$/));

test('slots are those of the cluster specification, and a key lies in the slot of its tag', () => {
  expect(['123456789', 'mylist', ''].map((name) => slotOf(Buffer.from(name)))).toEqual([0x31c3, 5282, 0]);
  expect(['a{b}{c}', 'a{}{c}', 'a{{b}}', 'a{b'].map(hashTagOf)).toEqual(['{b}', undefined, '{{b}', undefined]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('{', '}', 'a', 'b', '\n') }), (name) => {
      expect(slotOf(Buffer.from(name))).toBe(slotOf(Buffer.from(hashTagOf(name) ?? name)));
    }),
  );
});
