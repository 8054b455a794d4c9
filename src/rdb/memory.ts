// What MEMORY USAGE would say, by server. The figures are those of 64-bit builds with jemalloc, and the tests hold them
// against real servers.

/** The size class that jemalloc rounds a request up to: steps of 8 up to 64, then four steps to each doubling. */
export function allocated(bytes: number): number {
  if (bytes <= 64) return (bytes + 7) & ~7;
  if (bytes > 2 ** 29) return Math.ceil(bytes / (powerOfTwo(bytes) / 8)) * (powerOfTwo(bytes) / 8);
  const step = 1 << (29 - Math.clz32(bytes - 1));
  return (bytes + step - 1) & -step;
}

/** The smallest one that is not below `count`. */
export const powerOfTwo = (count: number): number =>
  count <= 2 ** 30 ? 1 << (32 - Math.clz32(Math.max(Math.ceil(count), 1) - 1)) : 2 ** Math.ceil(Math.log2(count));

/** The server's own string type: a header, the bytes and a terminator. */
export const stringBytes = (length: number): number =>
  allocated(length + (length < 32 ? 2 : length < 256 ? 4 : length < 65_536 ? 6 : 10));

const OBJECT = 16;
const DICT_ENTRY = 24;
const SKIPLIST_NODE = 46;

export interface Layout {
  /** The key's name is part of the value's object, and a hash field or member is part of its entry. */
  embeds: boolean;
  /** Chained entries, or else buckets of seven pointers. */
  chains: boolean;
  /** The longest string that shares one allocation with its object; where `embeds`, together with its key's name. */
  longestEmbedded: number;
  /** What an embedded string saves by needing no pointer. */
  pointerSaved: number;
  /** Whether the nodes of lists and streams count with the allocator's rounding. */
  roundsNodes: boolean;
  fieldExpiry: number;
  radixNode: number;
  radixKey: number;
  pendingEntry: number;
}

const REDIS_7: Layout = {
  embeds: false,
  chains: true,
  longestEmbedded: 44,
  pointerSaved: 0,
  roundsNodes: true,
  fieldExpiry: 14,
  radixNode: 244,
  radixKey: 16,
  pendingEntry: 24,
};
const REDIS_6: Layout = { ...REDIS_7, roundsNodes: false };
const REDIS_8: Layout = {
  ...REDIS_7,
  embeds: true,
  longestEmbedded: 41,
  roundsNodes: false,
  radixNode: 38,
  radixKey: 0,
  pendingEntry: 62,
};
const VALKEY: Layout = {
  ...REDIS_7,
  embeds: true,
  chains: false,
  longestEmbedded: 113,
  pointerSaved: 8,
  fieldExpiry: 22,
  radixNode: 25,
  radixKey: 0,
};

/** `version` is such as `7.0.15`. Versions between the measured ones get the nearest layout. */
export function layoutOf(product?: string, version = '7'): Layout {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const from = (firstMajor: number, firstMinor = 0): boolean => (major - firstMajor || minor - firstMinor) >= 0;
  if (product === 'Valkey') return from(8, 1) ? VALKEY : REDIS_7;
  return from(8, 2) ? REDIS_8 : from(7) ? REDIS_7 : REDIS_6;
}

/** A key with its object, without what the object points to. */
export const keyBytes = (layout: Layout, nameLength: number): number =>
  layout.embeds ? allocated(OBJECT + nameLength + 3) : DICT_ENTRY + stringBytes(nameLength) + OBJECT;

export function isEmbedded(layout: Layout, nameLength: number, length: number, expires: boolean): boolean {
  const beside = layout.embeds ? nameLength + (expires ? layout.pointerSaved : 0) : 0;
  return length + beside <= layout.longestEmbedded;
}

/** A key whose value is a string, but no integer. */
export function textKeyBytes(layout: Layout, nameLength: number, length: number, expires: boolean): number {
  if (!isEmbedded(layout, nameLength, length, expires)) return keyBytes(layout, nameLength) + stringBytes(length);
  return layout.embeds
    ? allocated(OBJECT - layout.pointerSaved + nameLength + 3 + length + 4)
    : DICT_ENTRY + stringBytes(nameLength) + allocated(OBJECT + length + 4);
}

export const nodeBytes = (layout: Layout, length: number): number => (layout.roundsNodes ? allocated(length) : length);

/** A backup does not say whether a table was still growing, which takes half as much again. This lies in between. */
export function tableBytes(layout: Layout, entries: number): number {
  const buckets = layout.chains ? 8 * powerOfTwo(entries) : 64 * powerOfTwo(entries / 7);
  return 56 + Math.round(buckets * 1.3) + (layout.chains ? DICT_ENTRY * entries : 0);
}

export const sortedMemberBytes = (layout: Layout, length: number): number =>
  layout.embeds ? allocated(SKIPLIST_NODE - 4 + length) : SKIPLIST_NODE + stringBytes(length);

export function fieldBytes(layout: Layout, field: number, value: number): number {
  if (!layout.embeds) return stringBytes(field) + stringBytes(value);
  return field + value + 6 <= 128 ? allocated(field + value + 6) : allocated(field + 12) + stringBytes(value);
}
