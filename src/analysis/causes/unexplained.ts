import type { CauseRule } from './rule.js';

export const unexplained: CauseRule = {
  name: 'unexplained',
  advice: {
    title: 'unexplained',
    remedy: 'No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.',
    forNow: 'No single key, tag or command stands out. Run `redis-skew-exporter keys` to see what the shard holds.',
    forGood: 'If the excess is spread over many slots, move some of them: `redis-skew-exporter plan` lists which.',
  },
};
