import { BackupError, type Input } from './input.js';
import type { Name } from './strings.js';

const NAMES_REMEMBERED = 1024;
const LONGEST_REMEMBERED = 16;
const MOST_REPEATS = 1000;

/** Notices a short key that comes without end, as it does where a crash has left zeros in a file. */
export class Repeats {
  private readonly recent = new Set<string>();
  private count = 0;
  private firstOffset?: number;

  note(input: Input, db: number, { bytes, start, end }: Name): void {
    const { recent } = this;
    if (end - start > LONGEST_REMEMBERED) return;
    if (recent.size === NAMES_REMEMBERED) recent.clear();
    const id = `${db} ${bytes.toString('latin1', start, end)}`;
    if (!recent.has(id)) return void recent.add(id);
    this.firstOffset ??= input.offset;
    if (++this.count <= MOST_REPEATS) return;
    throw new BackupError('the backup is damaged: the same key occurs again and again, first', this.firstOffset);
  }
}
