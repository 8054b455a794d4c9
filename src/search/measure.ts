// Brings a node's ledger up to date, for searches and for routine sampling.
import { slotOf } from '../model/keys/slot.js';
import { byDatabase, type Cause, factsOf, namesOf } from '../model/subject.js';
import { addDetails, measureKeys } from '../probes/sizes.js';
import { countKeys, keysInSlot } from '../probes/slots.js';
import { type Ledger, type MeasuredTag, totalsByTag } from './ledger.js';
import type { SearchedNode } from './searched-node.js';

const FEW_KEYS = 50;
const SCANNED_TAG_MS = 3_600_000;

export async function sampleKeys(node: SearchedNode, count: number): Promise<void> {
  const { keys, fair } = await node.sampler.draw(count);
  node.relatives.addSome(namesOf(keys));
  node.ledger.addSample(keys, fair, node.reading.keys ?? 0, node.gate.clock.now());
}

/** Sizes the keys and tags of a slot. Says whether it saw every key; of a fuller slot, the first keys stand for all. */
export async function measureSlot({ gate, ledger, relatives }: SearchedNode, slot: number): Promise<boolean> {
  const listing = await keysInSlot(gate, slot);
  if (!listing) return false;
  const { names, total } = listing;
  relatives.addSome(names);
  const sized = await measureKeys(gate, names);
  ledger.note(sized);
  const earlier = [...ledger.measuredTags.values()].filter(({ tag }) => slotOf(tag) === slot);
  for (const { tag } of earlier) ledger.measuredTags.delete(tag);
  for (const listed of totalsByTag(sized)) {
    const facts = names.length === total ? listed : extrapolate(listed, total / names.length, ledger);
    // A scan may have found large keys beyond the listed ones. Its total holds while the slot keeps its keys.
    const known = earlier.find(({ tag, scanned }) => tag === facts.tag && scanned && names.length < total);
    const bytes = known && known.bytes * Math.min(1, facts.keys / known.keys);
    const better = bytes && bytes > facts.bytes ? { bytes, scanned: known.scanned } : {};
    ledger.noteTag({ ...facts, ...better, slotKeys: total });
  }
  return names.length === total;
}

/** The first keys of a slot are the newest, or the first by name. The random sample knows their usual size better. */
function extrapolate({ tag, keys, bytes }: MeasuredTag, scale: number, ledger: Ledger): MeasuredTag {
  const sampled = ledger.sampledTag(tag);
  return { tag, keys: keys * scale, bytes: keys * scale * (sampled ? sampled.bytes / sampled.keys : bytes / keys) };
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

/** Asks for a culprit's length once, and again only where asking does not make the key look used. */
export async function describeCulprits({ gate, ledger }: SearchedNode, causes: Cause[]): Promise<void> {
  for (const entry of ledger.keys.filter((known) => causes.some((cause) => factsOf(cause) === known))) {
    const { bytes, describedBytes } = entry;
    if (describedBytes === bytes || (describedBytes !== undefined && !(await gate.link.prepareProbe()).noTouch))
      continue;
    await addDetails(gate, [entry], () => true);
    entry.describedBytes = bytes;
  }
}
