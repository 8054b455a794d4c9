import type { Place } from '../model/subject.js';
import type { RankedKey } from '../model/traffic.js';
import { asList, asMap, asNumber, asText, type Reply, type Request } from '../redis/reply.js';
import type { Gate } from './gate.js';

const [FEWEST_KEYS, MOST_KEYS] = [2, 32];
const SESSION_SECONDS = 1;
/** The server's tables for each key that it ranks. Its name is then held twice and sent twice. */
const [BYTES_PER_KEY, NAME_COPIES] = [25 * 1024, 4];
const MOST_BYTES = 4 * 2 ** 20;
/** The server ends a session in its cron, a little late. */
const [LATE_MS, MOST_LOOKS] = [110, 10];
const GET: Request = ['HOTKEYS', 'GET'];

export interface CountedKey extends Place {
  /** A second. */
  calls: number;
}

function start(metrics: string[], keys: number): Request {
  return ['HOTKEYS', 'START', 'METRICS', metrics.length, ...metrics, 'COUNT', keys, 'DURATION', SESSION_SECONDS];
}

const parseSession = (reply: Reply | undefined): Map<string, Reply> => asMap(asList(reply)[0]);
const idOf = (session: Map<string, Reply>): number | undefined =>
  asNumber(session.get('collection-start-time-unix-ms'));

function rankingOf(session: Map<string, Reply>): RankedKey[] | undefined {
  const seconds = (asNumber(session.get('collection-duration-ms')) ?? 0) / 1000;
  // Someone has stopped it early.
  if (seconds < SESSION_SECONDS * 0.8) return undefined;
  const [byTime, byBytes] = [asMap(session.get('by-cpu-time-us')), asMap(session.get('by-net-bytes'))];
  return [...new Set([...byTime.keys(), ...byBytes.keys()])].map((key) => ({
    key,
    seconds: (asNumber(byTime.get(key)) ?? 0) / 1e6 / seconds,
    bytes: (asNumber(byBytes.get(key)) ?? 0) / seconds,
  }));
}

/**
 * Has the server rank as many keys as it has room for, for a second, and then frees the session's memory.
 * A session that someone else runs is left alone.
 */
async function rankHotKeys(gate: Gate): Promise<RankedKey[] | undefined> {
  const spare = Math.min(MOST_BYTES, gate.headroom.spareBytes);
  const keys = Math.min(MOST_KEYS, Math.floor(spare / (BYTES_PER_KEY + NAME_COPIES * gate.longestName)));
  if (keys < FEWEST_KEYS) return undefined;
  return gate.toTheEnd(async (send) => {
    if (asText(await send('hotkeys', start(['CPU', 'NET'], keys))) !== 'OK') return undefined;
    // A look that fails is repeated over a new connection, or else the session's memory would stay.
    const look = (): Promise<Map<string, Reply> | undefined> =>
      send('hotkeys', GET).then(parseSession, () => undefined);
    let session = await look();
    const id = session && idOf(session);
    const isOurs = (): boolean => id === undefined || session === undefined || idOf(session) === id;
    await gate.clock.sleep(SESSION_SECONDS * 1000 - LATE_MS / 2);
    for (let looks = 0; looks < MOST_LOOKS && isOurs() && session?.get('tracking-active') !== 0; looks++)
      session = await gate.clock.sleep(LATE_MS).then(look);
    if (!isOurs()) return undefined;
    if (session?.get('tracking-active') !== 0) await send('hotkeys_reset', ['HOTKEYS', 'STOP']);
    // Where RESET is refused, the smallest possible session takes the place of ours.
    if ((await send('hotkeys_reset', ['HOTKEYS', 'RESET'])) === undefined) await send('hotkeys', start(['CPU'], 1));
    return session && rankingOf(session);
  });
}

/** Valkey has no sessions. Where its detection is on, it always has the calls of its last window. */
export async function readHotKeys(gate: Gate): Promise<{ ranking?: RankedKey[]; counted?: CountedKey[] }> {
  const reply = await gate.one('hotkeys', GET);
  if (reply === undefined) return {};
  const entries = asList(reply).map(asMap);
  if (!Array.isArray(reply) || !entries.every((entry) => entry.has('qps'))) return { ranking: await rankHotKeys(gate) };
  const counted = entries.map((entry) => ({
    key: asText(entry.get('key')) ?? '',
    db: asNumber(entry.get('db')) ?? 0,
    calls: asNumber(entry.get('qps')) ?? Number(asText(entry.get('qps'))),
  }));
  return counted.length > 0 ? { counted: counted.filter(({ calls }) => calls > 0) } : {};
}
