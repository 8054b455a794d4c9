import { toInvocation } from '../redis/commands.js';
import { asList, asNumber, asText, asTexts, type Reply } from '../redis/reply.js';
import { CLIENT_NAME } from '../redis/session.js';
import type { Prober } from './prober.js';
import type { RankedKey } from './traffic.js';

const ENTRIES = 128;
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
function parseLog(reply: Reply | undefined): Entry[] {
  return asList(reply).flatMap((entry) => {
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
export async function loggedKeys(prober: Prober, seconds: number): Promise<RankedKey[]> {
  const now = prober.reading?.serverTime ?? Date.now() / 1000;
  const logs = [
    ['seconds', 1e-6, await prober.one('slowlog', ['SLOWLOG', 'GET', ENTRIES])],
    ['bytes', 1, await prober.one('commandlog', ['COMMANDLOG', 'GET', ENTRIES, 'large-reply'])],
  ] as const;
  const ranked = new Map<string, RankedKey & { entries: number }>();
  for (const [field, unit, reply] of logs) {
    // Entries are stamped with whole seconds.
    const recent = parseLog(reply).filter(({ at }) => at >= Math.floor(now - seconds));
    const isFull = asList(reply).length === ENTRIES;
    const span = isFull
      ? Math.min(seconds, Math.max(1, now - (asNumber(asList(asList(reply).at(-1))[1]) ?? 0)))
      : seconds;
    for (const { command, key, amount } of recent) {
      const entry = ranked.get(`${command} ${key}`) ?? { command, key, seconds: 0, bytes: 0, entries: 0 };
      entry[field] += (amount * unit) / span;
      entry.entries++;
      ranked.set(`${command} ${key}`, entry);
    }
  }
  return [...ranked.values()].filter(({ entries }) => entries >= FEWEST_ENTRIES);
}
