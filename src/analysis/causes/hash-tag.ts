import type { CauseRule, Claim } from './rule.js';

const tagsAmong = ({ standouts }: { standouts: Claim[] }): Claim[] =>
  standouts.filter(({ subject }) => subject?.kind === 'tag');

export const hashTag: CauseRule = { name: 'hash_tag', memory: tagsAmong, load: tagsAmong };
