import type { CauseRule } from './rule.js';

export const replicaReads: CauseRule = {
  name: 'replica_reads',
  load: ({ isReadAllOver }, left) => (isReadAllOver ? [{ amount: left }] : []),
};
