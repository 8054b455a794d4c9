// A replica refuses the WAIT that ends a feed on a primary. There a second connection waits on a stream that does not
// exist, and then has the server close the first.
import { slotOf } from '../model/keys/slot.js';
import type { Connection } from '../redis/connection.js';
import { asNumber, Refusal, type Request } from '../redis/reply.js';
import { CLIENT_NAME } from '../redis/session.js';
import type { Gate } from './gate.js';

function absentKeyOn({ slots }: Gate): string {
  for (let n = 0; ; n++) {
    const [key, slot] = [`${CLIENT_NAME}:absent:${n}`, slotOf(`${CLIENT_NAME}:absent:${n}`)];
    if (!slots?.length || slots.some(([first, last]) => slot >= first && slot <= last)) return key;
  }
}

/** Gives the server's error code if it would not end the feed, which must then not begin. */
export async function endFeedAfter(
  gate: Gate,
  milliseconds: number,
  feed: Connection,
  timer: Connection,
): Promise<string | undefined> {
  const stream = ['STREAMS', absentKeyOn(gate), '$'];
  const setup: Request[] = gate.slots ? [['READONLY']] : [];
  const [id] = await feed.send([['CLIENT', 'ID']]);
  const trial = await timer.send([...setup, ['XREAD', ...stream], ['CLIENT', 'KILL', 'ID', Number.MAX_SAFE_INTEGER]]);
  const [refusal, feedId] = [[id, ...trial].find((reply) => reply instanceof Refusal), asNumber(id)];
  if (refusal || feedId === undefined) return refusal?.code ?? 'ERR';
  timer
    .send([
      ['XREAD', 'BLOCK', milliseconds, ...stream],
      ['CLIENT', 'KILL', 'ID', feedId],
    ])
    .catch(() => feed.close());
  return undefined;
}
