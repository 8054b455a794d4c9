import { isPlainStringCommand, mayReplyMuch, readsWholeValue, slowsWithSize, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { CommandCounts, CommandRates } from '../../model/reading.js';
import type { Sighting } from '../../model/traffic.js';
import type { Load } from '../causes/rule.js';
import {
  COMPOSED_BYTES_PER_SECOND,
  COPIED_BYTES_PER_SECOND,
  EFFORT_OF_CALL_BYTES,
  EXPENSIVE_SECONDS,
  HUGE_VALUE_BYTES,
} from '../tuning.js';
import type { Model } from './model.js';

/** Scales the sample up to the commands' true rates. A command that was not seen gets one entry without a key. */
function scaleUp(sightings: Sighting[], commands: CommandRates): (Sighting & CommandCounts & { counted: string })[] {
  // Redis 6.2 counts `cluster slots` as `cluster`.
  const countedAs = ({ command }: Sighting): string =>
    commands.has(command) ? command : (command.split(' ')[0] ?? '');
  return [...commands].flatMap(([counted, rate]) => {
    const own = sightings.filter((sighting) => countedAs(sighting) === counted);
    const seen: Sighting[] = own.length > 0 ? own : [{ command: counted, calls: 1, requestBytes: 0, valueBytes: 0 }];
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

export function fromSightings(sightings: Sighting[], model: Model): Load[] {
  const { commands, bytesIn, bytesOut } = model.figures;
  // The feed does not show replies. Those that carry a whole value are served first from the node's real output, and
  // what is left goes to the others, as far as their keys' sizes and their time allow.
  const entries = scaleUp(sightings, commands).map((entry) => {
    const isWhole = readsWholeValue(entry.command) && entry.valueBytes > 0;
    const speed =
      takesKeys(entry.command) || entry.command === 'publish' ? COPIED_BYTES_PER_SECOND : COMPOSED_BYTES_PER_SECOND;
    const most = mayReplyMuch(entry.command) ? Math.min(entry.valueBytes || Infinity, entry.seconds * speed) : 0;
    return { ...entry, sure: isWhole ? entry.valueBytes : 0, possible: isWhole ? 0 : most };
  });
  const fit = (available: number, wanted: number): number => Math.max(0, Math.min(1, available / (wanted || 1)));
  const sure = sumOf(entries, 'sure');
  const [sureFit, possibleFit] = [fit(bytesOut.own, sure), fit(bytesOut.own - sure, sumOf(entries, 'possible'))];
  const requestFit = fit(bytesIn.own, sumOf(entries, 'requestBytes'));
  return entries.map((entry) => {
    const { command, counted, key, tag, calls, seconds } = entry;
    const bandwidth = entry.requestBytes * requestFit + entry.sure * sureFit + entry.possible * possibleFit;
    const isSlow = !isPlainStringCommand(command) && seconds / calls >= EXPENSIVE_SECONDS;
    const isExpensive = key === undefined ? model.isExpensive(counted) : isSlow;
    // Traffic that is not tied to a key counts only as far as the peers lack it.
    const extra = model.extra(counted);
    const beyondPeers =
      key === undefined && tag === undefined ? fit(extra.seconds, commands.get(counted)?.seconds ?? 0) : 1;
    const cpu = model.cpuOf(entry, bandwidth * beyondPeers, extra);
    const isHugeValue = bandwidth / calls >= HUGE_VALUE_BYTES;
    return { command, key, tag, cpu, bandwidth: bandwidth * beyondPeers, isExpensive, isHugeValue };
  });
}
