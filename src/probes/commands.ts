// What a server has recorded of its commands: their totals, and the logs of slow and large ones.
import { toInvocation } from '../model/commands.js';
import type { CommandCounts } from '../model/reading.js';
import type { RankedKey } from '../model/traffic.js';
import { parseCommandStats } from '../redis/info.js';
import { asList, asNumber, asText, asTexts, type Reply } from '../redis/reply.js';
import { CLIENT_NAME } from '../redis/session.js';
import { askFirst } from './ask.js';
import type { Gate } from './gate.js';

const ENTRIES = 128;
const LOOK_AGE_SECONDS = 3;
const CUT_ARGUMENT = /\.\.\. \(\d+ more (bytes|arguments)\)$/;
/** Once is no pattern: a busy machine can make any command slow. */
const FEWEST_ENTRIES = 2;

interface Entry {
  at: number;
  amount: number;
  command: string;
  key: string;
}

/** Keeps each entry's command and key. Its other arguments, which are values, go no further. */
function parseLog(entries: Reply[]): Entry[] {
  return entries.flatMap((entry) => {
    const [, at, amount, argumentList, , client] = asList(entry);
    const args = asTexts(argumentList);
    const invocation = toInvocation(args, !CUT_ARGUMENT.test(args.at(-1) ?? ''));
    const keys = invocation?.keys.filter((key) => !CUT_ARGUMENT.test(key)) ?? [];
    if (!invocation || asText(client) === CLIENT_NAME) return [];
    const share = (asNumber(amount) ?? 0) / invocation.keys.length;
    return keys.map((key) => ({ at: asNumber(at) ?? 0, amount: share, command: invocation.command, key }));
  });
}

/** The keys of commands that were slow, or on Valkey had large replies, within the last `seconds`. */
export async function loggedKeys(gate: Gate, seconds: number): Promise<RankedKey[]> {
  const logs = [
    ['seconds', 1e-6, await askFirst(gate, 'slowlog', ENTRIES, (count) => ['SLOWLOG', 'GET', count])],
    ['bytes', 1, await askFirst(gate, 'commandlog', ENTRIES, (count) => ['COMMANDLOG', 'GET', count, 'large-reply'])],
  ] as const;
  const now = (await gate.look()).serverTime ?? Date.now() / 1000;
  const ranked = new Map<string, RankedKey & { entries: number }>();
  for (const [field, unit, { entries = [], isWhole = true } = {}] of logs) {
    // Entries are stamped with whole seconds. Those from the future were made before the server's clock was set back.
    const recent = parseLog(entries).filter(
      ({ at }) => at >= Math.floor(now - seconds) && at <= now + LOOK_AGE_SECONDS,
    );
    const span = isWhole ? seconds : Math.min(seconds, Math.max(1, now - (asNumber(asList(entries.at(-1))[1]) ?? 0)));
    for (const { command, key, amount } of recent) {
      const entry = ranked.get(`${command} ${key}`) ?? { command, key, seconds: 0, bytes: 0, entries: 0 };
      entry[field] += (amount * unit) / span;
      entry.entries++;
      ranked.set(`${command} ${key}`, entry);
    }
  }
  return [...ranked.values()].filter(({ entries }) => entries >= FEWEST_ENTRIES);
}

export async function readCommandStats(gate: Gate): Promise<Map<string, CommandCounts> | undefined> {
  const text = asText(await gate.one('commandstats', ['INFO', 'commandstats']));
  if (text?.includes('cmdstat_')) return parseCommandStats(text);
  if (text !== undefined) gate.permissions.record('commandstats', 'ERR');
  return undefined;
}
