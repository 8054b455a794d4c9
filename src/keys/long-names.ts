// A name may be hundreds of megabytes long, and a report may list 100,000 of them. So long ones are kept in short.
import { createHash } from 'node:crypto';
import { type Key, keyFromBytes } from './name.js';
import { slotOf } from './slot.js';

/** Names up to this length are always kept whole. */
export const ALWAYS_WHOLE = 256;
export const LONGEST_WHOLE = 256 * 1024;
/** For all the longer names that are kept whole at one time. */
export const ROOM_FOR_LONG_NAMES = 8 * 2 ** 20;
const HEAD_BYTES = 128;

/** What the short form of a name does not show. */
export interface WholeName {
  bytes: number;
  slot: number;
}

/** The first bytes, then the start of the SHA-256 of the whole, which tells it from others that begin alike. */
export function shortFormOf(name: Buffer): Key {
  const digest = createHash('sha256').update(name).digest('hex').slice(0, 16);
  return keyFromBytes(Buffer.concat([name.subarray(0, HEAD_BYTES), Buffer.from(`…${digest}`)]));
}

export const describeWhole = (name: Buffer): WholeName => ({ bytes: name.length, slot: slotOf(name) });
