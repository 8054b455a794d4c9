import { type CauseRule, within } from './rule.js';

export const redirects: CauseRule = { name: 'redirects', load: ({ redirected }, left) => within(left, redirected) };
