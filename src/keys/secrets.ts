// Recognises the parts of a key name that tend to be secret or personal.

const BINARY_ID = /\\x[\da-f]{2}(?:.{0,8}?\\x[\da-f]{2}){7,}/g;
const EMAIL = /[\p{L}\d._%+-]{1,64}(?:@|%40)[\p{L}\d-]+(?:\.[\p{L}\d-]+)+/gu;
const JWT = /eyJ[\w-]+\.[\w-]+\.[\w-]*/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const GROUPED_DIGITS = /\d{3,4}(?:[ -]\d{2,4}){1,3}[ -]\d{4}/g;
const LONG_NUMBER = /\d{7,}/g;
/** Leading words stay outside the token, so that `session_<token>` keeps its prefix. */
const MAYBE_TOKEN = /(?<=^|[^\w+/=-])((?:[a-z]{2,12}[_/=-])*)([\w+/=-]{12,})/g;
const CAMEL_CASE = /^[a-z]{0,20}(?:[A-Z][a-z]{1,14})*\d{0,3}$/;

/** Random text switches between digits, lower and upper case far more often than words do. */
function looksRandom(text: string): boolean {
  const switches = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  const longRuns = text.match(/[a-zA-Z\d]{16,}/g) ?? [];
  return switches >= text.length * 0.22 || longRuns.some((run) => !CAMEL_CASE.test(run));
}

/**
 * Replaces tokens, UUIDs, e-mail addresses, binary ids and long numbers with what `mask` makes of them.
 * The text is an escaped key, so it holds no newline: that marks each secret's place until all patterns have run.
 */
export function maskSecrets(text: string, mask: (secret: string) => string): string {
  const secrets: string[] = [];
  const hold = (secret: string): string => `\n${secrets.push(secret) - 1}\n`;
  let rest = text;
  for (const shape of [BINARY_ID, EMAIL, JWT, UUID, GROUPED_DIGITS]) rest = rest.replace(shape, hold);
  rest = rest.replace(MAYBE_TOKEN, (all, words: string, token: string) =>
    looksRandom(token) ? words + hold(token) : all,
  );
  return rest
    .replace(LONG_NUMBER, hold)
    .replace(/\n(\d+)\n/g, (_, index: string) => mask(secrets[Number(index)] ?? ''));
}
