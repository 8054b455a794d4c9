import { Faults } from '../model/log.js';
import type { SearchStatus } from '../model/report.js';

/** A node that is down for a moment should not cost a search its best source. */
const FAILURES_BEFORE_LIMITED = 3;

export type Setback = Extract<SearchStatus['state'], 'limited' | 'failed'>;

/** Thrown for a failure that is noted already, and that is worth another try. */
export class TryAgain extends Error {}

/** Runs a search's sources of evidence so that one that keeps failing does not block the others. */
export class Attempts {
  private readonly failures = new Map<string, number>();
  private readonly givenUp = new Map<string, Setback>();

  constructor(
    private readonly faults: Faults,
    private readonly address: string,
  ) {}

  /** The worst that has happened to a source, unless it has worked since. */
  get setback(): Setback | undefined {
    const setbacks = [...this.givenUp.values()];
    return setbacks.includes('failed') ? 'failed' : setbacks[0];
  }

  /** Gives nothing once the source is given up on: at once for a fault of ours, which would only come again. */
  async run<T>(source: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await work();
      for (const record of [this.failures, this.givenUp]) record.delete(source);
      return result;
    } catch (error) {
      if (error instanceof TryAgain) throw error;
      const isOurs = this.faults.note(`Searching ${this.address} (${source})`, error);
      const failures = (this.failures.get(source) ?? 0) + 1;
      this.failures.set(source, failures);
      if (!isOurs && failures < FAILURES_BEFORE_LIMITED) throw new TryAgain();
      this.givenUp.set(source, isOurs ? 'failed' : 'limited');
      return undefined;
    }
  }
}
