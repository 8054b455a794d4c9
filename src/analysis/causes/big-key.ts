import { keyOf } from '../../model/subject.js';
import type { CauseRule } from './rule.js';

export const bigKey: CauseRule = {
  name: 'big_key',
  memory: ({ standouts }) => standouts.filter(({ subject }) => subject?.kind === 'key'),
  load: ({ standouts, hugeValues }) => standouts.filter((claim) => hugeValues.has(keyOf(claim))),
};
