import type { Versus } from '../../model/evidence.js';
import type { CauseRule, LoadCase } from './rule.js';

/** How much more than its peers the node has in slots, as far as its keys or its commands bear that out. */
function surplus(...figures: Versus[]): number {
  return Math.min(...figures.map(({ own, peers }) => (peers > 0 ? own / peers - 1 : 0)));
}

export const loadOfExtraSlots = ({ usage, commands, slots }: Pick<LoadCase, 'usage' | 'commands' | 'slots'>): number =>
  usage.peers * surplus(slots, commands);

export const unevenSlots: CauseRule = {
  name: 'uneven_slots',
  memory: ({ data, keys, slots }, left) => [{ amount: Math.min(left, data.peers * surplus(slots, keys)) }],
  load: (evidence, left) => [{ amount: Math.min(left, loadOfExtraSlots(evidence)) }],
};
