// Random secrets of realistic shapes, and the names that they turn up in. All are keys: one character a byte.
import { createHash } from 'node:crypto';
import fc from 'fast-check';

/** Gives a whole number below `limit`. */
export type Dice = (limit: number) => number;

/** Evenly spread, as real secrets are. fast-check's own strings lean towards edge cases such as `aaaaaaaa`. */
export function diceFrom(seed: number | string): Dice {
  let [pool, at] = [createHash('sha512').update(`${seed}`).digest(), 0];
  return (limit) => {
    if (at === pool.length) [pool, at] = [createHash('sha512').update(pool).digest(), 0];
    return pool.readUInt32LE((at += 4) - 4) % limit;
  };
}

const [DIGITS, LOWER] = ['0123456789', 'abcdefghijklmnopqrstuvwxyz'];
const [UPPER, HEX] = [LOWER.toUpperCase(), `${DIGITS}abcdef`];
const BASE62 = DIGITS + LOWER + UPPER;
const BASE64URL = `${BASE62}-_`;

const pick = <T>(dice: Dice, from: ArrayLike<T>): T => from[dice(from.length)]!;
const draw = (dice: Dice, alphabet: string, length: number): string =>
  Array.from({ length }, () => pick(dice, alphabet)).join('');
/** `#` stands for a digit, `x` for a hex digit and `A` for a capital. */
const fill = (dice: Dice, ...patterns: string[]): string =>
  pick(dice, patterns).replace(/[#xA]/g, (mark) => pick(dice, mark === '#' ? DIGITS : mark === 'x' ? HEX : UPPER));
const wordLike = (dice: Dice): string =>
  Array.from({ length: 2 + dice(2) }, () => pick(dice, 'bcdfglmnprstv') + pick(dice, 'aeiou')).join('') +
  pick(dice, 'hjkwz');
const email = (dice: Dice): string =>
  `${wordLike(dice)}${pick(dice, ['', '.', '_', '+'])}${wordLike(dice)}@${pick(dice, ['mail.example', 'example.co.uk'])}`;
const hexGroups = (dice: Dice, count: number): string =>
  Array.from({ length: count }, () => dice(16 ** (1 + dice(4))).toString(16)).join(':');
const phone = (dice: Dice): string =>
  fill(dice, '+44 7### ######', '(###) ###-####', '###.###.####', '+33 # ## ## ## ##', '+1-###-###-####');

export const SECRET_SHAPES: Record<string, (dice: Dice) => string> = {
  'IPv4 address': (dice) => Array.from({ length: 4 }, () => dice(256)).join('.'),
  'IPv6 address': (dice) => `2001:${hexGroups(dice, 7)}`,
  'short IPv6 address': (dice) => `${pick(dice, ['2001:db8', 'fe80', '2a02:26f0'])}::${hexGroups(dice, 1 + dice(4))}`,
  'MAC address': (dice) => fill(dice, 'xx:xx:xx:xx:xx:xx', 'xx-xx-xx-xx-xx-xx', 'xxxx.xxxx.xxxx'),
  'grouped phone number': phone,
  'URL-encoded phone number': (dice) => encodeURIComponent(phone(dice)),
  'plain phone number': (dice) => fill(dice, '+447#########', '1##########'),
  'card number': (dice) => fill(dice, '4### #### #### ####', '5###-####-####-####', '37## ###### #####'),
  'social security number': (dice) => fill(dice, '###-##-####', '### ## ####'),
  IBAN: (dice) => fill(dice, 'GB## AAAA #### #### #### ##', 'DE####################', 'NL## AAAA #### #### ##'),
  '6-digit code': (dice) => fill(dice, '######', '### ###', '###-###'),
  'e-mail address': email,
  'URL-encoded e-mail address': (dice) => encodeURIComponent(email(dice)),
  UUID: (dice) => fill(dice, 'xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx'),
  JWT: (dice) => `eyJhbGciOiJIUzI1NiJ9.eyJ${draw(dice, BASE64URL, 40)}.${draw(dice, BASE64URL, 43)}`,
  'hex, 8 characters': (dice) => draw(dice, HEX, 8),
  'hex, 32 characters': (dice) => draw(dice, HEX, 32),
  'base64, 24 characters': (dice) => `${draw(dice, `${BASE62}+/`, 22)}==`,
  'base64url, 11 characters': (dice) => draw(dice, BASE64URL, 11),
  'base64url, 22 characters': (dice) => draw(dice, BASE64URL, 22),
  'base32, 16 characters': (dice) => draw(dice, `${UPPER}234567`, 16),
  'base62, 8 characters': (dice) => draw(dice, BASE62, 8),
  'base36, 10 characters': (dice) => draw(dice, DIGITS + LOWER, 10),
  'lower case, 12 letters': (dice) => draw(dice, LOWER, 12),
  'upper case, 16 letters': (dice) => draw(dice, UPPER, 16),
  'licence key': (dice) => Array.from({ length: 4 }, () => draw(dice, UPPER + DIGITS, 4)).join('-'),
  'API key': (dice) => pick(dice, ['sk_live_', 'ghp_', 'xoxb-', 'AKIA']) + draw(dice, BASE62, 24),
  'password in a query': (dice) => `?${pick(dice, ['password', 'access_token', 'apiKey'])}=${wordLike(dice)}`,
  'user name': (dice) => `${pick(dice, ['user:', 'users/', 'username=', 'account:'])}${wordLike(dice)}`,
  'credentials in a URL': (dice) => `https://${wordLike(dice)}:${wordLike(dice)}@example.com`,
  coordinates: (dice) => fill(dice, '##.####,-#.####', '-##.#####:1##.#####', '##.##,##.##'),
  'binary id': (dice) => String.fromCharCode(...Array.from({ length: 16 }, () => dice(256))),
};

/** So short that a few draws in ten thousand spell something that could be a word. */
export const BORDERLINE_SHAPES: Record<string, (dice: Dice) => string> = {
  'base62, 6 characters': (dice) => draw(dice, BASE62, 6),
  'base64url, 8 characters': (dice) => draw(dice, BASE64URL, 8),
  'upper case and digits, 6 characters': (dice) => draw(dice, UPPER + DIGITS, 6),
  'lower case, 6 letters': (dice) => draw(dice, LOWER, 6),
  'lower case, 8 letters': (dice) => draw(dice, LOWER, 8),
};

// None of these words is a sensitive one, so a secret has to be caught by its own shape.
const PREFIXES = [
  '',
  'cache:',
  'rate_limit:',
  'app:v2:lock:',
  'cart_',
  'job-',
  'api/v1/',
  'seen.',
  'hits|',
  'shard:7:',
];
const SUFFIXES = ['', ':data', ':17', '_lock', '-meta', '/items', '.json', ':2027-01-02'];

export function nameAround(secret: string, dice: Dice): string {
  return pick(dice, PREFIXES) + (dice(4) === 0 ? `{${secret}}` : secret) + pick(dice, SUFFIXES);
}

export function nameWithSecret(shape: (dice: Dice) => string): fc.Arbitrary<{ name: string; secret: string }> {
  return fc.noBias(fc.noShrink(fc.integer())).map((seed) => {
    const dice = diceFrom(seed);
    const secret = shape(dice);
    return { secret, name: nameAround(secret, dice) };
  });
}
