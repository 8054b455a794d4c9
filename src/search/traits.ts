// Asks a node what a culprit's keys show of their use: their types, a stream's groups, and a library's layout.
import { median } from '../model/compare.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { Key } from '../model/keys/name.js';
import { ownsSlot, slotOf } from '../model/keys/slot.js';
import { LIBRARIES, type Library, type Parts, partsOf, stemsAmong } from '../model/libraries.js';
import { type Cause, dbOf, groupOf, type KeyFacts, keyOf, namesOf, type Place, tagOf } from '../model/subject.js';
import type { StreamGroups, Traits } from '../model/usage.js';
import type { Gate } from '../probes/gate.js';
import { addExpiries, addLengths, addTypes, measureKeys } from '../probes/sizes.js';
import { keysInSlot } from '../probes/slots.js';
import { streamGroups } from '../probes/streams.js';
import { GentleReads } from './gentle-reads.js';
import type { SearchedNode } from './searched-node.js';

const [KEYS_OF_TAG, KEYS_SIZED] = [64, 5];

/** Those of the parts that are on the node, with the right type. */
async function existing(gate: Gate, stem: Key, parts: Parts | undefined, db: number): Promise<KeyFacts[]> {
  const wanted = partsOf(stem, parts).filter(({ key }) => !gate.slots || ownsSlot(gate.slots, slotOf(key)));
  const found = wanted.map(({ key }): KeyFacts => ({ key, db, bytes: 0 }));
  await addTypes(gate, found);
  return found.filter(({ type }, index) => type === wanted[index]?.type);
}

async function layoutOf(gate: Gate, keys: Key[], db: number): Promise<{ library: Library; stems: Key[] } | undefined> {
  for (const library of LIBRARIES) {
    const stems: Key[] = [];
    for (const stem of stemsAmong(keys, library))
      if ((await existing(gate, stem, library.marks, db)).length === Object.keys(library.marks).length)
        stems.push(stem);
    if (stems.length > 0) return { library, stems };
  }
  return undefined;
}

async function keysUnder(tag: Key, { gate, ledger }: SearchedNode): Promise<Key[]> {
  const { names = [] } = (await keysInSlot(gate, slotOf(tag), gate.mainDb, KEYS_OF_TAG)) ?? {};
  return [...namesOf(ledger.keys), ...ledger.sampledKeys, ...names].filter((key) => hashTagOf(key) === tag);
}

async function lengthOf(gate: Gate, place: Place): Promise<number> {
  const facts: KeyFacts = { ...place, bytes: 0 };
  await addLengths(gate, [facts]);
  return facts.elements ?? 0;
}

/** Other types are not sent whole, and a large stream can take long to size. */
async function sizeOfStrings(gate: Gate, typed: KeyFacts[], db: number): Promise<number | undefined> {
  const sized = await measureKeys(gate, namesOf(typed.filter(({ type }) => type === 'string')), db);
  return median(sized.map(({ bytes }) => bytes)) || undefined;
}

/** For one culprit, for as long as it is one. */
export class TraitReader {
  private readonly lengths: GentleReads<number>;
  private readonly groups: GentleReads<StreamGroups | undefined>;

  constructor(private readonly node: SearchedNode) {
    const { gate } = node;
    this.lengths = new GentleReads(gate, (place) => lengthOf(gate, place));
    this.groups = new GentleReads(gate, (place) => streamGroups(gate, place));
  }

  async read(cause: Cause): Promise<Traits> {
    const [{ gate }, key, tag] = [this.node, keyOf(cause), tagOf(cause)];
    const db = dbOf(cause) ?? gate.mainDb;
    if (key === undefined) {
      const members = tag === undefined ? (groupOf(cause)?.members ?? []) : await keysUnder(tag, this.node);
      const library = tag === undefined ? {} : await this.ofLibrary(members, db);
      const some = members.slice(-KEYS_SIZED).map((name): KeyFacts => ({ key: name, db, bytes: 0 }));
      await addTypes(gate, some);
      return { ...library, bytes: await sizeOfStrings(gate, some, db) };
    }
    const facts: KeyFacts = { key, db, bytes: 0 };
    await addTypes(gate, [facts]);
    await addExpiries(gate, [facts]);
    const groups = facts.type === 'stream' ? await this.groups.of(facts) : undefined;
    return {
      ...(await this.ofLibrary([key], db)),
      type: facts.type,
      ttlMs: facts.ttlMs,
      bytes: await sizeOfStrings(gate, [facts], db),
      groups,
    };
  }

  private async ofLibrary(keys: Key[], db: number): Promise<Traits> {
    const { gate } = this.node;
    const { library, stems = [] } = (await layoutOf(gate, keys, db)) ?? {};
    if (!library?.jobs) return { library };
    const jobs = { waiting: 0, finished: 0, delayed: 0 };
    for (const kind of ['waiting', 'finished', 'delayed'] as const)
      for (const stem of stems)
        for (const part of await existing(gate, stem, library.jobs[kind], db))
          jobs[kind] += await this.lengths.of(part);
    // Where lengths may not be asked for, the library is all that is known.
    return gate.permissions.isRefused('key_length') ? { library } : { library, jobs };
  }
}
