import type { Key } from '../keys/name.js';
import { asList, asText, asTexts } from '../redis/reply.js';
import type { KeyFacts } from '../report/model.js';
import type { Prober } from './prober.js';
import { askEach, measureKeys } from './sizes.js';

/**
 * RANDOMKEY deletes expired keys until it finds a live one. Where nearly all keys can expire, that may take seconds
 * after a mass expiry, and never ends on a paused server.
 */
const FEWEST_LASTING_KEYS = 0.05;
const MOST_SCANS = 5;

export interface Sample {
  keys: KeyFacts[];
  /** Every key had the same chance. A partial SCAN of a cluster node may see only a few slots. */
  fair: boolean;
}

/** Draws keys of the node's fullest database, and sizes them. */
export class Sampler {
  private cursor = '0';

  constructor(private readonly prober: Prober) {}

  async draw(count: number): Promise<Sample> {
    const { prober } = this;
    const { keys = 0, expires = 0 } = prober.reading?.databases[0] ?? {};
    if (prober.reading?.keys === 0 || prober.isRefused('memory_usage')) return { keys: [], fair: false };
    const isSafe = keys > 0 && keys - expires >= keys * FEWEST_LASTING_KEYS;
    const drawn = isSafe
      ? await askEach(prober, 'randomkey', Array.from({ length: count }), () => ['RANDOMKEY'], prober.mainDb)
      : undefined;
    const names = drawn ? asTexts(drawn) : await this.scanOn(count);
    return { keys: await measureKeys(prober, names), fair: drawn !== undefined || prober.slots === undefined };
  }

  private async scanOn(count: number): Promise<Key[]> {
    const names: Key[] = [];
    for (let scans = 0; scans < MOST_SCANS && names.length < count; scans++) {
      const [cursor, batch] = asList(
        await this.prober.one('scan', ['SCAN', this.cursor, 'COUNT', count - names.length], this.prober.mainDb),
      );
      this.cursor = asText(cursor) ?? '0';
      names.push(...asTexts(batch));
      if (this.cursor === '0') break;
    }
    return names;
  }
}
