import type { CauseRule } from './rule.js';

export const hotKey: CauseRule = {
  name: 'hot_key',
  load: ({ standouts, hugeValues }) =>
    standouts.filter(({ subject }) => subject?.kind === 'key' && !hugeValues.has(subject.key)),
};
