import { UserError } from '../model/errors.js';
import { Census } from '../model/keys/census.js';
import { Families } from '../model/keys/families.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import { type Key, keyToBytes } from '../model/keys/name.js';
import { slotOf } from '../model/keys/slot.js';
import { Faults } from '../model/log.js';
import { comparedMemory } from '../model/reading.js';
import { namesOf } from '../model/subject.js';
import { loggedKeys } from '../probes/commands.js';
import { suspectTypes } from '../probes/key-types.js';
import { Scan } from '../probes/scan.js';
import { measureClosely, measureKeys } from '../probes/sizes.js';
import { crowdedSlots, heaviestSlots } from '../probes/slots.js';
import { Attempts, type Setback } from './attempts.js';
import type { KnownKey, Ledger } from './ledger.js';
import { measureSlot, remeasureKeys, sampleKeys } from './measure.js';
import type { SearchedNode } from './searched-node.js';

const SAMPLE_SIZE = 1000;
/** The scan sends one key for each such part of the excess, which sizes any tag that matters to a few percent. */
const STEP_SHARE = 1 / 2000;
/** From this part of the excess on, a key or tag is worth a closer look: the quick estimate can be far too low. */
const [KEY_WORTH_A_LOOK, TAG_WORTH_A_LOOK] = [0.01, 0.03];
const RELATIVES_A_BATCH = 32;
const LOG_SECONDS = 3600;
const BATCHES_BETWEEN_TAG_CHECKS = 20;

interface Stage {
  source: string;
  /** Does a short piece of work, and gives false while more is left. */
  step: () => Promise<unknown>;
}

const FULL_SCAN = 'scan';

/** The search for what takes a node's memory, cheapest evidence first. What it finds goes into the node's ledger. */
export class KeySearch {
  /** Until the first step there is no fresh sample, and so nothing to judge the node by. */
  hasBegun = false;
  readonly startedAt: number;
  readonly memoryAtStart: number;
  private readonly ledger: Ledger;
  private readonly attempts: Attempts;
  private stages: Stage[];
  private scan?: Scan;
  private isScanRefused = false;
  private stepping?: Promise<void>;
  private readonly slotsSeenWhole = new Map<number, boolean>();

  constructor(
    readonly node: SearchedNode,
    private readonly excess: number,
    faults: Faults,
    suspects: Key[] = [],
  ) {
    const { gate } = node;
    [this.ledger, this.startedAt] = [node.ledger, gate.clock.now()];
    this.memoryAtStart = comparedMemory(node.reading) ?? 0;
    this.attempts = new Attempts(faults, node.address);
    const scanFor = (type: string): Stage => this.scanStage(type);
    this.stages = [
      { source: 'sample', step: () => this.lookAtSample() },
      { source: 'slow log', step: () => this.lookAtSuspects(suspects) },
      { source: 'heavy slots', step: () => this.lookAtHeavySlots() },
      { source: 'crowded slots', step: async () => this.lookAtSlots(await crowdedSlots(gate)).then(() => true) },
      { source: 'key types', step: async () => this.stages.splice(1, 0, ...(await suspectTypes(gate)).map(scanFor)) },
      this.scanStage(),
      { source: 'close sizes', step: () => this.lookCloser(0) },
    ];
  }

  get done(): boolean {
    return this.stages.length === 0;
  }

  get progress(): number {
    return this.done ? 1 : (this.scan?.progress ?? 0);
  }

  get setback(): Setback | undefined {
    return this.attempts.setback ?? (this.isScanRefused ? 'limited' : undefined);
  }

  get hasNodeRestarted(): boolean {
    return this.ledger !== this.node.ledger;
  }

  /** Callers share a step. One that fails is repeated by the next call. */
  step(): Promise<void> {
    this.stepping ??= this.advance().finally(() => (this.stepping = undefined));
    return this.stepping;
  }

  private async advance(): Promise<void> {
    const [stage] = this.stages;
    if (!stage) return;
    const result = await this.attempts.run(stage.source, stage.step);
    // No source comes after the full scan, and it may have taken an hour, so it waits for the node however long.
    if (stage.source === FULL_SCAN && result === undefined && this.attempts.setback === 'limited')
      throw new UserError('its keys cannot be scanned just now');
    if (result !== false) this.stages.shift();
    await this.lookCloser();
    this.hasBegun = true;
  }

  private async lookAtSample(): Promise<void> {
    this.ledger.measuredTags.clear();
    this.ledger.forgetSample();
    await remeasureKeys(this.node);
    await sampleKeys(this.node, SAMPLE_SIZE);
  }

  private async lookAtSuspects(suspects: Key[]): Promise<void> {
    const { gate } = this.node;
    const logged = namesOf(await loggedKeys(gate, LOG_SECONDS));
    this.ledger.note(await measureKeys(gate, [...new Set([...suspects, ...logged])]));
  }

  private async lookAtHeavySlots(): Promise<void> {
    const heaviest = await heaviestSlots(this.node.gate);
    const slots = heaviest?.filter(({ amount }) => amount >= this.excess * TAG_WORTH_A_LOOK).map(({ slot }) => slot);
    await this.lookAtSlots(slots ?? []);
  }

  /** Says whether every key of them was seen. */
  private async lookAtSlots(slots: number[]): Promise<boolean> {
    for (const slot of slots) {
      if (!this.slotsSeenWhole.has(slot)) this.slotsSeenWhole.set(slot, await measureSlot(this.node, slot));
    }
    return slots.every((slot) => this.slotsSeenWhole.get(slot));
  }

  private scanStage(type?: string): Stage {
    let running: { scan: Scan; census: Census; families: Families } | undefined;
    let batches = 0;
    const step = async (): Promise<boolean> => {
      const { node, ledger } = this;
      // A census takes megabytes, and most searches end before they need one.
      const { scan, census, families } = (running ??= {
        scan: new Scan(node.gate, { step: this.excess * STEP_SHARE, type }),
        census: new Census(1),
        families: new Families(),
      });
      this.scan = scan;
      const keys = await scan.next(ledger.floor);
      const tagged = keys.filter(({ key }) => hashTagOf(key) !== undefined);
      const notable = [...keys.filter(({ bytes }) => bytes > ledger.floor), ...tagged];
      node.relatives.addSome(namesOf(notable.slice(0, RELATIVES_A_BATCH)));
      ledger.note(keys);
      for (const { key, bytes, weight } of tagged) census.add(keyToBytes(key), 0, key.length, bytes, weight);
      if (scan.done || ++batches % BATCHES_BETWEEN_TAG_CHECKS === 0) await this.noteScannedTags(census);
      if (type !== undefined) return scan.done;
      for (const { key, db, bytes, weight } of keys) families.add({ key, db, amount: bytes }, weight);
      if (scan.done && !scan.refused) ledger.scannedFamilies = families.list();
      this.isScanRefused = scan.refused;
      return scan.done;
    };
    return { source: type === undefined ? FULL_SCAN : `scan for ${type}`, step };
  }

  private async noteScannedTags(census: Census): Promise<void> {
    for (const scanned of census.result(5).hashTags.filter(({ bytes }) => bytes >= this.excess * TAG_WORTH_A_LOOK)) {
      if (await this.lookAtSlots([slotOf(scanned.tag)])) continue;
      const known = this.ledger.tags.find(({ tag }) => tag === scanned.tag);
      const moment = { at: this.node.gate.clock.now(), usedMemory: this.node.reading.usedMemory ?? 0 };
      if (scanned.bytes > (known?.bytes ?? 0))
        this.ledger.noteTag({ ...scanned, keys: Math.max(scanned.keys, known?.keys ?? 0), scanned: moment });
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
    await this.attempts.run('slots of tags', () => this.lookAtSlots([...tagsOfKeys, ...heavyTags].map(slotOf)));
    for (const entry of leading().filter(({ isCloselyMeasured }) => !isCloselyMeasured)) {
      entry.bytes =
        (await this.attempts.run('samples of a key', () => measureClosely(this.node.gate, entry))) ?? entry.bytes;
      entry.isCloselyMeasured = true;
      ledger.note([]);
    }
  }
}
