import { largest, sumOf } from '../model/compare.js';
import { parseKeySizes } from '../redis/info.js';
import { asText } from '../redis/reply.js';
import type { Gate } from './gate.js';

const BYTES_PER_ELEMENT = 50;
const SMALLEST_SUSPECT_BYTES = 8192;
/** Scanning one type saves little once most keys are of it. */
const LARGEST_SHARE_OF_KEYS = 0.4;

/** The types, at most two, that `INFO keysizes` shows to have an outsized key. */
export async function suspectTypes(gate: Gate): Promise<string[]> {
  const text = asText(await gate.one('keysizes', ['INFO', 'keysizes']));
  // A server without the section answers with an empty text.
  if (text === '') gate.permissions.record('keysizes', 'ERR');
  const types = parseKeySizes(text ?? '', gate.mainDb).map((sizes) => ({
    ...sizes,
    bytes: sizes.largest * (sizes.type === 'string' ? 1 : BYTES_PER_ELEMENT),
  }));
  const ranked = largest(types, 'bytes', 2);
  const least = Math.max(SMALLEST_SUSPECT_BYTES, (ranked[0]?.bytes ?? 0) / 10);
  const mostKeys = sumOf(types, 'keys') * LARGEST_SHARE_OF_KEYS;
  return ranked.filter(({ bytes, keys }) => bytes >= least && keys <= mostKeys).map(({ type }) => type);
}
