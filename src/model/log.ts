import { messageOf, UserError } from './errors.js';

export type Log = Record<'debug' | 'info' | 'warn' | 'error', (message: string) => void>;

/** Tells a fault of our own from trouble with a server, and counts it. */
export class Faults {
  count = 0;
  private readonly logged = new Set<string>();

  constructor(private readonly log: Log) {}

  /** `doing` begins the line in the log. Says whether the fault is ours. */
  note(doing: string, error: unknown): boolean {
    if (error instanceof UserError || (error instanceof Error && error.name === 'AbortError')) {
      this.log.debug(`${doing} failed and will be repeated: ${messageOf(error)}.`);
      return false;
    }
    this.count++;
    const place = (error instanceof Error && /^ +(at .*)/m.exec(error.stack ?? '')?.[1]) || 'at an unknown place';
    // A fault comes again with each retry, and on each node.
    if (this.logged.size < this.logged.add(place).size)
      this.log.error(`${doing} met a fault in the exporter. Please report it: ${String(error)} ${place}`);
    return true;
  }
}
