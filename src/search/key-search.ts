import { comparedMemory } from '../analysis/skew/shards.js';
import { Census } from '../model/keys/census.js';
import { type Key, keyToBytes } from '../model/keys/name.js';
import { hashTagOf } from '../model/keys/slot.js';
import type { WatchedNode } from '../monitor/node.js';
import { loggedKeys } from '../probes/command-logs.js';
import { suspectTypes } from '../probes/key-types.js';
import { Sweep } from '../probes/scan.js';
import { measureClosely, measureKeys } from '../probes/sizes.js';
import { crowdedSlots, heaviestSlots } from '../probes/slots.js';
import type { KnownKey, Ledger } from './ledger.js';
import { measureSlot, remeasureKeys, sampleKeys, slotOfKey } from './measure.js';

const SAMPLE_SIZE = 1000;
/** The walk sends one key for each such part of the excess, which sizes any tag that matters to a few percent. */
const STEP_SHARE = 1 / 2000;
/** From this part of the excess on, a key or tag is worth a closer look: the quick estimate can be far too low. */
const [KEY_WORTH_A_LOOK, TAG_WORTH_A_LOOK] = [0.01, 0.03];
const RELATIVES_A_BATCH = 32;
const LOG_SECONDS = 3600;
const BATCHES_BETWEEN_TAG_CHECKS = 20;

/** Does a short piece of work, and says whether the stage is over. */
type Stage = () => Promise<boolean>;

/** The search for what takes a node's memory, cheapest evidence first. What it finds goes into the node's ledger. */
export class Hunt {
  /** A walk over all keys was needed, and the server refused it. */
  limited = false;
  /** Until the first step there is no fresh sample, and so nothing to judge the node by. */
  hasBegun = false;
  readonly startedAt = performance.now();
  readonly memoryAtStart: number;
  /** A restart of the node gives it a new ledger, and so outdates the hunt. */
  readonly ledger: Ledger;
  private stages: Stage[];
  private sweep?: Sweep;
  private stepping?: Promise<void>;
  private readonly slotsSeenWhole = new Map<number, boolean>();

  constructor(
    private readonly node: WatchedNode,
    private readonly excess: number,
    suspects: Key[] = [],
  ) {
    this.ledger = node.ledger;
    this.memoryAtStart = (node.reading && comparedMemory(node.reading)) ?? 0;
    const once =
      (work: () => Promise<unknown>): Stage =>
      () =>
        work().then(() => true);
    this.stages = [
      once(() => this.lookAtSuspects(suspects)),
      once(() => this.lookAtHeavySlots()),
      once(async () => this.lookAtSlots(await crowdedSlots(node.prober))),
      once(async () => this.stages.splice(1, 0, ...(await suspectTypes(node.prober)).map((type) => this.walk(type)))),
      this.walk(),
      once(() => this.lookCloser(0)),
    ];
  }

  get done(): boolean {
    return this.stages.length === 0;
  }

  get progress(): number {
    return this.done ? 1 : (this.sweep?.progress ?? 0);
  }

  /** Callers share a step. One that fails is repeated by the next call. */
  step(): Promise<void> {
    this.stepping ??= this.advance().finally(() => (this.stepping = undefined));
    return this.stepping;
  }

  private async advance(): Promise<void> {
    if (await this.stages[0]?.()) this.stages.shift();
    await this.lookCloser();
    this.hasBegun = true;
  }

  private async lookAtSuspects(suspects: Key[]): Promise<void> {
    const { node, ledger } = this;
    ledger.measuredTags.clear();
    ledger.forgetSample();
    await remeasureKeys(node);
    await sampleKeys(node, SAMPLE_SIZE);
    const logged = (await loggedKeys(node.prober, LOG_SECONDS)).map(({ key }) => key);
    ledger.note(await measureKeys(node.prober, [...new Set([...suspects, ...logged])]));
  }

  private async lookAtHeavySlots(): Promise<void> {
    const heaviest = await heaviestSlots(this.node.prober);
    const slots = heaviest?.filter(({ amount }) => amount >= this.excess * TAG_WORTH_A_LOOK).map(({ slot }) => slot);
    // Whatever is large enough to be a cause lies in one of these slots, so no walk could find more.
    if (slots && (await this.lookAtSlots(slots))) this.stages = this.stages.slice(0, 1);
  }

  /** Says whether every key of them was seen. */
  private async lookAtSlots(slots: number[]): Promise<boolean> {
    for (const slot of slots) {
      if (!this.slotsSeenWhole.has(slot)) this.slotsSeenWhole.set(slot, await measureSlot(this.node, slot));
    }
    return slots.every((slot) => this.slotsSeenWhole.get(slot));
  }

  private walk(type?: string): Stage {
    let walk: { sweep: Sweep; census: Census } | undefined;
    let batches = 0;
    return async () => {
      const step = this.excess * STEP_SHARE;
      const { sweep, census } = (walk ??= {
        sweep: new Sweep(this.node.prober, { step, type }),
        census: new Census(1),
      });
      this.sweep = sweep;
      const keys = await sweep.next(this.ledger.floor);
      this.node.relatives.addSome(
        keys
          .flatMap(({ key, bytes }) => (bytes > this.ledger.floor || key.includes('{') ? key : []))
          .slice(0, RELATIVES_A_BATCH),
      );
      this.ledger.note(keys);
      for (const { key, bytes, weight } of keys) {
        if (key.includes('{')) census.add(keyToBytes(key), 0, key.length, bytes, weight);
      }
      if (sweep.done || ++batches % BATCHES_BETWEEN_TAG_CHECKS === 0) await this.noteWalkedTags(census);
      if (type === undefined) this.limited = sweep.refused;
      return sweep.done;
    };
  }

  private async noteWalkedTags(census: Census): Promise<void> {
    for (const walked of census.result(5).hashTags.filter(({ bytes }) => bytes >= this.excess * TAG_WORTH_A_LOOK)) {
      if (await this.lookAtSlots([slotOfKey(walked.tag)])) continue;
      const known = this.ledger.tags.find(({ tag }) => tag === walked.tag);
      if (walked.bytes > (known?.bytes ?? 0))
        this.ledger.noteTag({
          ...walked,
          keys: Math.max(walked.keys, known?.keys ?? 0),
          walked: { at: performance.now(), usedMemory: this.node.prober.reading?.usedMemory ?? 0 },
        });
    }
  }

  /** Sizes the leading keys closely, and the slots of leading tags, before anything is blamed on either. */
  async lookCloser(fromBytes = this.excess * KEY_WORTH_A_LOOK): Promise<void> {
    const { ledger } = this;
    const leading = (): KnownKey[] => ledger.keys.filter(({ bytes }) => bytes >= fromBytes);
    const tagsOfKeys = leading().flatMap(
      ({ key, bytes }) => (bytes >= this.excess * KEY_WORTH_A_LOOK && hashTagOf(key)) || [],
    );
    const heavyTags = ledger.tags.filter(({ bytes }) => bytes >= this.excess * TAG_WORTH_A_LOOK).map(({ tag }) => tag);
    await this.lookAtSlots([...tagsOfKeys, ...heavyTags].map(slotOfKey));
    for (const entry of leading().filter(({ isCloselyMeasured }) => !isCloselyMeasured)) {
      entry.bytes = (await measureClosely(this.node.prober, entry)) ?? entry.bytes;
      entry.isCloselyMeasured = true;
      ledger.note([]);
    }
  }
}
