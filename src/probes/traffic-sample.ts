import { mayCarryValue } from '../model/commands.js';
import { sumOf } from '../model/compare.js';
import type { CommandRates, Counter, Reading } from '../model/reading.js';
import type { Sighting } from '../model/traffic.js';
import { MonitorFeed } from '../redis/monitor-feed.js';
import { endFeedAfter } from './feed-timer.js';
import type { Gate } from './gate.js';
import { condense, tally } from './sightings.js';

const FEED_BYTES = 2 ** 20;
const LONGEST_MS = 1000;
const FEED_BYTES_PER_COMMAND = 45;
/** Four feeds' worth, as binary values take, and we hang up. */
const MOST_FEED_BYTES = 4 * FEED_BYTES;
const SPARE_MEMORY = 16 * 2 ** 20;
/** Roughly what the feed costs the server, which formats every value byte by byte. */
const [SECONDS_PER_LINE, SECONDS_PER_BYTE] = [2e-6, 10e-9];
/** Formatting one binary value of this size holds the server for several milliseconds. */
const LARGEST_VALUE_BYTES = 128 * 1024;
const ORDINARY_REQUEST_BYTES = 500;

/** A proxy may not pass on what ends the feed, and a full node has no room for it. */
function isSafe({ link }: Gate, reading: Reading, rates: ReadonlyMap<Counter, number>): boolean {
  const room = reading.maxMemory ? reading.maxMemory - (reading.usedMemory ?? 0) : Infinity;
  return !link.isProxied && (room >= SPARE_MEMORY || (rates.get('evictions') ?? 0) > 0);
}

function takesLargeValues(rates: ReadonlyMap<Counter, number>, commands: CommandRates): boolean {
  const bulk = (rates.get('bytesIn') ?? 0) - ORDINARY_REQUEST_BYTES * (rates.get('commands') ?? 0);
  const writes = sumOf(commands, ([command, { calls }]) => (mayCarryValue(command) ? calls : 0));
  return writes > 0 && bulk / writes > LARGEST_VALUE_BYTES;
}

export interface TrafficSample {
  /** Absent where no sample was taken. */
  sightings?: Sighting[];
  /** The node takes values so large that a feed would hold it. */
  hasLargeValues: boolean;
}

/**
 * Watches the node's commands for up to a second. The server ends the feed by itself, when WAIT times out and the
 * queued QUIT runs, so no buffer keeps growing if this process freezes.
 */
export async function sampleTraffic(
  gate: Gate,
  rates: ReadonlyMap<Counter, number>,
  commandRates: CommandRates,
): Promise<TrafficSample> {
  if (takesLargeValues(rates, commandRates)) return { hasLargeValues: true };
  const reading = await gate.look();
  if (!isSafe(gate, reading, rates)) return { hasLargeValues: false };
  const bytesIn = Math.max(reading.recent.bytesIn, rates.get('bytesIn') ?? 0);
  const commands = Math.max(reading.recent.commands, rates.get('commands') ?? 0);
  const feedRate = bytesIn + commands * FEED_BYTES_PER_COMMAND;
  const milliseconds = Math.ceil(Math.min(LONGEST_MS, (1000 * FEED_BYTES) / feedRate));
  const sightings = new Map<string, Sighting>();
  let [lines, bytes] = [0, 0];
  const feed = new MonitorFeed((observed) => {
    lines++;
    tally(sightings, observed);
  });
  const hasRun = await gate.alone('traffic_sample', async () => {
    const onData = (chunk: Buffer): boolean => {
      feed.write(chunk);
      bytes += chunk.length;
      return feed.refusal === undefined && bytes < MOST_FEED_BYTES && feed.longestLine <= LARGEST_VALUE_BYTES;
    };
    const longestMs = milliseconds + 2000;
    if (!reading.isReplica)
      await gate.link.stream(`MONITOR\r\nWAIT 1000 ${milliseconds}\r\nQUIT\r\n`, longestMs, onData);
    else
      await gate.link.stream('MONITOR\r\n', longestMs, onData, async (own, second) => {
        feed.refusal = await endFeedAfter(gate, milliseconds, own, second);
        return feed.refusal === undefined;
      });
    gate.charge(lines * SECONDS_PER_LINE + bytes * SECONDS_PER_BYTE);
    gate.permissions.record('traffic_sample', feed.refusal);
    return feed.refusal === undefined;
  });
  const hasLargeValues = feed.longestLine > LARGEST_VALUE_BYTES;
  // What came before a large value is too little to go by.
  if (!hasRun || hasLargeValues) return { hasLargeValues };
  return { sightings: await condense(gate, [...sightings.values()]), hasLargeValues };
}
