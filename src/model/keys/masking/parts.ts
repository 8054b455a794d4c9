// Splits a key name at its punctuation, and grades each part by its spelling alone.
import { PERSONAL_NAMES } from './vocabulary.js';
import { isCommonWord, looksLikeWord } from './words.js';

export interface Span {
  start: number;
  end: number;
}

/**
 * `common` is made of the vocabulary, `word` is only spelt like a word, and `short` is too short to tell: harmless
 * alone, but perhaps a piece of a token. `opaque` is everything that is not known to be harmless.
 */
export type Grade = 'common' | 'word' | 'date' | 'number' | 'short' | 'opaque';

export interface Part extends Span {
  text: string;
  grade: Grade;
  /** The punctuation between it and the part before. */
  lead: string;
}

const [YEAR, MONTH, DAY] = ['20[1-4]\\d', '(?:0[1-9]|1[0-2])', '(?:0[1-9]|[12]\\d|3[01])'];
const TIME = '(?:[01]\\d|2[0-3])(?:[-:]?[0-5]\\d){0,2}Z?';
export const DATE = `${YEAR}(?:(?:${MONTH}|[-_/.:]${MONTH}[-_/.:])${DAY}(?:[-_/.:T ]?${TIME})?|[-_/]${MONTH}|-?[Ww][0-5]\\d)`;
/** With more digits close by, what looks like a date may be the middle of a card or phone number. */
const PART = new RegExp(`(?<!\\d\\d[-. ])(${DATE})(?![a-zA-Z\\d]|[-. ]\\d\\d)|[^ -/:-@[-\`{-~]+`, 'g');
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const VERSION_OR_AMOUNT = /^(?:[vV]\d{1,2}|p\d\d|\dxx|\d{1,3}(?:[smhdwkp]|ms|px|[kmg]b)|\d{1,4}(?:sec|min|days?))$/;
/** `bad78031` is no numbered word. */
const HEX_ID = /^(?=.*\d{3})[\da-f]{7,}$/i;
/** Such as `t1`, `AZ2` and `k123`. A mix of upper and lower case is the mark of a token. */
const SHORT_LABEL = /^(?:[a-z\d]{2,4}|[A-Z\d]{2,4}|[a-z]{2}\d{3}|[g-z]\d{4})$/;
const LONGEST_NUMBER = 5;
const LONGEST_PART = 80;

/** The humps of camelCase, and the runs of digits. */
export const piecesOf = (text: string): string[] => text.match(PIECE) ?? [];

/** Punctuation that separates the fields of a name. Any other kind may stand inside a token. */
export const startsField = ({ lead }: Part): boolean => /[:{}|&]/.test(lead);

function gradePiece(piece: string): Grade {
  if (/^\d/.test(piece)) return piece.length > LONGEST_NUMBER ? 'opaque' : 'number';
  const word = piece.toLowerCase();
  if (PERSONAL_NAMES.has(word)) return 'opaque';
  if (isCommonWord(word)) return 'common';
  if (looksLikeWord(word)) return 'word';
  return word.length <= 4 ? 'short' : 'opaque';
}

/** Random text falls into many small pieces, so real words must far outweigh the scraps between them. */
function gradeCompound(pieces: string[]): Grade {
  const last = pieces.at(-1) ?? '';
  if (/^\d{8}/.test(last) && new RegExp(`^${DATE}$`).test(last)) return gradeCompound([...pieces.slice(0, -1), '0']);
  let [weight, grade]: [number, Grade] = [0, 'common'];
  for (const [index, piece] of pieces.entries()) {
    const own = gradePiece(piece);
    if (own === 'opaque') return own;
    if (own === 'word' || (own === 'short' && piece.length > 2)) grade = 'word';
    if (own === 'common') weight += piece.length > 2 ? piece.length : -1;
    else if (own === 'word') weight += piece.length - 4;
    else if (own === 'number') weight -= index === pieces.length - 1 ? 0 : 1 + piece.length;
    else weight -= piece.length + 1;
  }
  const isNumbered = pieces.length === 2 && /^\d/.test(last) && grade === 'common';
  return weight >= (isNumbered ? 3 : 5) ? grade : 'opaque';
}

function gradeOf(text: string): Grade {
  if (text.length > LONGEST_PART || /[^a-zA-Z\d]/.test(text)) return 'opaque';
  const pieces = piecesOf(text);
  if (pieces.length === 1) return gradePiece(text);
  if (VERSION_OR_AMOUNT.test(text) || isCommonWord(text.toLowerCase())) return 'common';
  if (HEX_ID.test(text)) return 'opaque';
  // The odd letter of a version such as `V2`, or of a plural such as `URLs`, is no scrap.
  const plain = text.replace(/(?<=[a-z]{4})V(?=\d{1,2}$)/, '').replace(/(?<=[A-Z]{2})s$/, '');
  const grade = gradeCompound(piecesOf(plain));
  return grade === 'opaque' && SHORT_LABEL.test(text) ? 'short' : grade;
}

export function partsOf(name: string): Part[] {
  let end = 0;
  return Array.from(name.matchAll(PART), ({ 0: text, 1: date, index: start }) => {
    const lead = name.slice(end, start);
    end = start + text.length;
    return { start, end, text, lead, grade: date === undefined ? gradeOf(text) : 'date' };
  });
}

/** Undoes URL encoding without moving anything: `%40` becomes `@@@`, and what is not punctuation becomes binary. */
export function unescapeInPlace(name: string): string {
  return name.replace(/%([\da-f]{2})/gi, (_, hex: string) => {
    const character = String.fromCharCode(parseInt(hex, 16));
    return (/[ -/:-@[-`{-~]/.test(character) ? character : '\x80').repeat(3);
  });
}
