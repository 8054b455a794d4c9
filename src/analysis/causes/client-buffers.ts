import type { CauseRule } from './rule.js';

export const clientBuffers: CauseRule = {
  name: 'client_buffers',
  memory: ({ clientBuffers: { own, peers } }, left) => [{ amount: Math.min(left, own - peers) }],
};
