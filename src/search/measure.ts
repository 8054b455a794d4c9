// The routine work that keeps a node's evidence true, skewed or not.
import { type Key, keyToBytes } from '../model/keys/name.js';
import { slotOf } from '../model/keys/slot.js';
import type { WatchedNode } from '../monitor/node.js';
import { addTypes, measureKeys } from '../probes/sizes.js';
import { countKeys, keysInSlot } from '../probes/slots.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import { parseCommandStats } from '../redis/info.js';
import { asText } from '../redis/reply.js';
import { type Ledger, type MeasuredTag, totalsByTag } from './ledger.js';

export const KEYS_SHOWN = 3;
const [KEYS_AT_FIRST, KEYS_A_ROUND, KEYS_REMEASURED] = [200, 50, 8];
const WALKED_TAG_MS = 3_600_000;
const TAGS_REMEASURED = 3;

export const slotOfKey = (key: Key): number => slotOf(keyToBytes(key));

export async function readCommandStats({ prober, commands }: WatchedNode): Promise<void> {
  const text = asText(await prober.one('commandstats', ['INFO', 'commandstats']));
  if (text?.includes('cmdstat_')) commands.record(performance.now() / 1000, parseCommandStats(text));
  else if (text !== undefined) prober.permissions.record('commandstats', 'ERR');
}

export async function sampleKeys(node: WatchedNode, count: number): Promise<void> {
  const { keys, fair } = await node.sampler.draw(count);
  node.relatives.addSome(keys.map(({ key }) => key));
  node.ledger.addSample(keys, fair, node.prober.reading?.keys ?? 0);
}

/** Sizes the keys and tags of a slot. Says whether it saw every key; of a fuller slot, the first keys stand for all. */
export async function measureSlot({ prober, ledger, relatives }: WatchedNode, slot: number): Promise<boolean> {
  const listing = await keysInSlot(prober, slot);
  if (!listing) return false;
  const { names, total } = listing;
  relatives.addSome(names);
  const sized = await measureKeys(prober, names);
  ledger.note(sized);
  const earlier = [...ledger.measuredTags.values()].filter(({ tag }) => slotOfKey(tag) === slot);
  for (const { tag } of earlier) ledger.measuredTags.delete(tag);
  for (const listed of totalsByTag(sized)) {
    const facts = names.length === total ? listed : extrapolate(listed, total / names.length, ledger);
    // A walk may have found large keys beyond the listed ones. Its total holds while the slot keeps its keys.
    const known = earlier.find(({ tag, walked }) => tag === facts.tag && walked && names.length < total);
    const bytes = known && known.bytes * Math.min(1, facts.keys / known.keys);
    const better = bytes && bytes > facts.bytes ? { bytes, walked: known.walked } : {};
    ledger.noteTag({ ...facts, ...better, slotKeys: total });
  }
  return names.length === total;
}

/** The first keys of a slot are the newest, or the first by name. The random sample knows their usual size better. */
function extrapolate({ tag, keys, bytes }: MeasuredTag, scale: number, ledger: Ledger): MeasuredTag {
  const sampled = ledger.sampledTag(tag);
  return { tag, keys: keys * scale, bytes: keys * scale * (sampled ? sampled.bytes / sampled.keys : bytes / keys) };
}

export async function remeasureKeys({ prober, ledger }: WatchedNode, keys = ledger.keys): Promise<void> {
  for (const db of new Set(keys.map((entry) => entry.db))) {
    const asked = new Set(keys.filter((entry) => entry.db === db));
    const sized = await measureKeys(
      prober,
      [...asked].map(({ key }) => key),
      db,
    );
    const present = new Set(sized.map(({ key }) => key));
    ledger.forget((entry) => asked.has(entry) && !present.has(entry.key));
    ledger.note(sized);
  }
}

/** A slot with many keys is sized again only once their number has changed. */
async function remeasureTag(node: WatchedNode, { tag, bytes, walked, slotKeys = 0 }: MeasuredTag): Promise<void> {
  // Where slots cannot be listed, only another walk can tell. That is due once the tag may have gone.
  if (walked && (!node.prober.slots || node.prober.permissions.isRefused('slot_keys'))) {
    const freed = walked.usedMemory - (node.reading?.usedMemory ?? Infinity);
    if (freed > bytes / 3 || performance.now() - walked.at > WALKED_TAG_MS) node.ledger.measuredTags.delete(tag);
    return;
  }
  const slot = slotOfKey(tag);
  const count = slotKeys > KEYS_A_ROUND ? await countKeys(node.prober, slot) : undefined;
  if (count === undefined || Math.abs(count / slotKeys - 1) > 0.05) await measureSlot(node, slot);
}

export async function keepUp(node: WatchedNode): Promise<void> {
  const { ledger, prober } = node;
  const [shown, ledgerSize] = [
    ledger.keys.filter(
      (entry, rank) => (rank < KEYS_REMEASURED && entry.bytes >= LARGE_KEY_BYTES) || entry.isCloselyMeasured,
    ),
    ledger.keys.length,
  ];
  await remeasureKeys(node, shown);
  // Those that move up in place of keys that have gone may be gone too.
  if (ledger.keys.length < ledgerSize) await remeasureKeys(node);
  await sampleKeys(node, ledger.sample ? KEYS_A_ROUND : KEYS_AT_FIRST);
  for (const facts of [...ledger.measuredTags.values()].slice(0, TAGS_REMEASURED)) await remeasureTag(node, facts);
  for (const entry of ledger.keys.slice(0, KEYS_SHOWN)) {
    if (entry.type === undefined && entry.bytes >= LARGE_KEY_BYTES) await addTypes(prober, [entry]);
  }
}
