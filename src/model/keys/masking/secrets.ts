// Finds the secrets that consist of harmless-looking parts: by their shape, or by the word in front of them.
import { DATE, type Part, piecesOf, type Span } from './parts.js';
import { CREDENTIAL_WORDS, PERSON_WORDS } from './vocabulary.js';

// Each pattern can start only at the start of a run, or has a bounded length, so none takes quadratic time.
const ADDRESS_OR_HANDLE = /(?<![\w.+'\x80-\xff-])[\w.+'\x80-\xff-]*@{1,3}[\w.\x80-\xff-]+/g;
const URL_CREDENTIALS = /(?<=:\/\/|:::\/{6})[^@/][^@]{0,255}(?=@)/g;
const ASSIGNED_SECRET =
  /(?<=(?:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|auth|authorization|sig|signature|code|otp|pin|session|sid|user|name|login|[?&]q)={1,3})[^=&][^&]*/gi;
const PASSWORD_FIELD =
  /(?<=(?:password|passwd|pwd|passphrase|secret)["']?:)(?!(?:resets?|attempts|policy|history)\b)[^:]+/gi;
const COORDINATE = /(?<![\d.])\d{1,3}\.\d{3,}|(?<![\d.])\d{1,3}\.\d+[,:;_ /]{1,3}-?\d{1,3}\.\d+/g;
const BINARY = /[^ -~\x80-\xff](?:.*[^ -~])?/gs;
const SHAPES = [ADDRESS_OR_HANDLE, URL_CREDENTIALS, ASSIGNED_SECRET, PASSWORD_FIELD, COORDINATE, BINARY];

/** Endings that people's names do not have. */
const ABSTRACT_NOUN = /.{4}(?:[st]ions?|ments?|ness|ities|able|i[sz]ed|ated|ships?|ology)$/i;
const HEX_GROUPS = /(?<![a-z\d])[\da-f]{1,4}(?:(?::{1,6}|[-.])[\da-f]{1,4}(?![a-z\d]))+(?:::)?/gi;
const DIGIT_GROUPS = /\d+(?:[-+.,_/() ]{1,6}\d+)*/g;
const WITH_DATE = new RegExp(`^(?:\\d{1,5}:)?${DATE}(?::\\d{1,5})?$`);

/** IPv6 and MAC addresses. `feed::12` is how Spring names a cache entry. */
function isHardwareOrIpv6(groups: string): boolean {
  if (WITH_DATE.test(groups) || /^[a-f]+::\d+$/i.test(groups)) return false;
  return /::|\w{4}\.\w{4}\.\w{4}/.test(groups) || groups.split(/[-.:]/).length >= 6;
}

/** Phone, card and account numbers, and IPv4 addresses. */
const isLongNumber = (groups: string): boolean =>
  groups.replace(/\D/g, '').length > 5 || groups.split(/\D+/).length >= 4;

function spansOf(name: string, shape: RegExp, isSecret: (text: string) => boolean = () => true): Span[] {
  return [...name.matchAll(shape)]
    .filter(([text]) => isSecret(text))
    .map(({ 0: text, index }) => ({ start: index, end: index + text.length }));
}

export function secretsByShape(name: string, parts: Part[]): Span[] {
  // Digits of a date, or of a part such as `s3` or `report20270102`, have been judged with that part.
  const looseDigits = parts
    .map(({ lead, text, grade }) => lead + (grade === 'date' || grade === 'common' ? 'x'.repeat(text.length) : text))
    .join('');
  return [
    ...SHAPES.flatMap((shape) => spansOf(name, shape)),
    ...spansOf(name, HEX_GROUPS, isHardwareOrIpv6),
    ...spansOf(looseDigits, DIGIT_GROUPS, isLongNumber),
  ];
}

function endsInOneOf(words: ReadonlySet<string>, { text }: Part): boolean {
  return [text, piecesOf(text).at(-1) ?? ''].some((word) => words.has(word.toLowerCase().replace(/(?<!s)s$/, '')));
}

/** After a word such as `user` or `token`, the first part that is not of the vocabulary is taken for its value. */
export function secretsByContext(parts: Part[]): Part[] {
  let [awaitsValue, followsCredential] = [false, false];
  return parts.filter((part) => {
    const { grade } = part;
    const isCredential = endsInOneOf(CREDENTIAL_WORDS, part);
    const isSensitive = isCredential || endsInOneOf(PERSON_WORDS, part);
    const isFigure = grade === 'number' || grade === 'date';
    const isTerm = grade === 'common' || (grade === 'word' && ABSTRACT_NOUN.test(part.text));
    const isValue = isFigure ? followsCredential : awaitsValue && !isTerm && !isSensitive;
    awaitsValue = isSensitive || (awaitsValue && isTerm);
    followsCredential = isCredential;
    return isValue;
  });
}
