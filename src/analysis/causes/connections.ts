import { IDLE_CLIENT_BYTES, UNCOUNTED_CLIENT_PART } from '../tuning.js';
import { type CauseRule, type MemoryCase, within } from './rule.js';

/** The buffers that the extra connections would have even if all were idle. */
export function buffersOfExtraClients({ clients, clientBuffers }: MemoryCase): number {
  const each = Math.min(IDLE_CLIENT_BYTES, clientBuffers.own / (clients.own || Infinity));
  return Math.max(0, clients.own - clients.peers) * each;
}

export const connections: CauseRule = {
  name: 'connections',
  memory: (evidence, left) =>
    within(left, {
      amount: buffersOfExtraClients(evidence) * (1 + UNCOUNTED_CLIENT_PART),
      figure: { of: 'connections', count: evidence.clients.own },
    }),
  load: ({ connecting }, left) => within(left, connecting),
};
