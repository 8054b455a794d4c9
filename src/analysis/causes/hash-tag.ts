import type { CauseRule } from './rule.js';

export const hashTag: CauseRule = {
  name: 'hash_tag',
  advice: {
    title: 'hash tag',
    remedy: 'Drop the braces or vary what is inside them, since one tag always lives on one shard.',
    forNow: 'Use larger nodes. More shards do not split a tag.',
    forGood:
      'Drop the braces or vary what is inside them. First check which scripts and multi-key commands need the tag.',
  },
  memory: ({ standouts }) => standouts.filter(({ tag }) => tag !== undefined),
  load: ({ standouts }) => standouts.filter(({ tag }) => tag !== undefined),
};
