import type { CauseRule } from './rule.js';

export const clientBuffers: CauseRule = {
  name: 'client_buffers',
  advice: {
    title: 'client buffers',
    remedy: 'Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.',
    forNow: 'Find the slow reader by its omem in CLIENT LIST, and disconnect it.',
    forGood: 'Set client-output-buffer-limit or maxmemory-clients.',
  },
  memory: ({ clientBuffers: { own, peers } }, left) => [{ amount: Math.min(left, own - peers) }],
};
