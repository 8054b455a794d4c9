import { foldTags } from '../analysis/causes/fold-tags.js';
import { calibrate, type SlotTallies } from '../analysis/plan/calibrate.js';
import { UserError } from '../model/errors.js';
import { Census, slotOfListed } from '../model/keys/census.js';
import type { SlotSize } from '../model/plan.js';
import type { Reading } from '../model/reading.js';
import type { Attendance } from '../model/settings.js';
import type { Holding } from '../model/subject.js';
import { scanAll } from './full-scan.js';
import { SearchedNode } from './searched-node.js';

const HOLDINGS_KEPT = 100;

/** Sizes every slot of the nodes, and finds their largest keys and tags. */
export async function sizeSlots(
  nodes: SearchedNode[],
  options: Attendance,
): Promise<{ slots: Map<SearchedNode, SlotSize[]>; holdings: Holding[] }> {
  const tallies = new Map(nodes.map((node): [SearchedNode, SlotTallies] => [node, new Map()]));
  // The nodes are read again during the scan, each at another time.
  const readings = nodes.map(({ reading }) => reading);
  const census = new Census(HOLDINGS_KEPT);
  const isWhole = await scanAll(nodes, {
    ...options,
    census,
    exact: true,
    onKey(node, listed) {
      const [slots, slot] = [tallies.get(node), slotOfListed(listed)];
      if (slot === undefined) return;
      const { keys = 0, bytes = 0, largestKey = 0 } = slots?.get(slot) ?? {};
      slots?.set(slot, { keys: keys + 1, bytes: bytes + listed.bytes, largestKey: Math.max(largestKey, listed.bytes) });
    },
  });
  if (!isWhole)
    throw new UserError(
      'Interrupted before every slot was sized, so there is no plan. A higher --scan.budget is quicker.',
    );
  const { keys, hashTags } = census.result();
  const largestKeys = keys.map(({ key, bytes }) => ({ key, amount: bytes }));
  return {
    slots: new Map([...tallies].map(([node, slots], index) => [node, calibrate(readings[index] as Reading, slots)])),
    holdings: foldTags(largestKeys, new Map(hashTags.map(({ tag, bytes }) => [tag, bytes]))),
  };
}
