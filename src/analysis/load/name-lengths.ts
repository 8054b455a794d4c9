// Where the extra calls carry nothing but a key, their size gives the length of its name.
import { takesOnlyKey } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import type { Evidence } from '../../model/evidence.js';
import type { NameLengths } from '../../model/traffic.js';
import { LOOSEST_NAME_LENGTH, PEERS_DIFFER, RATES_DIFFER } from '../tuning.js';
import { modelOf, wholeModelOf } from './totals.js';

/** `*2`, and a line with its length and a line end for each of the two words. */
const framingOf = (nameLength: number): number => 4 + 6 + 5 + `${Math.round(nameLength)}`.length;

/** Only a guess: several keys give their mean, and a key may not exist. */
export function likelyNameLengths(evidence: Evidence): NameLengths | undefined {
  const model = modelOf(wholeModelOf(evidence));
  const [command = '', ...others] = largest(model.own.commands.keys(), (name) => model.extra(name).calls);
  const { calls } = model.extra(command);
  if (!takesOnlyKey(command) || calls === 0) return undefined;
  const requestBytes = model.surplus('bytesIn') / calls;
  const otherCalls = sumOf(others, (name) => model.extra(name).calls);
  const error = requestBytes * (RATES_DIFFER + otherCalls / calls) + (model.peers.bytesIn * PEERS_DIFFER) / calls;
  const rest = requestBytes - command.length;
  const length = rest - framingOf(rest - framingOf(10));
  if (length < 1 || error > Math.max(LOOSEST_NAME_LENGTH, length / 10)) return undefined;
  return [Math.round(length - error), Math.round(length + error)];
}
