import type { NameLengths } from '../model/traffic.js';
import type { Gate } from './gate.js';
import { ALL_NAMES, type ListedKey, Listing, type ListingOptions, type Names } from './listing.js';

/** A scan of a node's keys and their sizes. With a type, it stays in the fullest database. */
export class Scan {
  /** The server refused a command that the scan needs. */
  refused = false;
  private readonly passes: { db: number; names: Names }[];
  private readonly listing: Listing;
  private covered = 0;

  /** Names of the `likely` lengths get a pass of their own, which comes first. */
  constructor(
    private readonly gate: Gate,
    options: Omit<ListingOptions, 'cursor'>,
    likely?: NameLengths,
  ) {
    const databases = options.type === undefined ? gate.databases : [gate.mainDb];
    const parts = likely ? [true, false].map((isInside) => ({ lengths: likely, isInside })) : [ALL_NAMES];
    this.passes = parts.flatMap((names) => databases.map((db) => ({ db, names })));
    this.listing = new Listing(gate, { ...options, cursor: '0' });
  }

  get done(): boolean {
    return this.passes.length === 0;
  }

  get progress(): number {
    return this.done ? 1 : Math.min(0.99, this.covered / (this.gate.reading.keys || Infinity));
  }

  /** The next keys. Those larger than `floor` are all among them. A call that fails can be repeated. */
  async next(floor: number): Promise<ListedKey[]> {
    const page = await this.listing.next({ db: 0, ...this.passes[0], floor });
    this.covered += page?.covered ?? 0;
    if (!page) [this.refused, this.listing.cursor] = [true, '0'];
    if (this.listing.cursor === '0') this.passes.shift();
    return page?.keys ?? [];
  }
}
