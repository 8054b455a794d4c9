import {
  hasCachedReply,
  isPlainStringCommand,
  isScript,
  mayReplyMuch,
  readsWholeValue,
  slowsWithSize,
  takesKeys,
} from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import { shapeOf } from '../../model/keys/patterns.js';
import type { CommandCounts, CommandRates } from '../../model/reading.js';
import type { Sighting } from '../../model/traffic.js';
import {
  CACHED_BYTES_PER_SECOND,
  COMPOSED_BYTES_PER_SECOND,
  COPIED_BYTES_PER_SECOND,
  EFFORT_OF_CALL_BYTES,
  EXPENSIVE_SECONDS,
  HUGE_VALUE_BYTES,
  LARGE_REPLY_BYTES,
  LARGEST_CACHED_REPLY,
  SHARE_TO_NAME_KEY,
  SLOWER_HERE_SECONDS,
  SLOWEST_BYTES_PER_SECOND,
} from '../tuning.js';
import type { Load, Model, Totals } from './model.js';

type Entry = Sighting & CommandCounts & { counted: string };

/** Scales the sample up to the commands' true rates. A command that was not seen gets one entry without a key. */
function scaleUp(sightings: Sighting[], commands: CommandRates): Entry[] {
  // Redis 6.2 counts `cluster slots` as `cluster`.
  const countedAs = ({ command }: Sighting): string =>
    commands.has(command) ? command : (command.split(' ')[0] ?? '');
  return [...commands].flatMap(([counted, rate]) => {
    const own = sightings.filter((sighting) => countedAs(sighting) === counted);
    const seen: Sighting[] =
      own.length > 0 ? own : [{ command: counted, calls: 1, times: 1, requestBytes: 0, valueBytes: 0 }];
    const effort = ({ calls, valueBytes }: Sighting): number =>
      calls * EFFORT_OF_CALL_BYTES + (slowsWithSize(counted) ? valueBytes : 0);
    const [scale, efforts] = [rate.calls / sumOf(seen, 'calls'), sumOf(seen, effort)];
    return seen.map((sighting) => ({
      ...sighting,
      counted,
      calls: sighting.calls * scale,
      requestBytes: sighting.requestBytes * scale,
      valueBytes: sighting.valueBytes * scale,
      seconds: (rate.seconds * effort(sighting)) / efforts,
    }));
  });
}

/** The most that a command can have sent in its time. */
function mostReplied({ command, calls, seconds, valueBytes }: Entry): number {
  if (!mayReplyMuch(command)) return 0;
  if (hasCachedReply(command)) return Math.min(seconds * CACHED_BYTES_PER_SECOND, calls * LARGEST_CACHED_REPLY);
  const speed = takesKeys(command) ? COPIED_BYTES_PER_SECOND : COMPOSED_BYTES_PER_SECOND;
  return Math.min(valueBytes || Infinity, seconds * speed);
}

/**
 * The feed does not show how much of a value a command such as LRANGE goes over. So where a command is heavy, and
 * unlike keys are each large enough to be the reason, none of them is known to be.
 */
function keysThatFitAlike(entries: (Entry & Load)[]): Set<Entry> {
  const unsure = Array.from(new Set(entries.map(({ counted }) => counted)), (command) => {
    const own = entries.filter(({ counted }) => counted === command);
    const [calls, seconds, bytes] = [sumOf(own, 'calls'), sumOf(own, 'seconds'), sumOf(own, 'bytes')];
    if (readsWholeValue(command) || (seconds < calls * SLOWER_HERE_SECONDS && bytes < calls * LARGE_REPLY_BYTES))
      return [];
    const needed = SHARE_TO_NAME_KEY * Math.max(bytes - sumOf(own, 'requestBytes'), seconds * SLOWEST_BYTES_PER_SECOND);
    const fitting = own.filter(({ key, valueBytes }) => key !== undefined && valueBytes >= needed);
    const sizes = fitting.map(({ valueBytes, times, calls: each }) => (times > 0 ? valueBytes / each : 0));
    const kinds = new Set(fitting.map(({ key = '' }) => shapeOf(key)));
    return kinds.size > 1 || Math.max(...sizes) > 4 * Math.min(...sizes) ? fitting : [];
  });
  return new Set(unsure.flat());
}

/** KEYS may take long and send nothing. So such a command can have only the bytes that extra reads of keys could not. */
function roomBesideKeys(entries: Entry[], model: Model): number {
  const reads = new Set(
    entries.flatMap(({ counted }) => (takesKeys(counted) && mayReplyMuch(counted) ? [counted] : [])),
  );
  const ofKeys = sumOf(reads, (command) => {
    const own = entries.filter(({ counted }) => counted === command);
    return Math.min(sumOf(own, 'valueBytes') || Infinity, model.extra(command).seconds * CACHED_BYTES_PER_SECOND);
  });
  return Math.max(0, model.own.bytesOut - ofKeys);
}

export function fromSightings(sightings: Sighting[], { commands, bytesIn, bytesOut }: Totals, model: Model): Load[] {
  // The feed does not show replies. Those that carry a whole value are served first from the node's real output, and
  // what is left goes to the others, as far as their keys' sizes and their time allow.
  const scaled = scaleUp(sightings, commands);
  const room = roomBesideKeys(scaled, model);
  const replies = scaled.map((entry) => {
    const isWhole = readsWholeValue(entry.command) && entry.valueBytes > 0;
    const most = takesKeys(entry.command) || hasCachedReply(entry.command) || room >= bytesOut / 2 ? Infinity : room;
    return { entry, sure: isWhole ? entry.valueBytes : 0, possible: isWhole ? 0 : Math.min(most, mostReplied(entry)) };
  });
  const fit = (available: number, wanted: number): number => Math.max(0, Math.min(1, available / (wanted || 1)));
  const allSure = sumOf(replies, 'sure');
  const [sureFit, possibleFit] = [fit(bytesOut, allSure), fit(bytesOut - allSure, sumOf(replies, 'possible'))];
  const requestFit = fit(
    bytesIn,
    sumOf(replies, ({ entry }) => entry.requestBytes),
  );
  const entries = replies.map(({ entry, sure, possible }) => {
    const { command, counted, key, calls, seconds, times } = entry;
    const bytes = entry.requestBytes * requestFit + sure * sureFit + possible * possibleFit;
    const mayBeSlow = isScript(command) ? model.isExpensive(counted) : !isPlainStringCommand(command);
    const isSlow = mayBeSlow && seconds / calls >= EXPENSIVE_SECONDS;
    const isExpensive = key === undefined ? model.isExpensive(counted) : isSlow;
    return {
      ...entry,
      bytes,
      error: 1 / Math.sqrt(times),
      isExpensive,
      isHugeValue: bytes / calls >= HUGE_VALUE_BYTES,
    };
  });
  const unsure = keysThatFitAlike(entries);
  return entries.map((entry) =>
    unsure.has(entry) ? { ...entry, key: undefined, tag: undefined, isExpensive: true } : entry,
  );
}
