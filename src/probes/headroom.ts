// Our requests and replies lie in the node's memory and count towards maxmemory, so they could evict keys or fail writes.
import type { Reading } from '../model/reading.js';

const KiB = 1024;
/** Two exporters then leave half of what is free. */
const SHARE_OF_FREE_MEMORY = 0.25;
/** Every client has a buffer of this size anyway. */
const CLIENT_BUFFER_BYTES = 16 * KiB;
/** A cache that evicts all the time does not evict more for a buffer that it has once made room for. */
const FULL_CACHE_BYTES = 64 * KiB;
const FULL_CACHE = 0.99;
const MOST_CALL_BYTES = 256 * KiB;
/** A name's length is not known until it has come, so each is taken to be this long. */
const UNSEEN_NAME_BYTES = 10 * KiB;
const MOST_UNSEEN_NAMES = 250;
/** From Redis 7.0 on, the first call of each command takes 24 KiB for good, for its latency histogram. */
const ROOM_FOR_NEW_COMMANDS = 512 * KiB;

export interface Headroom {
  /** What we may take of the node's memory for a moment. */
  spareBytes: number;
  /** For the requests and replies of one call. */
  callBytes: number;
  /** How many key names one call may ask for, where no script checks their length. */
  unseenNames: number;
  /** False where a few more commands would take the node to a limit that it has not reached. */
  fitsNewCommands: boolean;
}

export function headroomOf(reading: Reading, isRefusingWrites: boolean): Headroom {
  const { maxMemory = 0, usedMemory = 0, notCountedForEviction, counters, maxmemoryPolicy } = reading;
  const free = maxMemory > 0 ? maxMemory - usedMemory + notCountedForEviction : Infinity;
  const evicts = maxmemoryPolicy !== 'noeviction' && (counters.evictions ?? 0) > 0;
  const isFullCache = evicts && free < maxMemory * (1 - FULL_CACHE) + ROOM_FOR_NEW_COMMANDS;
  const spareBytes = Math.max(free * SHARE_OF_FREE_MEMORY, isFullCache ? FULL_CACHE_BYTES : CLIENT_BUFFER_BYTES);
  return {
    spareBytes,
    callBytes: Math.min(spareBytes, MOST_CALL_BYTES),
    unseenNames: Math.min(MOST_UNSEEN_NAMES, isFullCache ? Infinity : Math.ceil(spareBytes / UNSEEN_NAME_BYTES)),
    fitsNewCommands: free >= ROOM_FOR_NEW_COMMANDS || free <= 0 || evicts || isRefusingWrites,
  };
}
