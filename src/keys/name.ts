import { createHash } from 'node:crypto';
import { maskSecrets } from './secrets.js';

/** A key's bytes, one character a byte (latin1). So any key fits in a Map and goes back to the server unchanged. */
export type Key = string;

export const keyFromBytes = (bytes: Buffer, start?: number, end?: number): Key => bytes.toString('latin1', start, end);
export const keyToBytes = (key: Key): Buffer => Buffer.from(key, 'latin1');

export const KEY_NAME_STYLES = ['masked', 'plain', 'hidden'] as const;
/** `whole` is for the person at the terminal; the others are for metrics, logs and the report page. */
export type KeyNameStyle = (typeof KEY_NAME_STYLES)[number] | 'whole';

const MAX_CHARACTERS = 120;
/** Far more than is shown, so that a secret at the edge of a label is still seen whole and masked. */
const MAX_BYTES_READ = 2048;
const DIGEST_MARK = '…';

const WELL_FORMED_UTF8 = [
  /[\xc2-\xdf][\x80-\xbf]/,
  /(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]/,
  /(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/,
];
const NOT_PLAIN_ASCII = new RegExp(`${WELL_FORMED_UTF8.map(({ source }) => source).join('|')}|[^ -~]|\\\\`, 'g');
const PRINTABLE = /^[^\p{C}\p{Zl}\p{Zp}]$/u;

function escapeKey(key: Key): string {
  return key.replace(NOT_PLAIN_ASCII, (sequence) => {
    if (sequence === '\\') return '\\\\';
    const bytes = keyToBytes(sequence);
    const character = bytes.toString();
    return bytes.length > 1 && PRINTABLE.test(character) ? character : bytes.toString('hex').replace(/../g, '\\x$&');
  });
}

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8) + DIGEST_MARK;

/** A key as text that is safe in a label or on a terminal. Different keys give different text. */
export function showKey(key: Key, style: KeyNameStyle): string {
  if (style === 'whole') return escapeKey(key);
  if (style === 'hidden') return digest(key);
  const escaped = escapeKey(key.slice(0, MAX_BYTES_READ));
  const characters = Array.from(style === 'masked' ? maskSecrets(escaped, digest) : escaped);
  // A key that holds the mark itself could otherwise pose as the label of another.
  const fits = characters.length <= MAX_CHARACTERS && key.length <= MAX_BYTES_READ && !escaped.includes(DIGEST_MARK);
  if (fits) return characters.join('');
  const tail = DIGEST_MARK + digest(key);
  return characters.slice(0, MAX_CHARACTERS - tail.length).join('') + tail;
}

/** Like `showKey`, but the braces stay whatever happens to the text between them. */
export function showTag(tag: Key, style: KeyNameStyle): string {
  return style === 'hidden' ? `{${digest(tag)}}` : showKey(tag, style);
}
