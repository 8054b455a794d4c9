import { createHash } from 'node:crypto';

/** Random choices that follow from a seed. */
export class Dice {
  private state: number;

  constructor(seed: number | string) {
    this.state = createHash('sha256').update(`${seed}`).digest().readUInt32LE() || 1;
  }

  /** From 0 up to 1. */
  next(): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.state / 2 ** 32;
  }

  chance(odds: number): boolean {
    return this.next() < odds;
  }

  whole(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  /** Each doubling is as likely as the next. */
  scale(least: number, most: number): number {
    return least * (most / least) ** this.next();
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.whole(0, choices.length - 1)] as T;
  }

  hex(length: number): string {
    return Array.from({ length }, () => this.whole(0, 15).toString(16)).join('');
  }

  letters(length: number): string {
    return Array.from({ length }, () => String.fromCharCode(this.whole(97, 122))).join('');
  }
}
