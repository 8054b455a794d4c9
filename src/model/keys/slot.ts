import type { Key } from './name.js';

export const SLOT_COUNT = 16_384;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

const CRC16_XMODEM = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  return crc;
});

function indexOf(bytes: Uint8Array, byte: number, start: number, end: number): number {
  for (let at = start; at < end; at++) if (bytes[at] === byte) return at;
  return -1;
}

/** The slot of the key at `bytes[start, end)`. It allocates nothing, since backups hold millions of keys. */
export function slotOf(bytes: Uint8Array, start = 0, end = bytes.length): number {
  const open = indexOf(bytes, OPEN_BRACE, start, end);
  const close = open < 0 ? -1 : indexOf(bytes, CLOSE_BRACE, open + 1, end);
  const tagged = close > open + 1;
  let crc = 0;
  for (let at = tagged ? open + 1 : start, stop = tagged ? close : end; at < stop; at++) {
    crc = ((crc << 8) & 0xffff) ^ (CRC16_XMODEM[(crc >> 8) ^ (bytes[at] as number)] as number);
  }
  return crc % SLOT_COUNT;
}

/** The key's hash tag with its braces. As in Redis, only the first pair counts, and not when it is empty. */
export function hashTagOf(key: Key): Key | undefined {
  return /^[^{]*(\{[^}]+\})/.exec(key)?.[1];
}
