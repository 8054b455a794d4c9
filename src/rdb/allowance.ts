// Compression lets a small file stand for gigabytes of names or a billion keys. No server's data is like that.
import { BackupError, type Input } from './input.js';

/** The length up to which a name costs nothing. */
const ORDINARY_BYTES = 1024;
const [FREE_LONG_BYTES, LONG_BYTES_PER_STORED] = [320 * 2 ** 20, 16];
const [FREE_RECORDS, RECORDS_PER_STORED] = [2_000_000, 8];

/** Keeps the work of one run in proportion to the size of its files. */
export class Allowance {
  private longBytes = 0;
  private records = 0;

  /** `storedBytes` says how much of the files, as they are on disk, has been read. */
  constructor(private readonly storedBytes: () => number) {}

  /** For a string that has to be held whole. */
  spendBytes(input: Input, length: number): void {
    if (length <= ORDINARY_BYTES) return;
    this.longBytes += length;
    if (this.longBytes <= FREE_LONG_BYTES + LONG_BYTES_PER_STORED * this.storedBytes()) return;
    const problem = 'long key names or packed values unpack to over 320 MiB, out of all proportion to the file,';
    const fix = 'Run `keys` on the server’s URL, or delete those keys and save again.';
    throw new BackupError(problem, input.offset, fix);
  }

  spendRecords(input: Input, count: number): void {
    this.records += count;
    if (this.records <= FREE_RECORDS + RECORDS_PER_STORED * this.storedBytes()) return;
    throw input.damaged('it repeats itself, with more entries than a file of its size can hold');
  }
}
