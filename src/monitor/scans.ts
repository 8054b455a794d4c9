// Which nodes `keys` and `plan` scan.
import { withOverhead } from '../analysis/plan/overhead.js';
import { UserError } from '../model/errors.js';
import type { KeysReport } from '../model/keys-report.js';
import type { SizedCluster } from '../model/plan.js';
import { comparedMemory } from '../model/reading.js';
import { isShardPrimary } from '../model/report.js';
import type { Attendance } from '../model/settings.js';
import { reportKeys } from '../search/full-scan.js';
import { sizeSlots } from '../search/slot-sizes.js';
import { WatchedNode } from './node.js';
import { findOpenSlots } from './open-slots.js';
import { Roster } from './roster.js';

/** The primaries with slots, or the one node asked for. All must answer, or the result would look whole and not be. */
function nodesToScan({ members, nodes }: Roster, only?: string): WatchedNode[] {
  const chosen = members.filter((it) => (only === undefined ? isShardPrimary(it) : it.address === only.toLowerCase()));
  if (chosen.length === 0)
    throw new UserError(`--node is none of this cluster's. Use one of: ${[...nodes.keys()].join(', ')}.`);
  return chosen.map(({ address }) => {
    const node = nodes.get(address);
    if (node?.state) return node;
    throw new UserError(
      `Cannot use ${address}: ${node?.problem?.message ?? 'it is loading its data, or the cluster has given up on it'}.`,
    );
  });
}

export const listKeys = (
  roster: Roster,
  { node, top }: { node?: string; top: number },
  attendance: Attendance,
): Promise<KeysReport> => reportKeys(nodesToScan(roster, node), top, attendance);

/** Sizes every slot of every shard. A primary without slots is listed too, since slots can go to it. */
export async function sizeCluster(roster: Roster, options: Attendance): Promise<SizedCluster> {
  const owners = nodesToScan(roster);
  const empty = roster.answering.filter(({ member }) => member.role === 'primary' && member.shard === undefined);
  const shards = [...owners, ...empty].map((node) => {
    const { address, member, reading } = node;
    const { host, port, fallbackHost } = node.endpoint;
    const { replicationMemory, maxMemory = 0 } = reading;
    const place = { node: address, id: member.cluster?.id, dial: { host, port, fallbackHost }, shard: member.shard };
    return { node, sized: { ...place, memory: comparedMemory(reading) ?? 0, replicationMemory, maxMemory } };
  });
  const { slots, holdings } = await sizeSlots(owners, options);
  return {
    shards: withOverhead(shards.map(({ node, sized }) => ({ ...sized, slots: slots.get(node) ?? [] }))),
    holdings,
    openSlots: await findOpenSlots(roster),
  };
}
