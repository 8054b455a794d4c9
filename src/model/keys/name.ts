import { createHmac, randomBytes } from 'node:crypto';
import { spansToMask } from './masking/mask.js';
import type { Part, Span } from './masking/parts.js';
import { Relatives } from './masking/relatives.js';

/** A key's bytes, one character a byte (latin1). So any key fits in a Map and goes back to the server unchanged. */
export type Key = string;

export const keyFromBytes = (bytes: Buffer, start?: number, end?: number): Key => bytes.toString('latin1', start, end);
export const keyToBytes = (key: Key): Buffer => Buffer.from(key, 'latin1');

export const KEY_NAME_STYLES = ['masked', 'plain', 'hidden'] as const;
/** `whole` is for the person at the terminal; the others are for metrics, logs and the report page. */
export type KeyNameStyle = (typeof KEY_NAME_STYLES)[number] | 'whole';

/** What one cluster's names are shown with. */
export interface NameContext {
  /** Keys the digests, so it must appear in no output. Exporters with the same secret give the same digests. */
  secret: string;
  relatives: Relatives;
}

const OWN_CONTEXT: NameContext = { secret: randomBytes(16).toString('hex'), relatives: new Relatives() };

const MAX_CHARACTERS = 120;
/** Far more than is shown, so that a secret at the edge of a label is still seen whole and masked. */
const MAX_BYTES_READ = 2048;
/** The end of what is read may be the start of a secret. */
const UNSURE_BYTES = 256;
const DIGEST_MARK = '…';

const WELL_FORMED_UTF8 = [
  /[\xc2-\xdf][\x80-\xbf]/,
  /(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]/,
  /(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/,
];
const NOT_PLAIN_ASCII = new RegExp(`${WELL_FORMED_UTF8.map(({ source }) => source).join('|')}|[^ -~]|\\\\`, 'g');
const PRINTABLE = /^[^\p{C}\p{Zl}\p{Zp}]$/u;

const ESCAPED_BYTES = Array.from({ length: 256 }, (_, byte) => `\\x${byte.toString(16).padStart(2, '0')}`);
const escapeByte = (byte: string): string => ESCAPED_BYTES[byte.charCodeAt(0) & 0xff]!;

function escapeKey(key: Key): string {
  return key.replace(NOT_PLAIN_ASCII, (sequence) => {
    if (sequence === '\\') return '\\\\';
    if (sequence.length === 1) return escapeByte(sequence);
    const character = keyToBytes(sequence).toString();
    return PRINTABLE.test(character) ? character : Array.from(sequence, escapeByte).join('');
  });
}

const digest = (bytes: Key, secret: string): string =>
  createHmac('sha256', secret).update(bytes, 'latin1').digest('hex').slice(0, 8) + DIGEST_MARK;

type FindIds = (parts: Part[]) => Span[];

function maskKey(key: Key, secret: string, findIds: FindIds): string {
  const head = key.slice(0, MAX_BYTES_READ);
  const unsure = key === head ? [] : [{ start: head.length - UNSURE_BYTES, end: head.length }];
  let [text, done] = ['', 0];
  for (const { start, end } of spansToMask(head, (parts) => [...findIds(parts), ...unsure])) {
    text += escapeKey(head.slice(done, start)) + digest(head.slice(start, end), secret);
    done = end;
  }
  return text + escapeKey(head.slice(done));
}

function label(key: Key, style: KeyNameStyle, secret: string, findIds: FindIds): string {
  if (style === 'whole') return escapeKey(key);
  if (style === 'hidden') return digest(key, secret);
  const escaped = escapeKey(key.slice(0, MAX_BYTES_READ));
  const characters = Array.from(style === 'masked' ? maskKey(key, secret, findIds) : escaped);
  // A key that holds the mark itself could otherwise pose as the label of another.
  const fits = characters.length <= MAX_CHARACTERS && key.length <= MAX_BYTES_READ && !escaped.includes(DIGEST_MARK);
  if (fits) return characters.join('');
  const tail = DIGEST_MARK + digest(key, secret);
  return characters.slice(0, MAX_CHARACTERS - tail.length).join('') + tail;
}

/** A key as text that is safe in a label or on a terminal. Different keys give different text. */
export function showKey(key: Key, style: KeyNameStyle, { secret, relatives }: NameContext = OWN_CONTEXT): string {
  return label(key, style, secret, (parts) => relatives.idsAmong(parts));
}

/** A tag has no surroundings of its own, so it is masked wherever the sampled keys under it are. */
function idsInTag(tag: Key, parts: Part[], relatives: Relatives): Span[] {
  const inKeys = relatives.keysUnder(tag).flatMap((key) => {
    const offset = key.indexOf('{');
    return spansToMask(key, (own) => relatives.idsAmong(own))
      .map(({ start, end }) => ({ start: Math.max(start - offset, 1), end: Math.min(end - offset, tag.length - 1) }))
      .filter(({ start, end }) => start < end);
  });
  const unknown = parts.filter(({ grade }) => grade === 'word' || grade === 'short');
  return [...inKeys, ...relatives.idsAmong(parts), ...(unknown.length > 0 && relatives.isStranger(tag) ? unknown : [])];
}

/** Like `showKey`, but a hidden tag keeps its braces. */
export function showTag(tag: Key, style: KeyNameStyle, { secret, relatives }: NameContext = OWN_CONTEXT): string {
  if (style === 'hidden') return `{${digest(tag, secret)}}`;
  return label(tag, style, secret, (parts) => idsInTag(tag, parts, relatives));
}

/** A file's name is no safer on a terminal than a key's. */
export const showPath = (path: string): string => showKey(keyFromBytes(Buffer.from(path)), 'whole');
