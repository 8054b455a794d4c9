import type { Span } from './masking/parts.js';
import type { Key } from './name.js';

const [OPEN_BRACE, CLOSE_BRACE] = [0x7b, 0x7d];

/** Where `byte` first stands in `name[start, end)`, or else `end` or more. */
type Find<Name> = (name: Name, byte: number, start: number, end: number) => number;

export const findNatively: Find<Key | Buffer> = (name, byte, start, end) =>
  (name.indexOf(String.fromCharCode(byte), start) + 1 || end + 1) - 1;

/** Where the hash tag lies, with its braces. As in Redis, only the first pair counts, and not when it is empty. */
export function findTag<Name>(name: Name, start: number, end: number, find: Find<Name>): Span | undefined {
  const open = find(name, OPEN_BRACE, start, end);
  const close = open < end ? find(name, CLOSE_BRACE, open + 1, end) : end;
  return close < end && close > open + 1 ? { start: open, end: close + 1 } : undefined;
}

export function hashTagOf(key: Key): Key | undefined {
  const tag = findTag(key, 0, key.length, findNatively);
  return tag && key.slice(tag.start, tag.end);
}
