import type { CauseRule } from './rule.js';

export const hotKey: CauseRule = {
  name: 'hot_key',
  advice: {
    title: 'hot key',
    remedy: 'Cache it in the client, read it from replicas, or copy it under several names.',
    forNow:
      'Give the node more bandwidth. More shards, added off-peak, help only if the hot keys lie in different slots.',
    forGood: 'Cache it in the client or proxy, read it from replicas, or copy it under several names.',
  },
  load: ({ standouts }) =>
    standouts
      .filter(({ key, isHugeValue }) => key !== undefined && !isHugeValue)
      .map(({ key, amount }) => ({ key, amount })),
};
