import { sumOf } from '../../model/compare.js';
import type { CauseRule } from './rule.js';

/** A command that is spread over more keys than this allows is named alone. */
const SHARE_TO_NAME_KEY = 0.25;

export const expensiveCommand: CauseRule = {
  name: 'expensive_command',
  advice: {
    title: 'expensive command',
    remedy: 'Make the requests smaller or rarer, such as HSCAN in place of HGETALL.',
    forNow: 'Make the requests smaller or rarer, such as with a lower SCAN count.',
    forGood: 'Find the caller in the slow log, then replace the command (HSCAN for HGETALL) or disable it.',
  },
  load({ loads, resource }) {
    const expensive = loads.filter(({ isExpensive }) => isExpensive);
    return [...new Set(expensive.map(({ command }) => command))].flatMap((command) => {
      const own = expensive.filter((load) => load.command === command);
      const total = sumOf(own, (load) => load[resource]);
      const named = own.filter((load) => load.key !== undefined && load[resource] >= total * SHARE_TO_NAME_KEY);
      const rest = total - sumOf(named, (load) => load[resource]);
      return [...named.map((load) => ({ command, key: load.key, amount: load[resource] })), { command, amount: rest }];
    });
  },
};
