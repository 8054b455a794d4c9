import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { sumOf } from '../model/compare.js';
import { messageOf, UserError } from '../model/errors.js';
import { buildKeysReport, type KeysReport, type NodeTotals } from '../model/keys-report.js';
import { Census } from '../model/keys/census.js';
import { showPath } from '../model/keys/name.js';
import { Allowance } from './allowance.js';
import { GET_A_SNAPSHOT, holdsOnlyAppendOnlyFiles, requireAllWrites } from './append-only.js';
import type { OpenSource } from './gunzip.js';
import { BackupError, type Source } from './input.js';
import { readBackup } from './reader.js';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

function folderRefusal(path: string): UserError {
  const rest = holdsOnlyAppendOnlyFiles(path)
    ? ` of append-only files, whose commands only a server can replay. ${GET_A_SNAPSHOT}`
    : '. Name the backups in it, such as FOLDER/*.rdb.';
  return new UserError(`${showPath(path)} is a folder${rest}`);
}

/** 0 for a pipe. It refuses what can be refused without being read. */
function sizeOf(path: string): number {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw folderRefusal(path);
    requireAllWrites(path);
    return stats.size;
  } catch (error) {
    throw error instanceof UserError ? error : cannotOpen(path, error);
  }
}

function cannotOpen(path: string, error: unknown): UserError {
  // Node's message ends with the path, unescaped.
  const reason = messageOf(error).split(',')[0];
  return new UserError(`Cannot open ${showPath(path)} (${reason}). Give a readable backup, or a redis:// URL.`);
}

/** A pipe cannot be rewound, so the bytes that were looked at are served first. */
function plain(descriptor: number, head: Buffer): OpenSource {
  let bytesRead = 0;
  const read: Source = (target, start) => {
    const fromHead = bytesRead < head.length ? head.copy(target, start, bytesRead) : 0;
    const count = fromHead || readSync(descriptor, target, start, target.length - start, null);
    bytesRead += count;
    return count;
  };
  return { read, bytesRead: () => bytesRead, close: () => Promise.resolve() };
}

async function readFile(
  path: string,
  census: Census,
  allowance: Allowance,
  onRead: (bytes: number) => void,
): Promise<NodeTotals> {
  let descriptor: number;
  let head = Buffer.alloc(GZIP_MAGIC.length);
  try {
    descriptor = openSync(path, 'r');
    head = head.subarray(0, readSync(descriptor, head));
  } catch (error) {
    throw cannotOpen(path, error);
  }
  const gzipped = head.equals(GZIP_MAGIC);
  const source = gzipped ? await (await import('./gunzip.js')).gunzip(descriptor, head) : plain(descriptor, head);
  const read: Source = (target, start) => {
    const count = source.read(target, start);
    onRead(source.bytesRead());
    return count;
  };
  try {
    return readBackup(read, path, census, { allowance, onAppendOnlyBase: () => requireAllWrites(path, true) });
  } catch (error) {
    if (!(error instanceof BackupError)) throw error;
    const place = `at byte ${error.offset}${gzipped ? ' of the unpacked data' : ''}`;
    throw new UserError(`${showPath(path)}: ${error.problem} ${place}. ${error.fix}`);
  } finally {
    await source.close();
    closeSync(descriptor);
  }
}

/** The report of one or more backups, plain or gzipped. `onProgress` gets the share that is done, from 0 to 1. */
export async function readBackups(
  paths: string[],
  top: number,
  onProgress: (done: number) => void = () => {},
): Promise<KeysReport> {
  // A mistyped name should fail before hours are spent on the files ahead of it.
  const total = sumOf(paths, sizeOf);
  const census = new Census(top);
  const nodes: NodeTotals[] = [];
  let done = 0;
  const allowance = new Allowance(() => done);
  for (const path of paths) {
    const before = done;
    const onRead = (bytes: number): void => {
      done = before + bytes;
      onProgress(total && done / total);
    };
    nodes.push(await readFile(path, census, allowance, onRead));
  }
  return buildKeysReport(census.result(), nodes);
}
