import type { Clock } from '../model/clock.js';

/** Work that may be done ahead, so that a small search ends at once. */
const AHEAD_SECONDS = 0.25;
const BACKED_OFF = 0.25;
/** Traffic is charged at this rate, which keeps a default search under half of the default bandwidth floor. */
const BYTES_PER_SECOND_OF_WORK = 24 * 2 ** 20;

/** Paces the work that we cause on one node to a share of its core. */
export class Budget {
  /** Set while the node is near a full core. */
  backOff = false;
  private credit = AHEAD_SECONDS;
  private updatedAt: number;

  constructor(
    private readonly share: number,
    private readonly clock: Clock,
  ) {
    this.updatedAt = clock.now();
  }

  spend(seconds: number, bytes = 0): void {
    this.refill();
    // A busy core is no reason to allow less traffic.
    this.credit -= Math.max(seconds, (bytes / BYTES_PER_SECOND_OF_WORK) * (this.rate / this.share));
  }

  /** Resolves once earlier work is paid for. */
  async ready(signal: AbortSignal): Promise<void> {
    for (this.refill(); this.credit < 0; this.refill()) {
      await this.clock.sleep(Math.ceil((-this.credit / this.rate) * 1000), signal);
    }
    signal.throwIfAborted();
  }

  private get rate(): number {
    return this.backOff ? this.share * BACKED_OFF : this.share;
  }

  private refill(): void {
    const now = this.clock.now();
    this.credit = Math.min(this.backOff ? 0 : AHEAD_SECONDS, this.credit + ((now - this.updatedAt) / 1000) * this.rate);
    this.updatedAt = now;
  }
}
