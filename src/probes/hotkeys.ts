import { asList, asMap, asNumber, asText } from '../redis/reply.js';
import type { Prober } from './prober.js';
import type { RankedKey } from './traffic.js';

const KEYS_RANKED = 32;
const SESSION_SECONDS = 1;

/** Has the server rank its keys for a second. The session ends by itself, and one that someone else runs is left alone. */
export async function rankHotKeys(prober: Prober): Promise<RankedKey[] | undefined> {
  const start = [
    'HOTKEYS',
    'START',
    'METRICS',
    2,
    'CPU',
    'NET',
    'COUNT',
    KEYS_RANKED,
    'DURATION',
    SESSION_SECONDS,
  ] as const;
  if (asText(await prober.one('hotkeys', start)) !== 'OK') return undefined;
  await prober.pause(SESSION_SECONDS * 1000);
  const session = asMap(asList(await prober.one('hotkeys', ['HOTKEYS', 'GET']))[0]);
  const seconds = (asNumber(session.get('collection-duration-ms')) ?? 0) / 1000;
  // A session that is younger than ours has replaced it.
  if (seconds < SESSION_SECONDS * 0.8) return undefined;
  const [byTime, byBytes] = [asMap(session.get('by-cpu-time-us')), asMap(session.get('by-net-bytes'))];
  return [...new Set([...byTime.keys(), ...byBytes.keys()])].map((key) => ({
    key,
    seconds: (asNumber(byTime.get(key)) ?? 0) / 1e6 / seconds,
    bytes: (asNumber(byBytes.get(key)) ?? 0) / seconds,
  }));
}
