// Reads a YAML file against a strict schema, and reports each mistake with file, line and a suggestion.
import { closest, distance } from 'fastest-levenshtein';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { messageOf, UserError } from '../model/errors.js';
import { readSmallFile } from './cluster.js';

const MAX_MISTAKES_SHOWN = 10;
const KINDS: Record<string, string> = { array: 'a list, such as [a, b]', string: 'a single value' };

function suggestion(word: string, known: string[]): string {
  const nearest = closest(word.toLowerCase(), known);
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, nearest.length / 3) || nearest.startsWith(word);
  return isNear ? `Did you mean ${nearest}?` : `The supported keys are ${known.join(', ')}.`;
}

/** A mapping that refuses keys that it does not know. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const key = issue.keys[0] ?? '';
      // A slip in the YAML can turn a URL, password and all, into a key.
      return `Unknown key${/^[\w-]{1,40}$/.test(key) ? ` ${key}` : ''}. ${suggestion(key, Object.keys(shape))}`;
    },
  });
}

/** For `.transform`: what `convert` throws becomes a mistake at that place in the file. */
export function located<In, Out>(convert: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return convert(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  };
}

export const filledText = z.string().trim().min(1, 'It is empty. Give a value or leave the key out.');

function offsetOf(document: Document, issue: z.core.$ZodIssue): number {
  for (let depth = issue.path.length; depth >= 0; depth--) {
    const node: unknown = document.getIn(issue.path.slice(0, depth), true);
    const unknownKey = issue.code === 'unrecognized_keys' && isMap(node) ? issue.keys[0] : undefined;
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === unknownKey) : undefined;
    const place = pair?.key ?? node;
    if (isNode(place)) return place.range?.[0] ?? 0;
  }
  return 0;
}

function wrongKind(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined
    ? 'It is missing.'
    : `It must be ${KINDS[issue.expected] ?? 'a mapping of keys to values'}.`;
}

export function readYamlFile<Out>(path: string, schema: z.ZodType<Out>): Out {
  const lineCounter = new LineCounter();
  // The failsafe schema keeps `name: 2024` and `name: no` as text. Pretty errors would quote lines with passwords.
  const options = { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error' } as const;
  const document = parseDocument(readSmallFile(path, 'config file').replace(/\r\n?/g, '\n'), options);
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line || 1}`;
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const kind = syntaxError.code.toLowerCase().replaceAll('_', ' ');
    throw new UserError(
      `${at(syntaxError.pos[0])}: This is not valid YAML (${kind}). Check indentation, brackets, quotes, and for non-breaking spaces.`,
    );
  }
  const result = schema.safeParse(document.toJS() ?? {}, { error: wrongKind });
  if (result.success) return result.data;
  const unknownKeysFirst = result.error.issues.toSorted(
    (a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'),
  );
  const mistakes = unknownKeysFirst.slice(0, MAX_MISTAKES_SHOWN).map((issue) => {
    const field =
      issue.code === 'unrecognized_keys' ? undefined : issue.path.findLast((part) => /^[a-z_]+$/.test(String(part)));
    return `${at(offsetOf(document, issue))}: ${field ? `${String(field)}: ` : ''}${issue.message}`;
  });
  throw new UserError(mistakes.join('\n'));
}
