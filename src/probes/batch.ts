/** Short enough that a client waits about a millisecond longer at its 99th percentile. */
const CALL_SECONDS = 0.0015;
const MOST_GROWTH = 4;
/** Long names tend to come again, so what they took is forgotten only slowly. */
const BYTES_REMEMBERED = 0.9;

export interface Cost {
  /** Of the node's CPU. */
  seconds: number;
  /** Of requests and replies. */
  bytes: number;
}

/** How many items of one kind go into a call. It starts at one, and grows only as far as measured calls bear out. */
export class Batch {
  private count = 1;
  private bytesEach = 0;

  constructor(private readonly most: number) {}

  size(mostBytes: number): number {
    return Math.max(1, Math.floor(Math.min(this.count, mostBytes / this.bytesEach)));
  }

  learn(items: number, { seconds, bytes }: Cost): void {
    const fitting = (items * CALL_SECONDS) / seconds;
    // A short call of a few leftover items says nothing against a larger one.
    const count = seconds > CALL_SECONDS ? fitting : Math.max(this.count, Math.min(fitting, items * MOST_GROWTH));
    this.count = Math.min(this.most, count);
    this.bytesEach = Math.max(bytes / Math.max(1, items), this.bytesEach * BYTES_REMEMBERED);
  }

  restart(): void {
    this.count = 1;
  }
}
