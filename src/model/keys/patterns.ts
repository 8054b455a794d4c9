// Name patterns such as `report:render:*`, in which `*` stands for what varies.
import type { Key } from './name.js';

const BYTES_READ = 200;
const TOKEN = /[^:/|._\-{}#=,@ ]+/g;
const WORD = /^(?:[a-zA-Z\x80-\xff]{1,32}|v\d{1,2})$/;
/** `cart12`, but not the hex id `cab12`. */
const NUMBERED_WORD = /^(?![a-f]+\d)([a-zA-Z]{1,32})\d+$/;

/** An id with punctuation in it, such as a UUID, gets one star. */
const joinStars = (pattern: Key): Key => pattern.replace(/\*(?:[-_.]?\*)+/g, '*');

/** The name with a star for each part that is spelt like an id. */
export function shapeOf(key: Key): Key {
  const shapeOfToken = (token: string): string =>
    WORD.test(token) ? token : `${NUMBERED_WORD.exec(token)?.[1] ?? ''}*`;
  return joinStars(key.slice(0, BYTES_READ).replace(TOKEN, shapeOfToken) + (key.length > BYTES_READ ? '*' : ''));
}

/** The patterns that a shape would have if some of its words were ids, narrowest first. */
export function widerPatterns(shape: Key): Key[] {
  const tokens = [...shape.matchAll(TOKEN)];
  const starring = (start: number, end: number): Key => joinStars(`${shape.slice(0, start)}*${shape.slice(end)}`);
  const oneWord = tokens.toReversed().map(({ 0: token, index }) => starring(index, index + token.length));
  const allAfterPrefix = tokens.slice(1, 3).map(({ index }) => starring(index, shape.length));
  // Names that share only their punctuation have nothing in common.
  return [...new Set([...oneWord, ...allAfterPrefix.toReversed()])].filter(
    (pattern) => pattern !== shape && /[a-zA-Z\x80-\xff]/.test(pattern),
  );
}

export function fitsPattern(name: Key, pattern: Key): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at + last.length <= name.length;
}
