import { type Endpoint, formatAddress } from '../model/address.js';
import { messageOf, UserError } from '../model/errors.js';
import type { SlotRange } from '../model/keys/slot.js';
import type { Reading } from '../model/reading.js';
import type { Role } from '../model/report.js';
import { Connection } from './connection.js';
import { NOT_REDIS, refusalProblem } from './problems.js';
import { asText, Refusal, type Reply } from './reply.js';

export interface Member {
  /** The `redis_node` label. */
  address: string;
  role: Role;
  /** Absent while its shard owns no slots. */
  shard?: string;
  /** Absent for a node that the cluster has given up on. */
  endpoint?: Endpoint;
  /** Its id and its shard's slots, in a Redis Cluster. */
  cluster?: { id: string; slots: readonly SlotRange[] };
  /** Its index behind a Tair proxy. */
  proxyIndex?: number;
  /** Why it cannot stand for its shard, even if it answers. */
  problem?: string;
}

export interface Topology {
  /** The nodes as of now. `answering` are open connections to members that answered last time. */
  members(answering: Connection[]): Promise<Member[]>;
  /** The members anew, if the nodes' own readings show that they have changed. */
  revise?(readingOf: (address: string) => Reading | undefined): Member[] | undefined;
}

export function textReply(command: string, reply: Reply | undefined): string {
  if (reply instanceof Refusal) throw refusalProblem(command, reply);
  const text = asText(reply);
  if (text === undefined) throw new UserError(NOT_REDIS);
  return text;
}

/** Asks all the servers at once over connections of their own, and takes the first good answer. */
export async function askAny<T>(
  endpoints: Endpoint[],
  timeoutMs: number,
  ask: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connections = endpoints.map((endpoint) => new Connection(endpoint, timeoutMs));
  try {
    return await Promise.any(connections.map(ask));
  } catch (error) {
    const errors: unknown[] = (error as AggregateError).errors;
    const others = errors.length > 1 ? ` The ${errors.length - 1} other known addresses failed too.` : '';
    throw new UserError(`Cannot use ${formatAddress(endpoints[0] as Endpoint)}: ${messageOf(errors[0])}.${others}`);
  } finally {
    for (const connection of connections) connection.close();
  }
}
