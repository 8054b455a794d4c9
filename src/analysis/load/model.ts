// Apportions a node's CPU and bandwidth to commands and keys. Commandstats times only the command itself: for a cheap
// one that is a few percent of its cost, and the rest follows the number of calls and bytes.
import { isPlainStringCommand, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { Versus } from '../../model/evidence.js';
import type { CommandCounts, CommandRates } from '../../model/reading.js';
import {
  BYTES_PER_CALL,
  EXPENSIVE_SECONDS,
  MOST_SECONDS_PER_CALL,
  SLOWER_HERE_SECONDS,
  SLOWER_HERE_TIMES,
} from '../tuning.js';

/** All a second. */
export interface LoadFigures {
  cpu: Versus;
  bytesIn: Versus;
  bytesOut: Versus;
  commands: CommandRates;
  peerCommands: CommandRates;
}

export const NONE: CommandCounts = { calls: 0, seconds: 0 };

const surplusOf = ({ own, peers }: Versus): number => Math.max(0, own - peers);

export class Model {
  /** Cores for each call beyond the peers', apart from the command's own time. */
  private readonly overhead: number;

  constructor(readonly figures: LoadFigures) {
    const extras = [...figures.commands.keys()].map((command) => this.extra(command));
    const units = sumOf(extras, 'calls') + (surplusOf(figures.bytesIn) + surplusOf(figures.bytesOut)) / BYTES_PER_CALL;
    const untimed = Math.max(0, surplusOf(figures.cpu) - sumOf(extras, 'seconds'));
    this.overhead = Math.min(MOST_SECONDS_PER_CALL, untimed / (units || 1));
  }

  /** How much more of the command this node runs than its peers. */
  extra(command: string): CommandCounts {
    const [own = NONE, peers = NONE] = [this.figures.commands.get(command), this.figures.peerCommands.get(command)];
    return { calls: Math.max(0, own.calls - peers.calls), seconds: Math.max(0, own.seconds - peers.seconds) };
  }

  cpuOf({ calls, seconds }: CommandCounts, bytes: number, most: CommandCounts): number {
    return Math.min(seconds, most.seconds) + this.overhead * (Math.min(calls, most.calls) + bytes / BYTES_PER_CALL);
  }

  /** Slow on the whole, slow only here, or with no key that could be to blame in its place. */
  isExpensive(command: string): boolean {
    const [own = NONE, peers = NONE] = [this.figures.commands.get(command), this.figures.peerCommands.get(command)];
    if (!takesKeys(command)) return true;
    const perCall = own.seconds / own.calls;
    const isSlowerHere = perCall >= SLOWER_HERE_SECONDS && perCall >= (SLOWER_HERE_TIMES * peers.seconds) / peers.calls;
    return !isPlainStringCommand(command) && (perCall >= EXPENSIVE_SECONDS || isSlowerHere);
  }
}
