import type { Reading } from '../model/reading.js';
import type { KeyFacts } from '../model/subject.js';
import type { Gate } from './gate.js';
import { Listing } from './listing.js';

/**
 * RANDOMKEY deletes expired keys until it finds a live one. Where nearly all keys can expire, that may take seconds
 * after a mass expiry, and never ends on a paused server.
 */
const FEWEST_LASTING_KEYS = 0.05;
/** It also tries buckets until one has a key. Tables this large for each key are mostly empty, as after a purge during a fork. */
const SPARSE_TABLE_BYTES = 400;
/** A sample that is slow to come is left smaller. */
const [MOST_SECONDS, MOST_EMPTY_PAGES] = [0.025, 8];

export interface Sample {
  keys: KeyFacts[];
  /** Every key had the same chance. A partial SCAN of a cluster node may see only a few slots. */
  fair: boolean;
}

function suitsRandomKey({ databases, keys: all = 0, tableMemory }: Reading): boolean {
  const { keys = 0, expires = 0 } = databases[0] ?? {};
  return keys > 0 && keys - expires >= keys * FEWEST_LASTING_KEYS && tableMemory < all * SPARSE_TABLE_BYTES;
}

/** Draws keys of the node's fullest database, and sizes them. Each draw starts with a small call, since keys may have expired meanwhile. */
export class Sampler {
  private cursor = '0';

  constructor(private readonly gate: Gate) {}

  async draw(count: number): Promise<Sample> {
    const { gate } = this;
    if (gate.reading.keys === 0) return { keys: [], fair: false };
    const drawn = suitsRandomKey(await gate.look()) ? await this.collect(new Listing(gate), count) : undefined;
    if (drawn) return { keys: drawn, fair: true };
    const scan = new Listing(gate, { cursor: this.cursor });
    const keys = (await this.collect(scan, count)) ?? [];
    this.cursor = scan.cursor ?? '0';
    return { keys, fair: gate.slots === undefined };
  }

  private async collect(listing: Listing, count: number): Promise<KeyFacts[] | undefined> {
    const keys: KeyFacts[] = [];
    for (let [seconds, empty] = [0, 0]; keys.length < count && seconds < MOST_SECONDS && empty < MOST_EMPTY_PAGES;) {
      const page = await listing.next({ db: this.gate.mainDb, most: count - keys.length });
      if (!page) return undefined;
      keys.push(...page.keys);
      seconds += page.seconds;
      empty += Number(page.keys.length === 0);
      if (listing.cursor === '0') break;
    }
    return keys;
  }
}
