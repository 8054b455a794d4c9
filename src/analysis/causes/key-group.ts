import type { CauseRule, Claim } from './rule.js';

/** A family's total may hold what a key or a tag has claimed already, so it keeps within what is left. */
const groupsAmong = ({ standouts }: { standouts: Claim[] }, left: number): Claim[] =>
  standouts
    .filter(({ subject }) => subject?.kind === 'group')
    .map((claim) => ({ ...claim, amount: Math.min(claim.amount, left) }));

export const keyGroup: CauseRule = { name: 'key_group', memory: groupsAmong, load: groupsAmong };
