import { sumOf } from '../../model/compare.js';
import { dbOf, keyOf } from '../../model/subject.js';
import { SHARE_TO_NAME_KEY } from '../tuning.js';
import type { CauseRule, Claim } from './rule.js';

export const expensiveCommand: CauseRule = {
  name: 'expensive_command',
  load: ({ costlyCommands }) =>
    costlyCommands.flatMap(({ command, amount: total, keys }) => {
      const named = keys.filter(({ amount }) => amount >= total * SHARE_TO_NAME_KEY);
      const claim = (amount: number, on: Partial<Claim> = {}): Claim => ({
        subject: { kind: 'command', command, key: keyOf(on), db: dbOf(on) },
        amount,
      });
      const onKeys = named.map((one) => claim(Math.min(total, one.amount), one));
      return [...onKeys, claim(total - sumOf(onKeys, 'amount'))];
    }),
};

/** EXISTS leaves a key's idle time alone, and a small counter's is a shared integer's. Such keys show only in the commands. */
export const repeatedCommand: CauseRule = {
  name: 'expensive_command',
  load: ({ repeated: command }, left) => (command ? [{ subject: { kind: 'command', command }, amount: left }] : []),
};
