import { asList, asNumber, asText, asTexts, Refusal, type Reply } from '../redis/reply.js';
import type { KeyFacts } from '../report/model.js';
import type { Prober } from './prober.js';
import { measureKeys } from './sizes.js';
import { SWEEP_SCRIPT, SWEEP_SCRIPT_SHA } from './sweep-script.js';

export interface SweptKey extends KeyFacts {
  /** How many keys of its size it stands for in totals. 0 for a key that was sent only for being large. */
  weight: number;
}

export interface SweepOptions {
  /** Send one key for about this many bytes. 0 sends them all. */
  step: number;
  /** Walk only keys of this type, in the fullest database. */
  type?: string;
}

interface Batch {
  cursor: string;
  seen: number;
  keys: SweptKey[];
}

/** Short enough that a client waits less than a millisecond longer at its 99th percentile. */
const CALL_SECONDS = 0.0015;
const [FEWEST_KEYS, MOST_KEYS_BY_PIPELINE, MOST_KEYS] = [20, 1000, 10_000];

/** A walk over a node's keys and their sizes. A call that fails can be repeated, and goes on where it was. */
export class Sweep {
  /** The server refused a command that the walk needs. */
  refused = false;
  private readonly databases: number[];
  private cursor = '0';
  private count = 200;
  private carry = 0;
  private seen = 0;

  constructor(
    private readonly prober: Prober,
    private readonly options: SweepOptions,
  ) {
    const all = prober.reading?.databases.map(({ index }) => index) ?? [];
    this.databases = options.type === undefined && all.length > 0 ? all : [prober.mainDb];
  }

  get done(): boolean {
    return this.databases.length === 0;
  }

  get progress(): number {
    return this.done ? 1 : Math.min(0.99, this.seen / (this.prober.reading?.keys || Infinity));
  }

  /** The next keys. Those larger than `floor` are all among them. */
  async next(floor: number): Promise<SweptKey[]> {
    const [db = 0] = this.databases;
    const { type } = this.options;
    const scan = [this.cursor, 'COUNT', Math.round(this.count), ...(type === undefined ? [] : ['TYPE', type])];
    const batch = (await this.byScript(scan, floor, db)) ?? (await this.byPipeline(scan, db));
    this.refused ||= batch === undefined;
    this.cursor = batch?.cursor ?? '0';
    this.seen += type === undefined ? (batch?.seen ?? 0) : Number(scan[2]);
    if (this.cursor === '0') this.databases.shift();
    return batch?.keys ?? [];
  }

  private resize(cost: number, most: number): void {
    const change = Math.min(2, Math.max(0.5, CALL_SECONDS / cost));
    this.count = Math.min(most, Math.max(FEWEST_KEYS, this.count * change));
  }

  private async evaluate(args: (string | number)[], db: number): Promise<Reply | undefined> {
    // EVAL_RO cannot write whatever the script says, but Redis 6.2 lacks it.
    for (const [probe, suffix] of [
      ['script_read_only', '_RO'],
      ['script', ''],
    ] as const) {
      let reply = await this.prober.one(probe, [`EVALSHA${suffix}`, SWEEP_SCRIPT_SHA, 0, ...args], db);
      if (reply instanceof Refusal)
        reply = await this.prober.one(probe, [`EVAL${suffix}`, SWEEP_SCRIPT, 0, ...args], db);
      if (Array.isArray(reply)) return reply;
    }
    return undefined;
  }

  private async byScript(scan: (string | number)[], floor: number, db: number): Promise<Batch | undefined> {
    if (this.prober.isRefused('size_in_script')) return undefined;
    const step = Math.round(this.options.step);
    const [cursor, seen, failed, carry, ...sent] = asList(await this.evaluate([step, floor, this.carry, ...scan], db));
    if (cursor === undefined) return undefined;
    const cost = this.prober.lastCost;
    if (failed !== 0) {
      // Keys of a migrating slot fail in a script, and some services refuse MEMORY USAGE there. The pipeline settles it.
      const batch = await this.byPipeline(scan, db);
      if (failed === seen && Number(seen) >= FEWEST_KEYS && batch?.keys.length === seen)
        this.prober.record('size_in_script', 'ERR');
      return batch;
    }
    this.resize(cost, MOST_KEYS);
    this.carry = asNumber(carry) ?? 0;
    // Commands inside the script count as the node's, too.
    this.prober.link.usage.commands += Number(seen) + 1;
    const keys: SweptKey[] = [];
    for (let at = 0; at < sent.length; at += 3) {
      const bytes = asNumber(sent[at + 1]) ?? 0;
      keys.push({ key: asText(sent[at]) ?? '', bytes, db, weight: sent[at + 2] === 1 ? Math.max(1, step / bytes) : 0 });
    }
    return { cursor: asText(cursor) ?? '0', seen: Number(seen), keys };
  }

  private async byPipeline(scan: (string | number)[], db: number): Promise<Batch | undefined> {
    const isTyped = this.options.type !== undefined;
    const [cursor, names] = asList(await this.prober.one(isTyped ? 'scan_type' : 'scan', ['SCAN', ...scan], db));
    if (cursor === undefined) return undefined;
    this.resize(this.prober.lastCost, isTyped ? MOST_KEYS : MOST_KEYS_BY_PIPELINE);
    const sized = await measureKeys(this.prober, asTexts(names), db);
    if (this.prober.isRefused('memory_usage')) return undefined;
    return {
      cursor: asText(cursor) ?? '0',
      seen: asList(names).length,
      keys: sized.map((facts) => ({ ...facts, weight: 1 })),
    };
  }
}
