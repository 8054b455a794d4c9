// The first and last bytes of a backup.
import { GET_A_SNAPSHOT, startsAppendOnly } from './append-only.js';
import { BackupError, type Input } from './input.js';
import type { Format } from './values.js';

const HEADER_BYTES = 9;
const NEWEST_REDIS = 14;
const ONLY_VALKEY = 80;
const FIRST_WITH_CHECKSUM = 5;
/** `redis-cli --rdb -` passes on the random mark that ends a diskless transfer. */
const TRANSFER_MARK = /^[\da-f]{40}$/;

export const UPGRADE = 'It is damaged, or from a server newer than Redis 8.8 and Valkey 9.1: run `keys` on its URL.';

export function readHeader(input: Input): Format {
  input.fill(HEADER_BYTES);
  const header = input.window.toString('latin1', 0, Math.min(input.end, HEADER_BYTES));
  if (startsAppendOnly(header)) {
    const problem = 'this is not a Redis or Valkey backup, but an append-only file or its manifest: no RDB header';
    throw new BackupError(problem, 0, GET_A_SNAPSHOT);
  }
  const isCut = header.length < HEADER_BYTES && ['REDIS00', 'VALKEY0'].some((it) => it.startsWith(header.slice(0, 7)));
  if (!isCut && !/^(REDIS\d{4}|VALKEY\d{3})$/.test(header)) {
    const fix = 'Give an RDB file, plain or gzipped, such as `redis-cli --rdb FILE` writes.';
    throw new BackupError('this is not a Redis or Valkey backup: no RDB header', 0, fix);
  }
  input.skip(HEADER_BYTES);
  const valkey = header.startsWith('VALKEY');
  const versionAt = valkey ? 6 : 5;
  const version = Number(header.slice(versionAt));
  if (valkey ? version === ONLY_VALKEY : version >= 1 && version <= NEWEST_REDIS) return { valkey, version };
  throw new BackupError(`unknown RDB version ${version}`, versionAt, UPGRADE);
}

/** Checks what follows the last key. False when the server wrote no checksum. */
export function readFooter(input: Input, { version }: Format): boolean {
  const [computed, offset] = [input.checksum(), input.offset];
  const stored = version >= FIRST_WITH_CHECKSUM ? input.view.getBigUint64(input.take(8), true) : 0n;
  if (stored !== 0n && stored !== computed) {
    throw new BackupError('the backup is damaged: its contents do not match the checksum', offset);
  }
  input.fill(41);
  if (input.end > 0 && !TRANSFER_MARK.test(input.window.toString('latin1', 0, input.end))) {
    const fix = `If this is an append-only file, its later writes cannot be counted. ${GET_A_SNAPSHOT}`;
    throw new BackupError('more data follows the end of the backup', input.offset, fix);
  }
  return stored !== 0n;
}
