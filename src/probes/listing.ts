import { hashTagOf } from '../model/keys/hash-tag.js';
import { slotOf } from '../model/keys/slot.js';
import type { KeyFacts } from '../model/subject.js';
import type { NameLengths } from '../model/traffic.js';
import { asList, asNumber, asText, asTexts, Refusal, type Reply, type Request } from '../redis/reply.js';
import { asArgument, requestBatch } from './ask.js';
import { Batch } from './batch.js';
import type { Gate } from './gate.js';
import { keysInUse, type Use } from './key-use.js';
import { KEYS_A_SCAN, LISTING_SCRIPT, LISTING_SCRIPT_SHA } from './listing-script.js';
import { SCRIPT_PROBES } from './permissions.js';
import { measureKeys } from './sizes.js';
import { LARGE_KEY_BYTES } from './slow-keys.js';

export interface ListedKey extends KeyFacts {
  /** How many keys of its size it stands for in totals. 0 for a key that was sent only for being large. */
  weight: number;
}

export interface ListingOptions {
  /** Where SCAN goes on. Without one, keys are drawn at random. */
  cursor?: string;
  type?: string;
  /** Send one key for about this many bytes. Without it, all are sent. */
  step?: number;
  /** Send only the keys that this shows to be in use. */
  use?: Use;
}

/** Names of these lengths, or all but those. */
export interface Names {
  lengths: NameLengths;
  isInside: boolean;
}

export const ALL_NAMES: Names = { lengths: [0, 2 ** 31], isInside: true };

interface PageRequest {
  db: number;
  /** Keys larger than this are all sent. */
  floor?: number;
  most?: number;
  /** The keys that are looked up. */
  names?: Names;
}

interface Page {
  keys: ListedKey[];
  /** How many keys it went over, those of other types too, but not those of other names. */
  covered: number;
  seconds: number;
}

/** One RANDOMKEY may delete dozens of expired keys. */
const MOST_RANDOM_KEYS = 25;
const MOST_SCANNED_KEYS = 10_000;
/** A key of a slot that is moving, or any key while the cluster is down. */
const ELSEWHERE = /non local key|cluster is down/;

/** Keys of a node with their sizes, a page at a time: by script where it may run, else by pipeline. */
export class Listing {
  /** `0` once a SCAN has gone round. */
  cursor?: string;
  private carry = 0;
  private readonly scripted: Batch;
  private readonly pipelined: Batch;
  private readonly sizing = requestBatch();

  constructor(
    private readonly gate: Gate,
    private readonly options: ListingOptions = {},
  ) {
    this.cursor = options.cursor;
    const most = this.cursor === undefined ? MOST_RANDOM_KEYS : MOST_SCANNED_KEYS;
    [this.scripted, this.pipelined] = [new Batch(most), new Batch(most)];
  }

  /** Gives nothing if the server refuses. A call that fails can be repeated. */
  async next({ db, floor = 0, most = Infinity, names = ALL_NAMES }: PageRequest): Promise<Page | undefined> {
    const wanted = { db, floor, most, names };
    const { permissions } = this.gate;
    if (permissions.isRefused('memory_usage') || permissions.isRefused(this.probe)) return undefined;
    const scripted = permissions.isRefused('size_in_script') ? undefined : await this.byScript(wanted);
    if (typeof scripted === 'object') {
      for (const probe of scripted.keys.length > 0 ? ([this.probe, 'memory_usage'] as const) : [])
        permissions.record(probe);
      return scripted;
    }
    const page = await this.byPipeline(wanted);
    // Some services refuse in a script what they allow outside it.
    if (
      page &&
      (this.options.use ? page.covered : page.keys.length) > 0 &&
      scripted !== undefined &&
      !ELSEWHERE.test(scripted)
    )
      permissions.record('size_in_script', 'ERR');
    return page;
  }

  private get probe(): 'randomkey' | 'scan' | 'scan_type' {
    if (this.cursor === undefined) return 'randomkey';
    return this.options.type === undefined ? 'scan' : 'scan_type';
  }

  /** Gives the error's text where a command inside the script failed. */
  private async byScript({ db, floor, most, names }: Required<PageRequest>): Promise<Page | string | undefined> {
    const { gate, cursor = '', carry, options } = this;
    const step = Math.round(options.step ?? 0);
    let page: Page | undefined;
    for (const { probe, bySource, byDigest } of SCRIPT_PROBES) {
      const evaluate = async (...script: Request): Promise<Reply | undefined> => {
        const answer = await gate.call({
          probe,
          db,
          batch: this.scripted,
          requests(count, { callBytes }) {
            const limits = [Math.min(count, most), Math.floor(callBytes), step, Math.min(floor, LARGE_KEY_BYTES - 1)];
            const slow = gate.slowKeys.inDatabase(db).flatMap(([key, bytes]) => [asArgument(key), bytes]);
            const wanted = [options.use ?? '', ...names.lengths, Number(names.isInside)];
            return [[...script, 0, cursor, options.type ?? '', ...limits, carry, ...wanted, ...slow]];
          },
          onAnswer: ({ replies: [reply], seconds }) => {
            if (!Array.isArray(reply)) return 0;
            page = this.readPage(reply, db, step, seconds);
            return asNumber(reply[6]) ?? 0;
          },
        });
        return answer?.replies[0];
      };
      // Sending the script itself the first time spares the server's error counts a NOSCRIPT.
      let reply = gate.permissions.permitted[probe] ? await evaluate(byDigest, LISTING_SCRIPT_SHA) : null;
      if (reply === null || reply instanceof Refusal) reply = await evaluate(bySource, LISTING_SCRIPT);
      if (reply !== undefined) return page ?? (reply instanceof Refusal ? reply.text : asText(reply));
    }
    return undefined;
  }

  private readPage(reply: Reply[], db: number, step: number, seconds: number): Page {
    const [{ gate }, [cursor, work, seen, carry, longest, further, , ...sent]] = [this, reply];
    const keys: ListedKey[] = [];
    for (let at = 0; at < sent.length; at += 4) {
      const [key, bytes, flags] = [asText(sent[at]) ?? '', Number(sent[at + 1]), Number(sent[at + 2])];
      const wholeName = flags > 1 ? { bytes: flags >> 1, slot: hashTagOf(key) ? slotOf(key) : undefined } : undefined;
      keys.push({ key, bytes, db, weight: flags & 1 ? Math.max(1, step / Number(sent[at + 3])) : 0, wholeName });
    }
    gate.slowKeys.note(keys, seconds);
    gate.longestName = Math.max(gate.longestName, Number(longest));
    const keysEach = { randomkey: 1, scan: KEYS_A_SCAN.all, scan_type: KEYS_A_SCAN.ofType }[this.probe];
    // Commands inside the script count as the node's, too.
    gate.link.usage.commands += Number(seen) + Number(further) + Math.ceil(Number(work) / keysEach);
    if (this.options.use) gate.hits += Number(seen);
    this.cursor &&= asText(cursor);
    this.carry = Number(carry);
    return { keys, covered: Number(this.options.type === undefined ? seen : work), seconds };
  }

  private async byPipeline({
    db,
    most,
    names: { lengths, isInside },
  }: Required<PageRequest>): Promise<Page | undefined> {
    const { gate, cursor, probe } = this;
    const { type, use } = this.options;
    let asked = 0;
    const answer = await gate.call({
      probe,
      db,
      batch: this.pipelined,
      requests(count, { unseenNames }) {
        asked = Math.min(count, most, unseenNames);
        return cursor === undefined
          ? Array.from({ length: asked }, () => ['RANDOMKEY'])
          : [['SCAN', cursor, 'COUNT', asked, ...(type === undefined ? [] : ['TYPE', type])]];
      },
      onAnswer: () => asked,
    });
    if (!answer) return undefined;
    const [next, listed] = cursor === undefined ? [undefined, answer.replies] : asList(answer.replies[0]);
    const all = asTexts(listed);
    gate.longestName = Math.max(gate.longestName, ...all.map(({ length }) => length));
    const names = all.filter(({ length }) => (length >= lengths[0] && length <= lengths[1]) === isInside);
    const wanted = use ? await keysInUse(gate, use, names, db) : names;
    const sized = await measureKeys(gate, wanted ?? [], db, this.sizing);
    if (listed === undefined || !wanted || gate.permissions.isRefused('memory_usage')) return undefined;
    this.cursor = asText(next);
    const keys = sized.map((facts) => ({ ...facts, weight: 1 }));
    return { keys, covered: type === undefined ? names.length : asked, seconds: answer.seconds };
  }
}
