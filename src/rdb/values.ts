import { readArray } from './array.js';
import type { Input } from './input.js';
import {
  allocated,
  fieldBytes,
  isEmbedded,
  keyBytes,
  type Layout,
  layoutOf,
  nodeBytes,
  sortedMemberBytes,
  stringBytes,
  tableBytes,
  textKeyBytes,
} from './memory.js';
import { readModuleName, skipModuleData } from './module.js';
import { PackedReader, type Packing } from './packed.js';
import { readStream } from './stream.js';
import { isInteger, skipString } from './strings.js';

export interface Format {
  valkey: boolean;
  version: number;
}

/** How a hash stores when each field expires. */
type FieldExpiry = 'none' | 'before the field' | 'after the value';

export const STRING = 0;
const [PLAIN_NODE, PACKED_NODE] = [1, 2];
const LIST_NODE_BYTES = 40;
const LARGEST_BARE_LISTPACK = 8192;
const SKIPLIST_HEAD_BYTES = 688;

/** Whether the next bytes spell a 64-bit integer, which the server holds as a number. Short ones are saved as such. */
function spellsInteger(input: Input, length: number): boolean {
  if (length < 10 || length > 20) return false;
  input.need(length);
  const { window, at } = input;
  const first = window[at] === 0x2d ? at + 1 : at;
  for (let digit = first; digit < at + length; digit++)
    if (window[digit]! < 0x30 || window[digit]! > 0x39) return false;
  if (window[first] === 0x30) return false;
  if (length < 19) return true;
  const integer = BigInt(window.toString('latin1', at, at + length));
  return BigInt.asIntN(64, integer) === integer;
}

/** Steps over values, and keeps the facts of the latest one as the server would state them. */
export class ValueReader {
  layout: Layout = layoutOf();
  type = '';
  encoding = '';
  elements: number | undefined;
  private readonly packed: PackedReader;
  /** By type byte. Each gives the size of what the key's object points to. */
  private readonly readers: Record<number, () => number>;

  constructor(
    private readonly input: Input,
    private readonly format: Format,
  ) {
    this.packed = new PackedReader(input);
    const shared = {
      1: () => this.linkedList(),
      2: () => this.set(),
      3: () => this.sortedSet('text'),
      4: () => this.hash('none'),
      5: () => this.sortedSet('binary'),
      7: () => this.module(),
      10: () => this.whole('list', 'ziplist', 1),
      11: () => this.whole('set', 'intset', 1),
      12: () => this.whole('zset', 'ziplist', 2),
      13: () => this.whole('hash', 'ziplist', 2),
      14: () => this.quicklist('ziplist'),
      15: () => this.stream(1),
      16: () => this.whole('hash', 'listpack', 2),
      17: () => this.whole('zset', 'listpack', 2),
      18: () => this.quicklist('listpack'),
      19: () => this.stream(2),
      20: () => this.whole('set', 'listpack', 1),
      21: () => this.stream(3),
    };
    const valkey = { 22: () => this.hash('after the value') };
    const redis = {
      24: () => this.hash('before the field'),
      25: () => this.expiringListpack(),
      26: () => this.stream(4),
      27: () => this.stream(5),
      28: () => this.array(),
    };
    this.readers = { ...shared, ...(format.valkey ? valkey : redis) };
  }

  knows(typeByte: number): boolean {
    return typeByte === STRING || this.readers[typeByte] !== undefined;
  }

  /** Reads a value of a known type, and gives the size of the whole key. */
  read(typeByte: number, nameLength: number, expires: boolean): number {
    if (typeByte === STRING) return this.string(nameLength, expires);
    return keyBytes(this.layout, nameLength) + this.readers[typeByte]!();
  }

  private found(type: string, encoding: string, elements: number | undefined, bytes: number): number {
    this.type = type;
    this.encoding = encoding;
    this.elements = elements;
    return bytes;
  }

  private string(nameLength: number, expires: boolean): number {
    const { input, layout } = this;
    const first = input.byte();
    const integer = isInteger(first) || spellsInteger(input, first);
    const length = skipString(input, first);
    if (integer) return this.found('string', 'int', length, keyBytes(layout, nameLength));
    const encoding = isEmbedded(layout, nameLength, length, expires) ? 'embstr' : 'raw';
    return this.found('string', encoding, length, textKeyBytes(layout, nameLength, length, expires));
  }

  private whole(type: string, packing: Packing, entriesPerElement: number, encoding: string = packing): number {
    const entries = this.packed.read(packing);
    if (entries % entriesPerElement !== 0) throw this.input.damaged(`a ${type} has an incomplete element`);
    return this.found(type, encoding, entries / entriesPerElement, allocated(this.packed.bytes));
  }

  private expiringListpack(): number {
    this.input.time(); // The earliest expiry.
    return this.whole('hash', 'listpack', 3, 'listpackex');
  }

  private linkedList(): number {
    const elements = this.input.length();
    let bytes = 0;
    for (let left = elements; left > 0; left--) bytes += LIST_NODE_BYTES + stringBytes(skipString(this.input));
    return this.found('list', 'linkedlist', elements, bytes);
  }

  private quicklist(packing: Packing): number {
    const { input, packed, layout } = this;
    const nodes = input.length();
    let bytes = LIST_NODE_BYTES;
    let elements = 0;
    let kind = PACKED_NODE;
    for (let left = nodes; left > 0; left--) {
      if (packing === 'listpack') kind = input.length();
      if (kind !== PACKED_NODE && kind !== PLAIN_NODE) throw input.damaged('a list node is of no known kind');
      elements += kind === PLAIN_NODE ? 1 : packed.read(packing);
      bytes += LIST_NODE_BYTES + nodeBytes(layout, kind === PLAIN_NODE ? skipString(input) : packed.bytes);
    }
    // From Redis 7.2 a short list is a bare listpack, though it is saved as a list of one node.
    const bare = this.format.version >= 11 && nodes === 1 && kind === PACKED_NODE;
    return bare && packed.bytes <= LARGEST_BARE_LISTPACK
      ? this.found('list', 'listpack', elements, allocated(packed.bytes))
      : this.found('list', 'quicklist', elements, bytes);
  }

  private set(): number {
    const elements = this.input.length();
    let bytes = 0;
    for (let left = elements; left > 0; left--) bytes += stringBytes(skipString(this.input));
    return this.found('set', 'hashtable', elements, bytes + tableBytes(this.layout, elements));
  }

  private sortedSet(scores: 'text' | 'binary'): number {
    const { input, layout } = this;
    const elements = input.length();
    let bytes = SKIPLIST_HEAD_BYTES;
    for (let left = elements; left > 0; left--) {
      bytes += sortedMemberBytes(layout, skipString(input));
      const scoreLength = scores === 'binary' ? 8 : input.byte();
      if (scoreLength < 253) input.skip(scoreLength); // The rest stand for NaN and the infinities.
    }
    return this.found('zset', 'skiplist', elements, bytes + tableBytes(layout, elements));
  }

  private hash(expiry: FieldExpiry): number {
    const { input, layout } = this;
    if (expiry === 'before the field') input.time(); // The earliest expiry, which the others are relative to.
    const elements = input.length();
    let bytes = 0;
    for (let left = elements; left > 0; left--) {
      if (expiry === 'before the field' && input.length() > 0) bytes += layout.fieldExpiry;
      bytes += fieldBytes(layout, skipString(input), skipString(input));
      if (expiry === 'after the value' && input.time() > 0) bytes += layout.fieldExpiry;
    }
    return this.found('hash', 'hashtable', elements, bytes + tableBytes(layout, elements));
  }

  private stream(revision: number): number {
    const { bytes, elements } = readStream(this.input, this.layout, revision);
    return this.found('stream', 'stream', elements, bytes);
  }

  private array(): number {
    const { bytes, elements } = readArray(this.input);
    return this.found('array', 'sliced-array', elements, bytes);
  }

  private module(): number {
    return this.found(readModuleName(this.input), 'raw', undefined, skipModuleData(this.input));
  }
}
