// A name may be hundreds of megabytes long, and a report may list 100,000 of them. So long ones are kept in short.
import { createHash } from 'node:crypto';
import { type Key, keyFromBytes } from './name.js';
import { slotOf } from './slot.js';

/** Names that print in this many characters are always kept whole. */
const ALWAYS_WHOLE = 256;
const LONGEST_WHOLE = 256 * 1024;
/** In characters, for all the longer names that are kept whole at one time. */
export const ROOM_FOR_LONG_NAMES = 8 * 2 ** 20;
const HEAD_CHARACTERS = 128;
/** As `\xHH`. */
const ESCAPE_CHARACTERS = 4;

const charactersFor = (byte: number): number => (byte >= 0x20 && byte < 0x7f && byte !== 0x5c ? 1 : ESCAPE_CHARACTERS);

/** How much of the room `name[start, end)` takes if it is kept whole. */
export function roomFor(name: Buffer, start: number, end: number): number {
  if (end - start > LONGEST_WHOLE) return Infinity;
  if ((end - start) * ESCAPE_CHARACTERS <= ALWAYS_WHOLE) return 0;
  let characters = 0;
  for (let at = start; at < end; at++) characters += charactersFor(name[at]!);
  return characters > ALWAYS_WHOLE ? characters : 0;
}

/** What the short form of a name does not show. */
export interface WholeName {
  bytes: number;
  /** Unknown where the server sent only a part of the name, without a hash tag. */
  slot?: number;
}

/** The first bytes, then the start of the SHA-256 of the whole, which tells it from others that begin alike. */
export function shortFormOf(name: Buffer): Key {
  const digest = createHash('sha256').update(name).digest('hex').slice(0, 16);
  let characters = 0;
  const headEnd = name.findIndex((byte) => (characters += charactersFor(byte)) > HEAD_CHARACTERS);
  return keyFromBytes(Buffer.concat([name.subarray(0, headEnd), Buffer.from(`…${digest}`)]));
}

export const describeWhole = (name: Buffer): WholeName => ({ bytes: name.length, slot: slotOf(name) });
