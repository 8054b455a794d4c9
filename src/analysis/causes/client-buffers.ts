import { buffersOfExtraClients } from './connections.js';
import { type CauseRule, within } from './rule.js';

export const clientBuffers: CauseRule = {
  name: 'client_buffers',
  memory(evidence, left) {
    const { own, peers } = evidence.clientBuffers;
    return within(left, { amount: own - peers - buffersOfExtraClients(evidence) });
  },
};
