import type { Channel } from '../model/clients.js';
import { asList, asNumber, asTexts } from '../redis/reply.js';
import { asArgument, askEach } from './ask.js';
import type { Gate } from './gate.js';

/** PUBSUB has no cursor, so more channels are not listed. Each name is taken to be as long as the second. */
const [MOST_CHANNELS, NAME_BYTES] = [2000, 128];

const MOST_NEW_CLIENTS = 10_000;

/** Every channel that has a subscriber on the node, or nothing. No command lists patterns. */
export async function listChannels(gate: Gate): Promise<Channel[] | undefined> {
  const { pubsub, clients = 0 } = await gate.look();
  const { channels, shardChannels } = pubsub;
  if (channels + shardChannels > Math.min(MOST_CHANNELS, gate.headroom.callBytes / NAME_BYTES)) return undefined;
  const listed: Channel[] = [];
  for (const kind of [...(channels > 0 ? [''] : []), ...(shardChannels > 0 ? ['SHARD'] : [])]) {
    const reply = await gate.one('channels', ['PUBSUB', `${kind}CHANNELS`]);
    const names = asTexts(reply);
    const counts =
      reply && (await askEach(gate, 'channels', names, (it) => ['PUBSUB', `${kind}NUMSUB`, asArgument(it)]));
    if (!counts) return undefined;
    for (const [index, channel] of names.entries()) {
      const count = asNumber(asList(counts[index])[1]) ?? 0;
      // At some sizes, Valkey 9.1 adds a memory address to the count.
      const subscribers = count <= clients + MOST_NEW_CLIENTS ? count : undefined;
      listed.push({ channel, subscribers, isSharded: kind !== '' });
    }
  }
  return listed;
}
