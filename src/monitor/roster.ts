import type { ClusterConfig } from '../config/cluster.js';
import type { Endpoint } from '../model/address.js';
import { within } from '../model/clock.js';
import { messageOf, UserError } from '../model/errors.js';
import { Relatives } from '../model/keys/masking/relatives.js';
import type { Reading } from '../model/reading.js';
import { isShardPrimary } from '../model/report.js';
import type { Context } from '../model/settings.js';
import { openTopology } from '../redis/open-topology.js';
import type { Member, Topology } from '../redis/topology.js';
import { WatchedNode } from './node.js';

const RESHARDING_MS = 5 * 60_000;

const dialKey = ({ host, port, fallbackHost }: Endpoint): string => `${host} ${port} ${fallbackHost}`;

/** Which slots lie together. A failover leaves it as it is. */
const slotLayout = (members: Member[]): string =>
  members
    .filter(isShardPrimary)
    .map(({ shard, cluster }) => `${cluster?.slots.join() ?? shard}`)
    .sort()
    .join(' ');

/** A cluster's nodes, kept up to date and read all at once. */
export class Roster {
  members: Member[] = [];
  /** By address. A member that the cluster has given up on has no node. */
  readonly nodes = new Map<string, WatchedNode>();
  /** Why the nodes could not be listed last time. */
  problem?: string;
  private topology?: Topology;
  private refreshing?: Promise<void>;
  private layout?: string;
  private reshardedAt = -Infinity;
  private closed = false;
  private readonly relatives = new Relatives();
  private readonly refusalsLogged = new Set<string>();

  constructor(
    private readonly config: ClusterConfig,
    readonly context: Context,
  ) {}

  /** Those that give data. */
  get answering(): WatchedNode[] {
    return [...this.nodes.values()].filter(({ state }) => state);
  }

  get isResharding(): boolean {
    return this.context.clock.now() - this.reshardedAt < RESHARDING_MS;
  }

  /** Reads the list of nodes and every node afresh. A node that has not answered by the deadline counts as down. */
  async read(deadlineMs: number): Promise<void> {
    const endsAt = this.context.clock.now() + deadlineMs;
    const [asked, waiting] = [new Set<WatchedNode>(), new Set<WatchedNode>()];
    const readOnce = async (node: WatchedNode): Promise<void> => {
      if (asked.has(node)) return;
      for (const set of [asked, waiting]) set.add(node);
      await node.read().then(() => waiting.delete(node));
    };
    const readNewcomers = (): Promise<unknown> => Promise.all([...this.nodes.values()].map(readOnce));
    const inTime = (work: Promise<unknown>): Promise<unknown> =>
      within(Math.max(0, endsAt - this.context.clock.now()), work, () => waiting.forEach((node) => node.markLate()));
    const reads = readNewcomers();
    this.refreshing ??= this.refresh().finally(() => (this.refreshing = undefined));
    await inTime(Promise.all([reads, this.refreshing.then(readNewcomers)]));
    while (this.followPrimaries() && this.context.clock.now() < endsAt) await inTime(readNewcomers());
    for (const node of this.nodes.values()) {
      const { cluster, problem } = node.member;
      if (!node.answers) continue;
      if (cluster && node.reading.isMigrating) this.reshardedAt = this.context.clock.now();
      if (problem !== undefined) node.problem = new UserError(problem);
    }
    this.refuseDoubles();
  }

  /** Resolves once nothing of ours is left on the servers. */
  async close(): Promise<void> {
    const closing = [...this.nodes.values()].map((node) => node.gate.close());
    this.closed = true;
    this.adopt([]);
    await Promise.all(closing);
  }

  private async refresh(): Promise<void> {
    try {
      this.topology ??= await openTopology(this.config, this.context.settings.timeoutMs, this.context.clock);
      const answering = this.answering.filter(({ member }) => member.shard !== undefined);
      const members = await this.topology.members(answering.map(({ link }) => link.scrapes));
      if (!this.closed) this.adopt(members);
      this.problem = undefined;
    } catch (error) {
      if (!(error instanceof UserError)) this.context.faults.note('Listing the nodes', error);
      this.problem = messageOf(error);
    }
  }

  /** Says whether the readings changed the members, as when a listed server was demoted. */
  private followPrimaries(): boolean {
    const readingOf = (address: string): Reading | undefined => {
      const node = this.nodes.get(address);
      return node?.answers ? node.reading : undefined;
    };
    const members = this.closed ? undefined : this.topology?.revise?.(readingOf);
    if (!members) return false;
    const former = new Map(this.members.flatMap((it) => (it.role === 'primary' ? [[it.shard, it.address]] : [])));
    this.adopt(members);
    for (const { role, shard, address, problem } of this.members) {
      const was = former.get(shard);
      if (role === 'primary' && problem === undefined && was !== undefined && was !== address)
        this.context.log.warn(`The primary of shard ${shard} is ${address}, not ${was}. Following it.`);
    }
    return true;
  }

  private adopt(members: Member[]): void {
    const layout = slotLayout(members);
    if (this.layout !== undefined && layout !== this.layout) this.reshardedAt = this.context.clock.now();
    this.layout = layout;
    // A node that was replaced keeps its old line for a while, under the same address.
    const byAddress = new Map<string, Member>();
    for (const member of members) {
      if (byAddress.get(member.address)?.shard === undefined) byAddress.set(member.address, member);
    }
    const order = ({ shard, role }: Member): number => Number(shard ?? 1e6) * 2 + Number(role === 'replica');
    this.members = [...byAddress.values()].sort((a, b) => order(a) - order(b) || (a.address < b.address ? -1 : 1));
    for (const [address, node] of this.nodes) {
      const endpoint = byAddress.get(address)?.endpoint;
      if (endpoint && dialKey(endpoint) === dialKey(node.endpoint)) continue;
      void node.gate.close();
      this.nodes.delete(address);
    }
    for (const member of this.members) {
      const node = this.nodes.get(member.address);
      if (node) node.member = member;
      else if (member.endpoint) this.nodes.set(member.address, this.watch(member, member.endpoint));
    }
  }

  private watch(member: Member, endpoint: Endpoint): WatchedNode {
    return new WatchedNode(member, endpoint, this.context, this.relatives, (probe, level, message) => {
      // The nodes of a cluster share their version and ACL, so one line speaks for all.
      this.context.log[this.refusalsLogged.has(probe) ? 'debug' : level](`${member.address}: ${message}`);
      this.refusalsLogged.add(probe);
    });
  }

  /** Two addresses that lead to one server would look like two shards in perfect balance. */
  private refuseDoubles(): void {
    const byRun = new Map<string, WatchedNode>();
    for (const node of this.nodes.values()) {
      const runId = node.link.isProxied || !node.answers ? undefined : node.reading.runId;
      if (runId === undefined) continue;
      const other = byRun.get(runId);
      byRun.set(runId, node);
      if (!other) continue;
      const fix = this.config.kind === 'shards' ? 'List each server once' : 'Give each its own entry in address_map';
      const problem = new UserError(`${other.address} and ${node.address} lead to the same server. ${fix}`);
      for (const double of [node, other]) double.problem = problem;
    }
  }
}
