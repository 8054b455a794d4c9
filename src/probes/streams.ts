import { sumOf } from '../model/compare.js';
import type { Place } from '../model/subject.js';
import type { StreamGroups } from '../model/usage.js';
import { asMap, asNumber, asText, type Reply } from '../redis/reply.js';
import { asArgument } from './ask.js';
import type { Gate } from './gate.js';

/** A group that was given an entry of the last minute keeps up. */
const RECENT_SECONDS = 60;

/** Redis 6.2 gives no lag, and later versions none after entries were deleted. An id begins with its time. */
function unreadOf(group: Map<string, Reply>, now: number): number {
  const deliveredAt = Number.parseInt(asText(group.get('last-delivered-id')) ?? '') / 1000;
  return asNumber(group.get('lag')) ?? (Math.abs(now - deliveredAt) < RECENT_SECONDS ? 0 : NaN);
}

/** XINFO GROUPS shows no entry, unlike XINFO STREAM, and its time does not grow with entries or consumers. */
export async function streamGroups(gate: Gate, { key, db }: Place): Promise<StreamGroups | undefined> {
  const reply = await gate.one('stream_groups', ['XINFO', 'GROUPS', asArgument(key)], db);
  if (!Array.isArray(reply)) return undefined;
  const groups = reply.map(asMap);
  const total = (field: string): number => sumOf(groups, (group) => asNumber(group.get(field)) ?? 0);
  const now = gate.reading.serverTime ?? Date.now() / 1000;
  const unread = groups.reduce((most, group) => Math.max(most, unreadOf(group, now)), 0);
  return {
    consumers: total('consumers'),
    pending: total('pending'),
    unread: Number.isNaN(unread) ? undefined : unread,
  };
}
