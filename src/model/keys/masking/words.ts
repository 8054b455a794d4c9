// Tells words from random letters. Every function takes lower case.
import { SURPRISE } from './letter-odds.js';
import { COMMON_WORDS, PERSONAL_NAMES } from './vocabulary.js';

const LONGEST_WORD = 24;
const LETTERS = 27;
const BITS_OF_RANDOM_LETTER = Math.log2(26);
const ENDINGS = 's es ies ed ied er ers ing ings ion ions ation ations ment ments or ors able ly est ity'.split(' ');
const OPENINGS = /^(?:un|re|my|de|pre)(?=.{3})/;

function isInflected(word: string): boolean {
  if (COMMON_WORDS.has(word)) return true;
  return ENDINGS.some((ending) => {
    if (word.length < ending.length + 3 || !word.endsWith(ending)) return false;
    const stem = word.slice(0, -ending.length);
    if (ending === 's') return COMMON_WORDS.has(stem);
    if (ending.startsWith('ie')) return COMMON_WORDS.has(`${stem}y`);
    return COMMON_WORDS.has(stem) || COMMON_WORDS.has(`${stem}e`) || COMMON_WORDS.has(stem.replace(/(.)\1$/, '$1'));
  });
}

/** A word of the vocabulary, in any of its forms, or two of them run together. */
export function isCommonWord(word: string): boolean {
  if (word.length > LONGEST_WORD || PERSONAL_NAMES.has(word)) return false;
  if (isInflected(word) || (word.length > 5 && isInflected(word.replace(OPENINGS, '')))) return true;
  // Two words of three letters each are too easily met by chance.
  for (let split = 3; word.length > 6 && split <= word.length - 3; split++) {
    if (COMMON_WORDS.has(word.slice(0, split)) && isInflected(word.slice(split))) return true;
  }
  return false;
}

/** How much likelier the letters are as English than as a random draw, in bits. */
function evidenceFor(word: string): number {
  let bits = word.length * BITS_OF_RANDOM_LETTER;
  for (let at = 0, context = 0; at <= word.length; at++) {
    const cell = context * LETTERS + (at < word.length ? word.charCodeAt(at) - 0x60 : 0);
    bits -= parseInt(SURPRISE.charAt(cell), 36) / 2;
    context = cell % LETTERS ** 2;
  }
  return bits;
}

/** Such as `langchain`: the rest is too short to hold anything. */
const isBuiltOnCommonWord = (word: string): boolean =>
  [1, 2, 3, 4].some(
    (rest) => word.length - rest >= 5 && (COMMON_WORDS.has(word.slice(rest)) || COMMON_WORDS.has(word.slice(0, -rest))),
  );

/** Spelt as English is. More is asked of longer runs, since those are the ones that can hold a secret. */
export function looksLikeWord(word: string): boolean {
  if (word.length > LONGEST_WORD || !/^[a-z]{4,}$/.test(word)) return false;
  return evidenceFor(word) >= Math.min(1.5 * word.length - 11, 7) || isBuiltOnCommonWord(word);
}
