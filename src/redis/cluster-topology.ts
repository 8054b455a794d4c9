import type { ClusterConfig } from '../config/cluster.js';
import { type Endpoint, formatAddress, MAX_NODES } from '../model/address.js';
import { UserError } from '../model/errors.js';
import { type ClusterNode, parseClusterNodes } from './cluster-nodes.js';
import type { Connection } from './connection.js';
import { askAny, type Member, textReply, type Topology } from './topology.js';

const KNOWN_NODES_TRIED = 5;

/** A Redis Cluster, as one of its nodes describes it. */
export class ClusterTopology implements Topology {
  private known: Member[] = [];
  /** Which answering node is asked. It moves on whenever that node's view is in doubt. */
  private turn = 0;

  constructor(
    private readonly config: ClusterConfig,
    private readonly timeoutMs: number,
  ) {}

  async members(answering: Connection[]): Promise<Member[]> {
    const source = answering[this.turn % answering.length];
    const viewed = await (source && this.viewOf(source, true).catch(() => undefined));
    if (viewed) return (this.known = viewed);
    this.turn++;
    const known = this.known.flatMap(({ endpoint, shard }) => (endpoint && shard !== undefined ? [endpoint] : []));
    const first = (this.turn * KNOWN_NODES_TRIED) % known.length;
    const some = [...known.slice(first), ...known.slice(0, first)].slice(0, KNOWN_NODES_TRIED);
    const { servers } = this.config;
    this.known = await askAny([...servers, ...some], this.timeoutMs, (connection) =>
      this.viewOf(connection, !servers.includes(connection.endpoint)),
    );
    return this.known;
  }

  private async viewOf(connection: Connection, mustOverlap: boolean): Promise<Member[]> {
    const [reply] = await connection.send([['CLUSTER', 'NODES']]);
    const nodes = parseClusterNodes(textReply('CLUSTER NODES', reply));
    if (nodes.length > MAX_NODES) throw new UserError(`it lists more than the limit of ${MAX_NODES} nodes`);
    if (!nodes.some(({ slots }) => slots.length > 0)) {
      throw new UserError(
        'it knows no node that owns slots. Create the cluster, or give the address of one of its nodes',
      );
    }
    // A former member may have been reset, or its address given to a node of another cluster.
    const knownIds = new Set(this.known.map(({ cluster }) => cluster?.id));
    const inCommon = nodes.filter(({ id }) => knownIds.has(id)).length;
    if (mustOverlap && inCommon < Math.min(2, knownIds.size)) throw new UserError('it has left the cluster');
    // A node that is cut off suspects the others, and does not learn of their failovers.
    if (nodes.some(({ flags }) => flags.includes('fail?'))) this.turn++;
    const slotsById = new Map(nodes.map(({ id, slots }) => [id, slots]));
    return nodes.flatMap((node) =>
      this.toMember(node, slotsById.get(node.primaryId ?? node.id) ?? [], connection.endpoint),
    );
  }

  private toMember(node: ClusterNode, slots: ClusterNode['slots'], asked: Endpoint): Member[] {
    const role = node.flags.includes('slave') ? 'replica' : 'primary';
    const shard = slots.length > 0 ? `${slots.reduce((highest, [, last]) => Math.max(highest, last), 0)}` : undefined;
    const cluster = { id: node.id, slots };
    if (node.flags.includes('noaddr') || node.port === 0) {
      return node.slots.length > 0 ? [{ address: `${node.id.slice(0, 8)}:0`, role, shard, cluster }] : [];
    }
    const { port } = node;
    const ip = node.ip || asked.host;
    const hosts = node.hostname ? [node.hostname, ip] : [ip];
    const announced = hosts.map((host) => formatAddress({ host, port }));
    // Its address may belong to something else by now, which must not get the password.
    if (node.flags.includes('fail') && node.slots.length === 0)
      return [{ address: announced[0] as string, role, shard, cluster }];
    const mapped = announced.map((address) => this.config.addressMap[address]).find(Boolean);
    const direct = { host: node.hostname ?? ip, port, fallbackHost: node.hostname && ip };
    const endpoint = { ...(mapped ?? direct), aliases: hosts.slice(0, 1), access: asked.access };
    return [{ address: announced[0] as string, role, shard, endpoint, cluster }];
  }
}
