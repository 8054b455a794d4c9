// Decides which bytes of a key name are not known to be harmless.
import { isUtf8 } from 'node:buffer';
import { sumOf } from '../../compare.js';
import { type Part, partsOf, type Span, startsField, unescapeInPlace } from './parts.js';
import { secretsByContext, secretsByShape } from './secrets.js';

/** Scraps that fill this many bytes in a row are a token with punctuation in it. */
const SHORTEST_TOKEN = 6;
const FOREIGN_WORD = /^(?=.*[^ -~])[\p{L}\p{M}]{2,16}$/u;

const isSettled = ({ grade }: Part): boolean => grade === 'common' || grade === 'date';

/** Neighbours that may be one token. A field's end, a date or a common word of some length parts them. */
function runsOf(parts: Part[]): Part[][] {
  const runs: Part[][] = [[]];
  for (const part of parts) {
    const isBreak = isSettled(part) && part.text.length >= 4;
    if (isBreak || startsField(part)) runs.push([]);
    if (!isBreak) runs.at(-1)?.push(part);
  }
  const isOpen = (part: Part): boolean => !isSettled(part);
  return runs
    .filter((run) => run.some(isOpen))
    .map((run) => run.slice(run.findIndex(isOpen), run.findLastIndex(isOpen) + 1));
}

const spanOf = (run: Span[]): Span => ({ start: run[0]?.start ?? 0, end: run.at(-1)?.end ?? 0 });

function isJumble(run: Part[]): boolean {
  const { start, end } = spanOf(run);
  const scraps = run.filter(({ grade }) => grade === 'short').length;
  const wordBytes = sumOf(run, ({ grade, text }) => (grade === 'word' ? text.length : 0));
  const hasLongWord = run.some(({ grade, text }) => grade === 'word' && text.length >= 6);
  return scraps > 0 && end - start - (hasLongWord ? wordBytes : 0) >= SHORTEST_TOKEN;
}

/** No spelling tells a word from a person's name in other scripts, so only the word that heads a name is trusted. */
function trustLeadingWord(name: string, [first]: Part[]): void {
  if (first?.grade !== 'opaque' || !isUtf8(Buffer.from(name, 'latin1'))) return;
  if (FOREIGN_WORD.test(Buffer.from(first.text, 'latin1').toString())) first.grade = 'word';
}

/** A binary id holds punctuation and letters by chance, so all from its first odd byte to its last is masked. */
function invalidText(name: string): Span[] {
  if (isUtf8(Buffer.from(name, 'latin1'))) return [];
  return [{ start: name.search(/[^ -~]/), end: name.search(/[^ -~][ -~]*$/) + 1 }];
}

/** The spans to mask, in order and apart. `findIds` adds those that only the name's surroundings give away. */
export function spansToMask(key: string, findIds: (parts: Part[]) => Span[]): Span[] {
  const name = unescapeInPlace(key);
  const parts = partsOf(name);
  trustLeadingWord(name, parts);
  const masked = new Uint8Array(name.length + 1);
  const mask = ({ start, end }: Span): void => void masked.fill(1, start, end);
  const isTouched = ({ start, end }: Span): boolean => masked.subarray(start, end).includes(1);
  const opaque = parts.filter(({ grade }) => grade === 'opaque');
  [opaque, invalidText(key), secretsByShape(name, parts), secretsByContext(parts), findIds(parts)].flat().forEach(mask);
  parts.filter(isTouched).forEach(mask);
  for (const run of runsOf(parts)) if (run.some(isTouched) || isJumble(run)) mask(spanOf(run));

  const spans: Span[] = [];
  for (let start = masked.indexOf(1); start >= 0;) {
    const end = masked.indexOf(0, start);
    spans.push({ start, end });
    start = masked.indexOf(1, end);
  }
  return spans;
}
