// What a server has recorded of its commands: their totals, and the logs of slow and large ones.
import type { Caller } from '../model/clients.js';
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

interface Entry extends Caller {
  at: number;
}

/** Keeps each entry's command and key. Its other arguments, which are values, go no further. */
function parseLog(entries: Reply[]): Entry[] {
  return entries.flatMap((entry) => {
    const [, at, amount, argumentList, address, client] = asList(entry);
    const args = asTexts(argumentList);
    const invocation = toInvocation(args, !CUT_ARGUMENT.test(args.at(-1) ?? ''));
    const keys = invocation?.keys.filter((key) => !CUT_ARGUMENT.test(key)) ?? [];
    if (!invocation || asText(client) === CLIENT_NAME) return [];
    const caller = { address: asText(address) ?? '', name: asText(client), command: invocation.command };
    const call = { ...caller, at: asNumber(at) ?? 0, amount: (asNumber(amount) ?? 0) / (invocation.keys.length || 1) };
    return invocation.keys.length === 0 ? [call] : keys.map((key) => ({ ...call, key }));
  });
}

/** Entries are stamped with whole seconds. Those from the future were made before the server's clock was set back. */
const recentAmong = (entries: Reply[], now: number, seconds: number): Entry[] =>
  parseLog(entries).filter(({ at }) => at >= Math.floor(now - seconds) && at <= now + LOOK_AGE_SECONDS);

const readSlowLog = (gate: Gate): ReturnType<typeof askFirst> =>
  askFirst(gate, 'slowlog', ENTRIES, (count) => ['SLOWLOG', 'GET', count]);
const timeOf = async (gate: Gate): Promise<number> => (await gate.look()).serverTime ?? Date.now() / 1000;

/** Who sent the commands that were slow within the last `seconds`. Each entry counts once. */
export async function loggedCallers(gate: Gate, seconds: number): Promise<Caller[]> {
  const { entries = [] } = (await readSlowLog(gate)) ?? {};
  return recentAmong(entries, await timeOf(gate), seconds).map((entry) => ({ ...entry, amount: 1 }));
}

/** The keys of commands that were slow, or on Valkey had large replies, within the last `seconds`. */
export async function loggedKeys(gate: Gate, seconds: number): Promise<RankedKey[]> {
  const logs = [
    ['seconds', 1e-6, await readSlowLog(gate)],
    ['bytes', 1, await askFirst(gate, 'commandlog', ENTRIES, (count) => ['COMMANDLOG', 'GET', count, 'large-reply'])],
  ] as const;
  const now = await timeOf(gate);
  const ranked = new Map<string, RankedKey & { entries: number }>();
  for (const [field, unit, { entries = [], isWhole = true } = {}] of logs) {
    const span = isWhole ? seconds : Math.min(seconds, Math.max(1, now - (asNumber(asList(entries.at(-1))[1]) ?? 0)));
    for (const { command, key, amount } of recentAmong(entries, now, seconds)) {
      if (key === undefined) continue;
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
