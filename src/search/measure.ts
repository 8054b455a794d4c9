// Brings a node's ledger up to date, for searches and for routine sampling.
import { byTag, scaleUp } from '../analysis/tag-sizes.js';
import { sumOf } from '../model/compare.js';
import { slotOf } from '../model/keys/slot.js';
import { byDatabase, type Cause, factsOf, namesOf, type TagFacts } from '../model/subject.js';
import { addDetails, measureKeys } from '../probes/sizes.js';
import { countKeys, keysInSlot } from '../probes/slots.js';
import type { MeasuredTag } from './ledger.js';
import type { SearchedNode } from './searched-node.js';

const FEW_KEYS = 50;
const LENGTH_HOLDS = 0.04;
const SCANNED_TAG_MS = 3_600_000;

export async function sampleKeys(node: SearchedNode, count: number): Promise<void> {
  const { keys, fair } = await node.sampler.draw(count);
  node.relatives.addSome(namesOf(keys));
  const ownKeys = Math.max(0, (node.reading.keys ?? 0) - node.ledger.orphanedKeys);
  node.ledger.addSample(keys, fair, ownKeys, node.gate.clock.now());
}

/** Sizes the keys and tags of a slot. Says whether it saw every key; of a fuller slot, the first keys stand for all. */
export async function measureSlot({ gate, ledger, relatives }: SearchedNode, slot: number): Promise<boolean> {
  const parts: TagFacts[] = [];
  const totals: number[] = [];
  let isWhole = true;
  for (const db of gate.databases) {
    const listing = await keysInSlot(gate, slot, db);
    if (!listing) return false;
    const { names, total } = listing;
    relatives.addSome(names);
    const sized = await measureKeys(gate, names, db);
    ledger.note(sized);
    for (const [tag, keys] of byTag(sized)) {
      // The first keys of a slot are the newest, or the first by name. The random sample knows their usual size better.
      const sampled = ledger.sampledTag(tag);
      parts.push(scaleUp(tag, keys, total / names.length, sampled && sampled.bytes / sampled.keys));
    }
    totals.push(total);
    isWhole &&= names.length === total;
  }
  const earlier = [...ledger.measuredTags.values()].filter(({ tag }) => slotOf(tag) === slot);
  for (const { tag } of earlier) ledger.measuredTags.delete(tag);
  for (const tag of new Set(parts.map((part) => part.tag))) {
    const own = parts.filter((part) => part.tag === tag);
    const facts = { tag, keys: sumOf(own, 'keys'), bytes: sumOf(own, 'bytes') };
    // A scan may have found large keys beyond the listed ones. Its total holds while the slot keeps its keys.
    const known = earlier.find((one) => one.tag === tag && one.scanned && !isWhole);
    const bytes = known && known.bytes * Math.min(1, facts.keys / known.keys);
    const better = bytes && bytes > facts.bytes ? { bytes, scanned: known.scanned } : {};
    ledger.noteTag({ ...facts, ...better, slotKeys: totals[0] });
  }
  return isWhole;
}

export async function remeasureKeys({ gate, ledger }: SearchedNode, keys = ledger.keys): Promise<void> {
  for (const [db, asked] of byDatabase(keys)) {
    const sized = await measureKeys(gate, namesOf(asked), db);
    ledger.forget((entry) => asked.includes(entry) && !namesOf(sized).includes(entry.key));
    ledger.note(sized);
  }
}

/** A slot with many keys is sized again only once their number has changed. */
export async function remeasureTag(
  node: SearchedNode,
  { tag, bytes, scanned, slotKeys = 0 }: MeasuredTag,
): Promise<void> {
  // Where slots cannot be listed, only another scan can tell. That is due once the tag may have gone.
  if (scanned && (!node.gate.slots || node.gate.permissions.isRefused('slot_keys'))) {
    const freed = scanned.usedMemory - (node.reading.usedMemory ?? Infinity);
    if (freed > bytes / 3 || node.gate.clock.now() - scanned.at > SCANNED_TAG_MS) node.ledger.measuredTags.delete(tag);
    return;
  }
  const slot = slotOf(tag);
  const count = slotKeys > FEW_KEYS ? await countKeys(node.gate, slot) : undefined;
  if (count === undefined || Math.abs(count / slotKeys - 1) > 0.05) await measureSlot(node, slot);
}

/** Asks for a culprit's length once, and again only where asking does not make the key look used. Else it is dropped. */
export async function describeCulprits({ gate, ledger }: SearchedNode, causes: Cause[]): Promise<void> {
  for (const entry of ledger.keys.filter((known) => causes.some((cause) => factsOf(cause) === known))) {
    const { bytes, describedBytes } = entry;
    if (describedBytes === bytes) continue;
    const isChanged = Math.abs(bytes / (describedBytes ?? bytes) - 1) > LENGTH_HOLDS;
    if (describedBytes !== undefined && !(await gate.link.prepareProbe()).noTouch) {
      if (isChanged) entry.elements = undefined;
      continue;
    }
    await addDetails(gate, [entry], () => true);
    // MEMORY USAGE can count a stream's consumers at several times the memory of the whole node.
    if (entry.type === 'stream') entry.bytes = Math.min(bytes, gate.reading.usedMemory ?? Infinity);
    entry.describedBytes = entry.bytes;
  }
}
