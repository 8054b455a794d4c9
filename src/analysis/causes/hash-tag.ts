import type { Holding } from '../../model/subject.js';
import type { CauseRule } from './rule.js';

const tagsAmong = ({ standouts }: { standouts: Holding[] }): Holding[] =>
  standouts.filter(({ subject }) => subject.kind === 'tag');

export const hashTag: CauseRule = { name: 'hash_tag', memory: tagsAmong, load: tagsAmong };
