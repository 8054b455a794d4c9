import type { ClusterReport, ShardReport } from '../model/report.js';
import type { Roster } from '../monitor/roster.js';
import { describeFilling } from '../output/filling.js';
import type { Log } from './log.js';

const EXAMPLES_SHOWN = 3;

/** Why nodes that the seed lists have never been reached, with the map that would fix it. */
export function unreachableAdvice(roster: Roster): string | undefined {
  const announced = [...roster.nodes.values()].filter(({ member }) => member.cluster && member.shard !== undefined);
  const lost = announced.filter(({ isUnreachable }) => isUnreachable).map(({ member }) => member.address);
  // One node that is down is just that. Behind NAT, no announced address works but perhaps the seed's.
  if (lost.length === 0 || lost.length < Math.max(announced.length - 1, Math.min(2, announced.length)))
    return undefined;
  const entries = lost.slice(0, EXAMPLES_SHOWN).map((address) => `"${address}": "HOST:PORT"`);
  const more = lost.length > EXAMPLES_SHOWN ? ', ...' : '';
  return (
    `The cluster announces ${lost.length} addresses that cannot be reached from here. If they lie behind NAT or a port ` +
    `forward, give the address to dial for each in a config file: address_map: { ${entries.join(', ')}${more} }`
  );
}

/** Why no primary gives data. */
export function clusterProblem(roster: Roster): string {
  const failing = [...roster.nodes.values()].find(({ problem }) => problem);
  const ofNode = failing && `Cannot use ${failing.member.address}: ${failing.problem?.message}.`;
  const otherwise =
    roster.members.length > 0
      ? 'Every primary is still loading its data.'
      : 'No seed has answered yet. Check the address.';
  return roster.problem ?? unreachableAdvice(roster) ?? ofNode ?? otherwise;
}

/** Logs a problem when it begins and when it ends, however often the cluster is read meanwhile. */
export class HealthLog {
  private open = new Map<string, string>();
  private wasUp = false;
  /** The primaries of the shards that are filling. */
  private filling = new Set<string>();

  constructor(private readonly log: Log) {}

  update({ up, problem, nodes, shards }: ClusterReport, roster: Roster): void {
    // The first attempt has not ended yet.
    if (!up && roster.members.length === 0 && roster.problem === undefined) return;
    const now = new Map<string, string>();
    const advice = up ? unreachableAdvice(roster) : problem;
    if (advice !== undefined) now.set('cluster', advice);
    for (const { address, state, problem: reason } of advice === undefined ? nodes : []) {
      if (state !== 'up') now.set(address, `Cannot use ${address}: ${reason}.`);
    }
    for (const [subject, message] of now) {
      if (this.open.get(subject) !== message) this.log[up ? 'warn' : 'error'](message);
    }
    for (const { address, state } of nodes) {
      if (state === 'up' && this.open.has(address)) this.log.info(`${address} answers again.`);
    }
    if (up && !this.wasUp)
      this.log.info(`Watching the cluster. Shards that answer: ${shards.length}. Nodes: ${nodes.length}.`);
    [this.open, this.wasUp] = [now, up];
    this.logFilling(shards);
  }

  private logFilling(shards: ShardReport[]): void {
    for (const report of shards) {
      const wasFilling = this.filling.has(report.primary);
      if (report.filling && !wasFilling) this.log.info(describeFilling(report));
      if (!report.filling && wasFilling) this.log.info(`Shard ${report.shard} on ${report.primary} is compared again.`);
    }
    this.filling = new Set(shards.filter(({ filling }) => filling).map(({ primary }) => primary));
  }
}
