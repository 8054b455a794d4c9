// Ziplists, listpacks and intsets: collections that a backup holds as one string, just as the server does.
import type { Input } from './input.js';
import { COMPRESSED, readBody, readUnpackedLength, unpack } from './strings.js';

export type Packing = 'ziplist' | 'listpack' | 'intset';

const END_MARK = 0xff;
/** In the header's 16-bit count this means: too many, count them yourself. */
const UNCOUNTED = 0xffff;
const ZIPLIST_HEADER = 10;
const LISTPACK_HEADER = 6;
const INTSET_HEADER = 8;
const ZIPLIST_INTEGER_BYTES: Record<number, number> = { 0xc0: 2, 0xd0: 4, 0xe0: 8, 0xf0: 3, 0xfe: 1 };
const LISTPACK_INTEGER_BYTES: Record<number, number> = { 0xf1: 2, 0xf2: 3, 0xf3: 4, 0xf4: 8 };

function ziplistEntrySize(bytes: Buffer, start: number): number {
  const previous = bytes[start] === 0xfe ? 5 : 1;
  const first = bytes.readUInt8(start + previous);
  if (first < 0x40) return previous + 1 + first;
  if (first < 0x80) return previous + 2 + (bytes.readUInt16BE(start + previous) & 0x3fff);
  if (first < 0xc0) return previous + 5 + bytes.readUInt32BE(start + previous + 1);
  return previous + 1 + (ZIPLIST_INTEGER_BYTES[first] ?? 0);
}

function listpackEntrySize(bytes: Buffer, start: number): number {
  const first = bytes.readUInt8(start);
  let size: number;
  if (first < 0x80) size = 1;
  else if (first < 0xc0) size = 1 + (first & 0x3f);
  else if (first < 0xe0) size = 2;
  else if (first < 0xf0) size = 2 + (bytes.readUInt16BE(start) & 0xfff);
  else if (first === 0xf0) size = 5 + bytes.readUInt32LE(start + 1);
  else size = 1 + (LISTPACK_INTEGER_BYTES[first] ?? NaN);
  // Each entry ends with its own size, seven bits a byte.
  return size + (size < 128 ? 1 : size < 16_383 ? 2 : size < 2_097_151 ? 3 : 4);
}

/** NaN when the entries do not lead to the end mark. */
function countEntries(bytes: Buffer, packing: Packing): number {
  const entrySize = packing === 'ziplist' ? ziplistEntrySize : listpackEntrySize;
  let at = packing === 'ziplist' ? ZIPLIST_HEADER : LISTPACK_HEADER;
  let count = 0;
  try {
    for (; at < bytes.length - 1; count++) at += entrySize(bytes, at);
  } catch {
    return NaN; // An entry's header runs past the end.
  }
  return bytes[at] === END_MARK ? count : NaN;
}

/** Steps over packed collections. It unpacks only the header, unless that lacks the count. */
export class PackedReader {
  /** The size in memory of the latest one. */
  bytes = 0;
  private readonly header = Buffer.alloc(ZIPLIST_HEADER);
  private readonly headerView = new DataView(this.header.buffer, this.header.byteOffset, ZIPLIST_HEADER);

  constructor(private readonly input: Input) {}

  /** Gives the number of entries. */
  read(packing: Packing): number {
    const { input } = this;
    const first = input.byte();
    const compressed = first === COMPRESSED;
    const stored = input.length(compressed ? input.byte() : first);
    const length = compressed ? readUnpackedLength(input, stored) : stored;
    const headerBytes =
      packing === 'listpack' ? LISTPACK_HEADER : packing === 'intset' ? INTSET_HEADER : ZIPLIST_HEADER;
    if (length < headerBytes) throw input.damaged(`a ${packing} is too short`);

    // LZF spends at most two bytes on one, and three on the last.
    const peeked = Math.min(stored, 2 * headerBytes + 1) | 0;
    input.need(peeked);
    if (compressed) unpack(input, input.window, input.at, input.at + peeked, this.header, headerBytes);
    const header = compressed ? this.headerView : input.view;
    const start = compressed ? 0 : input.at;
    const intset = packing === 'intset';
    let count = intset ? header.getUint32(start + 4, true) : header.getUint16(start + headerBytes - 2, true);
    const firstWord = header.getUint32(start, true);
    const claimed = intset ? INTSET_HEADER + firstWord * count : firstWord;
    if (claimed !== length || count > length) throw input.damaged(`the header of a ${packing} disagrees with its size`);

    if (intset || count !== UNCOUNTED) input.skip(stored);
    else count = countEntries(readBody(input, compressed, stored, length), packing);
    if (Number.isNaN(count)) throw input.damaged(`a ${packing} is malformed`);
    this.bytes = length;
    return count;
  }
}
