import type { CommandCounts } from '../model/reading.js';
import { parseCommandStats } from '../redis/info.js';
import { asText } from '../redis/reply.js';
import { Gate } from './gate.js';

export async function readCommandStats(gate: Gate): Promise<Map<string, CommandCounts> | undefined> {
  const text = asText(await gate.one('commandstats', ['INFO', 'commandstats']));
  if (text?.includes('cmdstat_')) return parseCommandStats(text);
  if (text !== undefined) gate.permissions.record('commandstats', 'ERR');
  return undefined;
}
