// From the lines of a traffic sample to calls for each command and key.
import { mayReplyMuch, slowsWithSize } from '../model/commands.js';
import { addTo, largest, sumOf } from '../model/compare.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import { byDatabase, idOf, namesOf } from '../model/subject.js';
import type { Sighting } from '../model/traffic.js';
import type { Observed } from '../redis/monitor-feed.js';
import type { Gate } from './gate.js';
import { measureKeys } from './sizes.js';

const FEWEST_SIGHTINGS = 3;
const MOST_KEYS_SIZED = 1000;
/** Exporters send these with a key, and no exporter's probe is ever a cause. */
const PROBE_WITH_KEY = /^(memory|object) /;
const UNSEEN = { calls: 0, times: 0, requestBytes: 0, valueBytes: 0 };

export function tally(sightings: Map<string, Sighting>, { command, keys, db, client, requestBytes }: Observed): void {
  if (PROBE_WITH_KEY.test(command)) return;
  for (const key of keys.length > 0 ? keys : [undefined]) {
    const id = key === undefined ? command : `${command}\n${idOf({ key, db })}`;
    const sighting = sightings.get(id) ?? { command, key, db, ...UNSEEN };
    sighting.calls += 1 / (keys.length || 1);
    sighting.requestBytes += requestBytes / (keys.length || 1);
    sighting.times++;
    if (client !== 'lua') addTo((sighting.callers ??= new Map<string, number>()), client, 1);
    sightings.set(id, sighting);
  }
}

/** Sizes the keys, and merges those seen only once or twice by command and tag. */
export async function condense(gate: Gate, sightings: Sighting[]): Promise<Sighting[]> {
  const sizeMatters = sightings.flatMap(({ key, db = 0, command, times }) =>
    key !== undefined && (mayReplyMuch(command) || slowsWithSize(command)) ? [{ key, db, times }] : [],
  );
  const asked = largest(sizeMatters, 'times', MOST_KEYS_SIZED);
  const sizes = new Map(asked.map((place) => [idOf(place), 0]));
  for (const [db, own] of byDatabase(asked))
    for (const facts of await measureKeys(gate, namesOf(own), db)) sizes.set(idOf(facts), facts.bytes);
  const rarest = asked.slice(-MOST_KEYS_SIZED / 2);
  const usualSize = sumOf(rarest, (place) => sizes.get(idOf(place)) ?? 0) / (rarest.length || 1);
  const merged = new Map<string, Sighting>();
  for (const [index, { command, key, db, calls, requestBytes, times, callers }] of sightings.entries()) {
    const tag = key === undefined ? undefined : hashTagOf(key);
    const isRare = times < FEWEST_SIGHTINGS;
    const id = isRare ? `${command}\n${tag ?? ''}` : `${index}`;
    const into = merged.get(id) ?? { command, ...(!isRare && { key, db }), tag, ...UNSEEN };
    into.calls += calls;
    into.times += times;
    for (const [client, count] of callers ?? []) addTo((into.callers ??= new Map<string, number>()), client, count);
    into.requestBytes += requestBytes;
    into.valueBytes += key === undefined ? 0 : times * (sizes.get(idOf({ key, db })) ?? usualSize);
    merged.set(id, into);
  }
  return [...merged.values()];
}
