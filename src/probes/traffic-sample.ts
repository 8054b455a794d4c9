import { mayCarryValue, mayReplyMuch, slowsWithSize } from '../model/commands.js';
import { largest, sumOf } from '../model/compare.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { CommandRates, Counter, Reading } from '../model/reading.js';
import type { Sighting } from '../model/traffic.js';
import { MonitorFeed, type Observed } from '../redis/monitor-feed.js';
import type { Gate } from './gate.js';
import { measureKeys } from './sizes.js';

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
const FEWEST_SIGHTINGS = 3;
const MOST_KEYS_SIZED = 1000;
/** Exporters send these with a key, and no exporter's probe is ever a cause. */
const PROBE_WITH_KEY = /^(memory|object) /;

/** A replica refuses the WAIT that times the feed, a proxy may not pass it on, and a full node has no room for the feed. */
function isSafe({ link }: Gate, reading: Reading, rates: ReadonlyMap<Counter, number>): boolean {
  const room = reading.maxMemory ? reading.maxMemory - (reading.usedMemory ?? 0) : Infinity;
  return !link.isProxied && !reading.isReplica && (room >= SPARE_MEMORY || (rates.get('evictions') ?? 0) > 0);
}

function takesLargeValues(rates: ReadonlyMap<Counter, number>, commands: CommandRates): boolean {
  const bulk = (rates.get('bytesIn') ?? 0) - ORDINARY_REQUEST_BYTES * (rates.get('commands') ?? 0);
  const writes = sumOf(commands, ([command, { calls }]) => (mayCarryValue(command) ? calls : 0));
  return writes > 0 && bulk / writes > LARGEST_VALUE_BYTES;
}

const UNSEEN = { calls: 0, requestBytes: 0, valueBytes: 0 };
type Seen = Sighting & { times: number };

function tally(sightings: Map<string, Seen>, { command, keys, requestBytes }: Observed): void {
  if (PROBE_WITH_KEY.test(command)) return;
  for (const key of keys.length > 0 ? keys : [undefined]) {
    const id = key === undefined ? command : `${command}\n${key}`;
    const sighting = sightings.get(id) ?? { command, key, ...UNSEEN, times: 0 };
    sighting.calls += 1 / (keys.length || 1);
    sighting.requestBytes += requestBytes / (keys.length || 1);
    sighting.times++;
    sightings.set(id, sighting);
  }
}

/** Sizes the keys, and merges those seen only once or twice by command and tag. */
async function condense(gate: Gate, sightings: Seen[]): Promise<Sighting[]> {
  const sizeMatters = sightings.filter(
    ({ key, command }) => key !== undefined && (mayReplyMuch(command) || slowsWithSize(command)),
  );
  const asked = largest(sizeMatters, 'times', MOST_KEYS_SIZED);
  const sizes = new Map(asked.map(({ key = '' }) => [key, 0]));
  for (const { key, bytes } of await measureKeys(gate, [...sizes.keys()])) sizes.set(key, bytes);
  const rarest = asked.slice(-MOST_KEYS_SIZED / 2);
  const usualSize = sumOf(rarest, ({ key = '' }) => sizes.get(key) ?? 0) / (rarest.length || 1);
  const merged = new Map<string, Sighting>();
  for (const [index, { command, key, calls, requestBytes, times }] of sightings.entries()) {
    const tag = key === undefined ? undefined : hashTagOf(key);
    const isRare = times < FEWEST_SIGHTINGS;
    const id = isRare ? `${command}\n${tag ?? ''}` : `${index}`;
    const into = merged.get(id) ?? { command, key: isRare ? undefined : key, tag, ...UNSEEN };
    into.calls += calls;
    into.requestBytes += requestBytes;
    into.valueBytes += key === undefined ? 0 : times * (sizes.get(key) ?? usualSize);
    merged.set(id, into);
  }
  return [...merged.values()];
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
  const sightings = new Map<string, Seen>();
  let [lines, bytes] = [0, 0];
  const feed = new MonitorFeed((observed) => {
    lines++;
    tally(sightings, observed);
  });
  const hasRun = await gate.alone('traffic_sample', async () => {
    await gate.link.stream(`MONITOR\r\nWAIT 1000 ${milliseconds}\r\nQUIT\r\n`, milliseconds + 2000, (chunk) => {
      feed.write(chunk);
      bytes += chunk.length;
      return feed.refusal === undefined && bytes < MOST_FEED_BYTES && feed.longestLine <= LARGEST_VALUE_BYTES;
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
