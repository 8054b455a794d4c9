import { sumOf } from '../../model/compare.js';
import type { SlotSize } from '../../model/plan.js';
import { dataMemory, type Reading } from '../../model/reading.js';
import { trackingBytes } from '../causes/server-overhead.js';
import { MOST_OVERHEAD_BYTES } from '../tuning.js';

export type SlotTallies = Map<number, { keys: number; bytes: number; largestKey: number }>;

/** MEMORY USAGE leaves out the tables that hold the keys, and can be off for collections. The node's total is known. */
export function calibrate(reading: Reading, tallies: SlotTallies): SlotSize[] {
  const [keys, bytes] = [sumOf(tallies.values(), 'keys'), sumOf(tallies.values(), 'bytes')];
  // Keys that the scan could not size lie in other nodes' slots.
  const sized = Math.min(1, keys / (reading.keys || keys || 1));
  const data = (dataMemory(reading) - reading.overhead.scriptBytes - trackingBytes(reading)) * sized;
  const overhead = Math.max(0, Math.min(MOST_OVERHEAD_BYTES, (data - bytes) / (keys || 1)));
  const scale = Math.min(1, dataMemory(reading) / (bytes || 1));
  return [...tallies].map(([slot, it]) => ({
    slot,
    bytes: it.bytes * scale + it.keys * overhead,
    largestKey: it.largestKey,
  }));
}
