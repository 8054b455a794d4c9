import type { Clock } from '../model/clock.js';

/** Work that may be done ahead, so that a small search ends at once. */
const AHEAD_SECONDS = 0.25;
const BACKED_OFF = 0.25;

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

  spend(seconds: number): void {
    this.refill();
    this.credit -= seconds;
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
