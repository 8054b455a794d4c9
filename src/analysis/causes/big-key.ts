import type { CauseRule } from './rule.js';

export const bigKey: CauseRule = {
  name: 'big_key',
  advice: {
    title: 'big key',
    remedy: 'Split it, since more shards will not help.',
    forNow:
      'Use larger nodes, sized for the fullest shard, and send the key fewer requests. More shards do not split a key.',
    forGood: 'Split it into many keys, and delete the old one with UNLINK.',
  },
  memory: ({ standouts }) => standouts.filter(({ key }) => key !== undefined),
  load: ({ standouts }) =>
    standouts.filter(({ isHugeValue }) => isHugeValue).map(({ key, amount }) => ({ key, amount })),
};
