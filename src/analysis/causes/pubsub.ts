import { type CauseRule, within } from './rule.js';

export const pubsub: CauseRule = { name: 'pubsub', load: ({ messages }, left) => within(left, messages) };
