import { setTimeout as sleep } from 'node:timers/promises';

/** Work that may be done ahead, so that a small hunt ends at once. */
const AHEAD_SECONDS = 0.25;
const BACKED_OFF = 0.25;

/** Paces the work that we cause on one node to a share of its core. */
export class Budget {
  /** Set while the node is near a full core. */
  backOff = false;
  private credit = AHEAD_SECONDS;
  private updatedAt = performance.now();

  constructor(private readonly share: number) {}

  spend(seconds: number): void {
    this.refill();
    this.credit -= seconds;
  }

  /** Resolves once earlier work is paid for. */
  async ready(signal: AbortSignal): Promise<void> {
    for (this.refill(); this.credit < 0; this.refill()) {
      await sleep(Math.ceil((-this.credit / this.rate) * 1000), undefined, { signal });
    }
    signal.throwIfAborted();
  }

  private get rate(): number {
    return this.backOff ? this.share * BACKED_OFF : this.share;
  }

  private refill(): void {
    const now = performance.now();
    this.credit = Math.min(this.backOff ? 0 : AHEAD_SECONDS, this.credit + ((now - this.updatedAt) / 1000) * this.rate);
    this.updatedAt = now;
  }
}
