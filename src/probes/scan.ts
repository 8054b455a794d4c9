import type { Gate } from './gate.js';
import { type ListedKey, Listing, type ListingOptions } from './listing.js';

/** A scan of a node's keys and their sizes. With a type, it stays in the fullest database. */
export class Scan {
  /** The server refused a command that the scan needs. */
  refused = false;
  private readonly databases: number[];
  private readonly listing: Listing;
  private covered = 0;

  constructor(
    private readonly gate: Gate,
    options: Omit<ListingOptions, 'cursor'>,
  ) {
    this.databases = options.type === undefined ? gate.databases : [gate.mainDb];
    this.listing = new Listing(gate, { ...options, cursor: '0' });
  }

  get done(): boolean {
    return this.databases.length === 0;
  }

  get progress(): number {
    return this.done ? 1 : Math.min(0.99, this.covered / (this.gate.reading.keys || Infinity));
  }

  /** The next keys. Those larger than `floor` are all among them. A call that fails can be repeated. */
  async next(floor: number): Promise<ListedKey[]> {
    const page = await this.listing.next(this.databases[0] ?? 0, floor);
    this.covered += page?.covered ?? 0;
    if (!page) [this.refused, this.listing.cursor] = [true, '0'];
    if (this.listing.cursor === '0') this.databases.shift();
    return page?.keys ?? [];
  }
}
