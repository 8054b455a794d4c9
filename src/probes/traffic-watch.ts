import { sumOf } from '../model/compare.js';
import type { CommandRates, Counter } from '../model/reading.js';
import type { Place } from '../model/subject.js';
import type { Sighting } from '../model/traffic.js';
import type { Gate } from './gate.js';
import { askUse } from './key-use.js';
import { sampleTraffic } from './traffic-sample.js';

/** Calls or bytes that differ by this part of the larger figure are another workload. */
const CHANGED = 0.4;
/** A key with this part of the sample's calls or bytes could be named, so it must still be in use. */
const LEADING_SHARE = 0.1;
const IDLE_SECONDS = 3;
/** A key that has cooled but is still in use shows in nothing else. */
const LONGEST_KEPT_MS = 30 * 60_000;
/** A skew that lasts asks more often than this. */
export const EPISODE_GAP_MS = 90_000;

interface Picture {
  bytes: number;
  commands: CommandRates;
}

function hasChanged(before: Picture, now: Picture): boolean {
  const calls = ({ commands }: Picture, command: string): number => commands.get(command)?.calls ?? 0;
  const names = new Set([...before.commands.keys(), ...now.commands.keys()]);
  const difference = sumOf(names, (name) => Math.abs(calls(before, name) - calls(now, name)));
  const most = sumOf(names, (name) => Math.max(calls(before, name), calls(now, name)));
  const byBytes = Math.abs(now.bytes - before.bytes) / Math.max(now.bytes, before.bytes);
  return difference > CHANGED * most || byBytes > CHANGED;
}

function leadingKeys(sightings: Sighting[]): Place[] {
  return (['calls', 'requestBytes', 'valueBytes'] as const).flatMap((field) => {
    const least = LEADING_SHARE * sumOf(sightings, field);
    return sightings.flatMap(({ key, db = 0, [field]: amount }) => (amount > least && key ? [{ key, db }] : []));
  });
}

/** Any feed may meet a large value and stall the node. So one sample serves until the traffic is seen to change. */
export class TrafficWatch {
  private last?: { at: number; askedAt: number; picture: Picture; sightings: Sighting[] };
  private hasLargeValues = false;

  constructor(
    private readonly gate: Gate,
    private readonly rateWindowMs: number,
  ) {}

  async sightings(rates: ReadonlyMap<Counter, number>, commands: CommandRates): Promise<Sighting[] | undefined> {
    const picture = { bytes: (rates.get('bytesIn') ?? 0) + (rates.get('bytesOut') ?? 0), commands };
    if (await this.stillHolds(picture)) return this.last?.sightings;
    this.last = undefined;
    if (this.hasLargeValues) return undefined;
    const { sightings, hasLargeValues } = await sampleTraffic(this.gate, rates, commands);
    const at = this.gate.clock.now();
    [this.last, this.hasLargeValues] = [sightings && { at, askedAt: at, picture, sightings }, hasLargeValues];
    return sightings;
  }

  private async stillHolds(picture: Picture): Promise<boolean> {
    const { last, gate } = this;
    const now = gate.clock.now();
    if (!last || now - last.askedAt > EPISODE_GAP_MS || now - last.at > LONGEST_KEPT_MS) return false;
    // Trailing rates need a window to catch up with the traffic that was sampled.
    if (last.askedAt - last.at < this.rateWindowMs) last.picture = picture;
    last.askedAt = now;
    if (hasChanged(last.picture, picture)) return false;
    const idle = await askUse(gate, 'IDLETIME', leadingKeys(last.sightings));
    return !idle?.some((seconds) => seconds !== undefined && seconds >= IDLE_SECONDS);
  }
}
