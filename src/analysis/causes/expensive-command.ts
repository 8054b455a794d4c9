import { sumOf } from '../../model/compare.js';
import type { Key } from '../../model/keys/name.js';
import { SHARE_TO_NAME_KEY } from '../tuning.js';
import type { CauseRule, Claim } from './rule.js';

export const expensiveCommand: CauseRule = {
  name: 'expensive_command',
  load({ loads, resource }) {
    const expensive = loads.filter(({ isExpensive }) => isExpensive);
    return [...new Set(expensive.flatMap(({ command }) => command ?? []))].flatMap((command) => {
      const own = expensive.filter((load) => load.command === command);
      const total = sumOf(own, resource);
      const named = own.filter((load) => load.key !== undefined && load[resource] >= total * SHARE_TO_NAME_KEY);
      const rest = total - sumOf(named, resource);
      const claim = (amount: number, key?: Key): Claim => ({ subject: { kind: 'command', command, key }, amount });
      return [...named.map((load) => claim(load[resource], load.key)), claim(rest)];
    });
  },
};
