import type { CauseRule } from './rule.js';

export const connections: CauseRule = {
  name: 'connections',
  load: ({ connecting }, left) => [{ amount: Math.min(left, connecting) }],
};
