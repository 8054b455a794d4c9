// An append-only file is a snapshot and the commands since. Only a server can replay those.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../model/errors.js';
import { showPath } from '../model/keys/name.js';

export const GET_A_SNAPSHOT =
  'Save an RDB file with `redis-cli --rdb FILE`, from the server or from a spare one started on a copy of the append-only files.';

const BASE_ENDING = /\.\d+\.base\.(?:rdb|aof)$/;
const LATER_PART = /\.(?:\d+\.incr\.aof|aof\.manifest)$/;
const LARGEST_MANIFEST = 2 ** 20;

const unzipped = (path: string): string => path.replace(/\.gz$/, '');
const sizeOf = (path: string): number | undefined => (existsSync(path) ? statSync(path).size : undefined);

/** The start of a manifest, or of a file of commands. */
export const startsAppendOnly = (header: string): boolean => /^(?:\*\d+\r\n|#TS:|file )/.test(header);

export function holdsOnlyAppendOnlyFiles(folder: string): boolean {
  const names = readdirSync(folder).map(unzipped);
  const hasSnapshot = names.some((name) => name.endsWith('.rdb') && !BASE_ENDING.test(name));
  return !hasSnapshot && names.some((name) => /^appendonlydir$|\.aof\b/.test(name) || BASE_ENDING.test(name));
}

/** The files that the manifest beside a base file lists after it. Undefined where no manifest lists that base. */
function filesAfter(base: string): string[] | undefined {
  const manifest = `${base.replace(BASE_ENDING, '')}.manifest`;
  if ((sizeOf(manifest) ?? Infinity) > LARGEST_MANIFEST) return undefined;
  const entries = [...readFileSync(manifest, 'utf8').matchAll(/^file "?(.+?)"? seq \d+ type (\w)/gm)];
  if (!entries.some(([, name, type]) => type === 'b' && name === basename(base))) return undefined;
  return entries.filter(([, , type]) => type === 'i').map(([, name = '']) => join(dirname(base), name));
}

/**
 * Refuses a part of an append-only file, unless it is a base that nothing was written after. `isBase` is what the
 * file says of itself. The name counts too, since a server may adopt an ordinary snapshot or an older file as its base.
 */
export function requireAllWrites(path: string, isBase = false): void {
  const refusal = (cause: string): UserError => new UserError(`${showPath(path)}: ${cause}. ${GET_A_SNAPSHOT}`);
  const name = unzipped(path);
  if (LATER_PART.test(name)) throw refusal('this is part of an append-only file, and holds no snapshot of the keys');
  const later = filesAfter(name);
  if (later ? later.every((file) => sizeOf(file) === 0) : !isBase && !BASE_ENDING.test(name)) return;
  throw refusal(
    `this is only the base of an append-only file, and ${later ? 'lacks' : 'may lack'} the writes since its last rewrite`,
  );
}
