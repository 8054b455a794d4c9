import type { CauseRule, Versus } from './rule.js';

/** How much more than its peers the node has in slots, as far as its keys or its commands bear that out. */
function surplus(...figures: Versus[]): number {
  return Math.min(...figures.map(({ own, peers }) => (peers > 0 ? own / peers - 1 : 0)));
}

export const unevenSlots: CauseRule = {
  name: 'uneven_slots',
  advice: {
    title: 'uneven slots',
    remedy: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forNow: 'Rebalance off-peak: `redis-skew-exporter plan` lists the moves.',
    forGood: 'Rebalance whenever shards are added or resized.',
  },
  memory: ({ data, keys, slots }, left) => [{ amount: Math.min(left, data.peers * surplus(slots, keys)) }],
  load: ({ usage, commands, slots }, left) => [{ amount: Math.min(left, usage.peers * surplus(slots, commands)) }],
};
