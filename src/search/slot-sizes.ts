import { foldTags } from '../analysis/causes/standouts.js';
import { dataOf } from '../analysis/memory.js';
import { comparedMemory } from '../analysis/skew/shards.js';
import { sumOf } from '../model/compare.js';
import { UserError } from '../model/errors.js';
import { Census } from '../model/keys/census.js';
import { slotOf } from '../model/keys/slot.js';
import type { Survey, SurveyedShard } from '../model/plan.js';
import type { WatchedNode } from '../monitor/node.js';
import { findOpenSlots } from '../monitor/open-slots.js';
import type { Roster } from '../monitor/roster.js';
import { nodesToWalk, walk, type WalkOptions } from './full-scan.js';

const HOLDINGS_KEPT = 100;
const MOST_OVERHEAD_BYTES = 150;

type Tallies = Map<number, { keys: number; bytes: number; largestKey: number }>;

/** MEMORY USAGE leaves out the tables that hold the keys, and can be off for collections. The node's total is known. */
function calibrate(node: WatchedNode, tallies: Tallies): SurveyedShard {
  const { member, reading, endpoint } = node;
  const [keys, bytes] = [sumOf(tallies.values(), (slot) => slot.keys), sumOf(tallies.values(), (slot) => slot.bytes)];
  const overhead = Math.max(0, Math.min(MOST_OVERHEAD_BYTES, (dataOf(node) - bytes) / (keys || 1)));
  const scale = Math.min(1, dataOf(node) / (bytes || 1));
  return {
    node: member.address,
    id: member.cluster?.id,
    dial: { host: endpoint.host, port: endpoint.port, fallbackHost: endpoint.fallbackHost },
    shard: member.shard,
    memory: (reading && comparedMemory(reading)) ?? 0,
    replicationMemory: reading?.replicationMemory ?? 0,
    maxMemory: reading?.maxMemory ?? 0,
    slots: [...tallies].map(([slot, tally]) => ({
      slot,
      bytes: tally.bytes * scale + tally.keys * overhead,
      largestKey: tally.largestKey,
    })),
  };
}

/** Sizes every slot of every shard. A primary without slots is listed too, since slots can go to it. */
export async function survey(roster: Roster, options: Pick<WalkOptions, 'interrupt' | 'onProgress'>): Promise<Survey> {
  const owners = nodesToWalk(roster);
  const empty = [...roster.nodes.values()].filter(
    ({ member, state }) => state && member.role === 'primary' && member.shard === undefined,
  );
  const tallies = new Map([...owners, ...empty].map((node) => [node, new Map() as Tallies]));
  const census = new Census(HOLDINGS_KEPT);
  const isWhole = await walk(owners, {
    ...options,
    census,
    exact: true,
    onKey(node, { bytes, wholeName }, name) {
      const [slots, slot] = [tallies.get(node), wholeName ? wholeName.slot : slotOf(name)];
      if (slot === undefined) return;
      const tally = slots?.get(slot) ?? { keys: 0, bytes: 0, largestKey: 0 };
      slots?.set(slot, {
        keys: tally.keys + 1,
        bytes: tally.bytes + bytes,
        largestKey: Math.max(tally.largestKey, bytes),
      });
    },
  });
  if (!isWhole)
    throw new UserError(
      'Interrupted before every slot was sized, so there is no plan. A higher --scan.budget is quicker.',
    );
  const { keys, hashTags } = census.result();
  return {
    shards: [...tallies].map(([node, slots]) => calibrate(node, slots)),
    holdings: foldTags(
      keys.map(({ key, bytes }) => ({ key, amount: bytes })),
      new Map(hashTags.map(({ tag, bytes }) => [tag, bytes])),
    ),
    openSlots: await findOpenSlots(roster),
  };
}
