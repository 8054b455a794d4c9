// Which shards lost their data and are filling again. Such a shard would make its healthy peers look skewed.
import { largest } from '../../model/compare.js';
import { FULL, ROOM } from '../../model/limits.js';
import { dataMemory, fullnessOf, type Reading } from '../../model/reading.js';
import { RESOURCES } from '../../model/resources.js';
import {
  CAUGHT_UP,
  HEADWAY,
  MOST_BYTES_HELD_PER_BYTE_SENT,
  OLDEST_RESTART_SECONDS,
  SHORT,
  SMALLEST_AGE_GAP_SECONDS,
} from '../tuning.js';
import { hasRestarted } from './counters.js';

/** A shard's primary at one reading. */
export interface Stock {
  reading: Reading;
  slots?: number;
  /** Its calls of FLUSHALL and FLUSHDB, where they were asked for. */
  flushes?: number;
}

interface Refill {
  /** The bytes that it held before, if it was seen then. */
  formerBytes?: number;
  /** How far it had got when it last made headway, and when that was. */
  progress: number;
  advancedAt: number;
}

/** What is remembered of a shard from one reading to the next. */
export interface Trace extends Stock {
  /** Present while the shard is filling. */
  refill?: Refill;
}

export interface Sighting extends Stock {
  /** Absent for a shard that is seen for the first time. */
  before?: Trace;
}

export interface Moment {
  /** Seconds on a monotonic clock. */
  at: number;
  /** How long a shard may go without headway and still count as filling. */
  patienceSeconds: number;
  resharding: boolean;
}

const keysOf = ({ reading }: Stock): number => reading.keys ?? 0;
const fullnessIn = ({ reading }: Stock): number => fullnessOf(reading) ?? 0;
const evictionsOf = ({ reading }: Stock): number => reading.counters.evictions ?? 0;

/** After FLUSHALL ASYNC the keys are gone before their memory is. */
const bytesOf = (stock: Stock): number => (stock.reading.pendingFrees > keysOf(stock) ? 0 : dataMemory(stock.reading));

/** How much of what the peer holds the shard should hold: by `maxmemory` if that is what limits the peer, else by slots. */
function proportionTo(peer: Stock, { reading, slots }: Stock): number {
  const isPeerFull = fullnessIn(peer) >= ROOM;
  if (isPeerFull && reading.maxMemory && peer.reading.maxMemory) return reading.maxMemory / peer.reading.maxMemory;
  return slots && peer.slots ? slots / peer.slots : 1;
}

/** The part of its expected data that a shard holds. It expects what it held before, or what its peers hold if less. */
function progressOf(stock: Stock, peers: Stock[], formerBytes?: number): number {
  const bytes = bytesOf(stock);
  if (bytes > 0 && fullnessIn(stock) >= FULL) return fullnessIn(stock);
  const byPeer = peers.map((peer) => {
    if (keysOf(peer) === 0 || bytesOf(peer) < RESOURCES.memory.smallestDenominator) return 1;
    // Without a former size, keys tell a shard that has caught up from one whose peer holds a big key.
    const byKeys = formerBytes === undefined ? keysOf(stock) / keysOf(peer) : 0;
    return Math.max(bytes / bytesOf(peer), byKeys) / proportionTo(peer, stock);
  });
  // The emptier of the two peers in the middle, since the other may be truly skewed.
  const usual = byPeer.toSorted((a, b) => a - b)[byPeer.length >> 1] ?? 1;
  return Math.max(usual, formerBytes ? bytes / formerBytes : 0);
}

/** Whether the server began with data, from its disk or from a primary. */
function hasLoadedData(stock: Stock): boolean {
  const { lastLoad, appendOnly, counters } = stock.reading;
  if (lastLoad && lastLoad.keys > lastLoad.expired) return true;
  // Redis 6.2 counts no loaded keys, and no version counts those of an AOF's tail. Go by what clients have sent.
  const isUncounted = !lastLoad || appendOnly;
  const leastToSend = (bytesOf(stock) - RESOURCES.memory.smallestDenominator) / MOST_BYTES_HELD_PER_BYTE_SENT;
  return isUncounted && keysOf(stock) > 0 && (counters.bytesIn ?? Infinity) < leastToSend;
}

/** Whether it came up empty well after the oldest primary did, or took over empty. */
function beganEmpty(stock: Stock, longestUptime: number): boolean {
  const { uptime = Infinity, wasPromotedUnsynced } = stock.reading;
  const youngest = Math.min(OLDEST_RESTART_SECONDS, longestUptime - SMALLEST_AGE_GAP_SECONDS, longestUptime * SHORT);
  return (uptime <= youngest || wasPromotedUnsynced) && !hasLoadedData(stock);
}

/** Since the last reading, or for a shard that is new to us, since its peak. */
function hasShrunk(sighting: Sighting): boolean {
  const { before, reading } = sighting;
  if (before) return keysOf(sighting) < keysOf(before) * SHORT;
  return (reading.usedMemory ?? Infinity) < (reading.peakMemory ?? 0) * SHORT;
}

function wasEmptied(sighting: Sighting, longestUptime: number, fewestFlushes: number, { resharding }: Moment): boolean {
  const { before, reading, flushes } = sighting;
  // A flush of the whole cluster sets no shard apart.
  const wasFlushedAlone = (flushes ?? 0) > fewestFlushes;
  // A shard that turns up while slots move is a new one.
  if (!before) return !resharding && (beganEmpty(sighting, longestUptime) || (wasFlushedAlone && hasShrunk(sighting)));
  if (!hasShrunk(sighting)) return false;
  if (hasRestarted(before.reading, reading)) return true;
  const hasCollapsed = keysOf(sighting) < keysOf(before) / 2;
  if (flushes === undefined) return hasCollapsed && !resharding;
  if (flushes === 0) return false;
  return before.flushes === undefined ? hasCollapsed || wasFlushedAlone : flushes !== before.flushes;
}

/** Whether a flush could explain this reading, so that it is worth asking the primaries for their counts. */
export function suspectsFlush(sightings: Sighting[]): boolean {
  const fullest = largest(sightings, bytesOf, 2);
  return sightings.filter(hasShrunk).some((sighting) => {
    const peer = fullest.filter((other) => other !== sighting).slice(0, 1);
    return progressOf(sighting, peer, sighting.before && bytesOf(sighting.before)) < SHORT;
  });
}

/** Until a nearly full shard evicts as its peers do, they would look crowded beside it. */
function hasYetToEvict(sighting: Sighting, peers: Stock[]): boolean {
  const evictsToo = sighting.before && evictionsOf(sighting) > evictionsOf(sighting.before);
  const peersEvict = peers.every((peer) => fullnessIn(peer) >= FULL && evictionsOf(peer) > 0);
  return peersEvict && !evictsToo && fullnessIn(sighting) >= ROOM;
}

function nextRefill(sighting: Sighting, isJustEmptied: boolean, settled: Stock[], moment: Moment): Refill | undefined {
  const { before } = sighting;
  const refill = before?.refill;
  const formerBytes = refill ? refill.formerBytes : before && bytesOf(before);
  const progress = progressOf(sighting, settled, formerBytes);
  const hasCaughtUp = refill ? progress >= CAUGHT_UP && !hasYetToEvict(sighting, settled) : progress >= SHORT;
  if (hasCaughtUp) return undefined;
  if (!refill || isJustEmptied || progress >= refill.progress + HEADWAY)
    return { formerBytes, progress, advancedAt: moment.at };
  return moment.at - refill.advancedAt < moment.patienceSeconds ? refill : undefined;
}

/** The trace that each sighting leaves, in the same order. At least one shard is always left to compare with. */
export function traceShards(sightings: Sighting[], moment: Moment): Trace[] {
  const longestUptime = Math.max(...sightings.map(({ reading }) => reading.uptime ?? 0));
  const fewestFlushes = Math.min(...sightings.map(({ flushes }) => flushes ?? Infinity));
  const emptied = new Set(sightings.filter((sighting) => wasEmptied(sighting, longestUptime, fewestFlushes, moment)));
  const untouched = sightings.filter((sighting) => !emptied.has(sighting) && !sighting.before?.refill);
  // After a rolling restart, the shard that has got furthest is the measure of the others.
  const settled = new Set(untouched.length > 0 ? untouched : largest(sightings, bytesOf, 1));
  return sightings.map((sighting) => {
    const { before, reading, slots } = sighting;
    const isCountCurrent = before && !hasRestarted(before.reading, reading) && !hasShrunk(sighting);
    return {
      reading,
      slots,
      flushes: sighting.flushes ?? (isCountCurrent ? before.flushes : undefined),
      refill: settled.has(sighting) ? undefined : nextRefill(sighting, emptied.has(sighting), [...settled], moment),
    };
  });
}
