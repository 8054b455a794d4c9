import { sumOf } from '../compare.js';
import { findNatively, findTag } from './hash-tag.js';
import type { Key } from './name.js';

export const SLOT_COUNT = 16_384;

const CRC16_XMODEM = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  return crc;
});

export function slotOf(name: Key | Buffer): number {
  const tag = findTag(name, 0, name.length, findNatively);
  let crc = 0;
  for (let at = tag ? tag.start + 1 : 0, stop = tag ? tag.end - 1 : name.length; at < stop; at++) {
    const byte = typeof name === 'string' ? name.charCodeAt(at) : (name[at] as number);
    crc = ((crc << 8) & 0xffff) ^ (CRC16_XMODEM[(crc >> 8) ^ byte] as number);
  }
  return crc % SLOT_COUNT;
}

/** First and last slot. */
export type SlotRange = readonly [number, number];

export const countSlots = (ranges: readonly SlotRange[]): number => sumOf(ranges, ([first, last]) => last - first + 1);

export const ownsSlot = (ranges: readonly SlotRange[], slot: number): boolean =>
  ranges.some(([first, last]) => first <= slot && slot <= last);

export const listSlots = (ranges: readonly SlotRange[]): number[] =>
  ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
