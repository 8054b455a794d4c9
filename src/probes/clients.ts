// Lists a node's connections. CLIENT LIST has no cursor, so very many are asked for by their ids.
import type { ClientConnection } from '../model/clients.js';
import { parseClientList } from '../redis/client-list.js';
import { asNumber, asText, type Request } from '../redis/reply.js';
import { Batch } from './batch.js';
import type { Gate } from './gate.js';

/** A line takes the server about 2 µs, and twice its size while the reply is made. */
const [MOST_AT_ONCE, LINE_BYTES] = [1000, 1024];
/** Ids are never used again, so an old server has had far more than this. They are then tried at even steps. */
const MOST_IDS = 100_000;

/** A connection that is made now has the highest. */
async function newestId(gate: Gate): Promise<number | undefined> {
  if (!gate.headroom.fitsNewCommands) return undefined;
  return gate.alone('client_id', async () => {
    const borrowed = gate.link.borrow(1);
    const replies = (await borrowed[0]?.send([['CLIENT', 'ID']]).finally(() => gate.link.release(borrowed))) ?? [];
    return gate.permissions.judge('client_id', replies) ? asNumber(replies[0]) : undefined;
  });
}

export async function listClientsById(gate: Gate, ids: number[]): Promise<ClientConnection[] | undefined> {
  const [batch, listed] = [new Batch(MOST_AT_ONCE / 2), [] as ClientConnection[]];
  for (let next = 0; next < ids.length;) {
    let asked: number[] = [];
    const answer = await gate.call({
      probe: 'client_list',
      batch,
      requests(count, { callBytes }): Request[] {
        asked = ids.slice(next, next + Math.min(count, Math.ceil(callBytes / LINE_BYTES)));
        return [['CLIENT', 'LIST', 'ID', ...asked]];
      },
      onAnswer: () => asked.length,
    });
    if (!answer) return undefined;
    listed.push(...parseClientList(asText(answer.replies[0]) ?? ''));
    next += asked.length;
  }
  return listed;
}

/** Gives nothing where the node does not allow it. A Tair proxy would list its own clients. */
export async function listClients(gate: Gate): Promise<ClientConnection[] | undefined> {
  if (gate.link.isProxied || gate.permissions.isRefused('client_list')) return undefined;
  const { clients } = (await gate.read()).reading;
  if (clients === undefined) return undefined;
  if (clients <= Math.min(MOST_AT_ONCE, gate.headroom.spareBytes / LINE_BYTES)) {
    const text = asText(await gate.one('client_list', ['CLIENT', 'LIST']));
    return text === undefined ? undefined : parseClientList(text);
  }
  const newest = await newestId(gate);
  if (newest === undefined) return undefined;
  const step = Math.ceil(newest / MOST_IDS);
  // Services that connect in turn would otherwise be met always or never.
  const ids = Array.from({ length: newest / step }, (_, index) => 1 + Math.floor((index + Math.random()) * step));
  return (await listClientsById(gate, ids))?.map((connection) => ({ ...connection, weight: step }));
}
