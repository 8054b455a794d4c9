// Apportions a node's CPU and bandwidth to commands and keys. Commandstats times only the command itself: for a cheap
// one that is a few percent of its cost, and the rest follows the number of calls and bytes.
import { isPlainStringCommand, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { Key } from '../../model/keys/name.js';
import type { CommandCounts, CommandRates } from '../../model/reading.js';
import {
  BYTES_PER_CALL,
  CALLS_PER_CONNECTION,
  EXPENSIVE_SECONDS,
  FEWEST_CONNECTIONS,
  MOST_SECONDS_PER_CALL,
  SLOWER_HERE_SECONDS,
  SLOWER_HERE_TIMES,
} from '../tuning.js';

export type LoadResource = 'cpu' | 'bandwidth';

/** What a node does in all, a second. */
export interface Totals {
  cpu: number;
  bytesIn: number;
  bytesOut: number;
  connections: number;
  misses: number;
  commands: CommandRates;
}

export interface Work extends CommandCounts {
  bytes: number;
}

/** The part of a node's work that one command puts on one key, on one tag, or on the rest. */
export interface Load extends Work {
  command?: string;
  key?: Key;
  db?: number;
  tag?: Key;
  /** The standard error, as a part of the amount. */
  error: number;
  /** How many keys it stands for, where that is more than one. */
  weight?: number;
  /** Set where the source shows only a part of the key's calls: the most that it could have. */
  most?: Work;
  isTied?: boolean;
  /** The command is to blame, rather than how often the key is asked for. */
  isExpensive: boolean;
  /** Each call moves a value so large that the key's size is to blame. */
  isHugeValue: boolean;
}

export const NONE: CommandCounts = { calls: 0, seconds: 0 };

export const totalOf = (all: CommandCounts[]): CommandCounts => ({
  calls: sumOf(all, 'calls'),
  seconds: sumOf(all, 'seconds'),
});

export class Model {
  /** Cores for each call beyond the peers', apart from the command's own time. */
  private readonly overhead: number;

  /** `peers` are the medians of theirs. */
  constructor(
    readonly own: Totals,
    readonly peers: Totals,
  ) {
    const { calls, seconds } = totalOf([...own.commands.keys()].map((command) => this.extra(command)));
    const bytes = this.surplus('bytesIn') + this.surplus('bytesOut');
    const units = calls + this.connecting.calls + bytes / BYTES_PER_CALL;
    this.overhead = Math.min(MOST_SECONDS_PER_CALL, Math.max(0, this.surplus('cpu') - seconds) / (units || 1));
  }

  /** The work of accepting more connections than the peers. */
  get connecting(): Work {
    const extra = this.surplus('connections');
    return { calls: extra < FEWEST_CONNECTIONS ? 0 : extra * CALLS_PER_CONNECTION, seconds: 0, bytes: 0 };
  }

  surplus(figure: Exclude<keyof Totals, 'commands'>): number {
    return Math.max(0, this.own[figure] - this.peers[figure]);
  }

  /** How much more of the command this node runs than its peers. */
  extra(command: string): CommandCounts {
    const [own = NONE, peers = NONE] = [this.own.commands.get(command), this.peers.commands.get(command)];
    return { calls: Math.max(0, own.calls - peers.calls), seconds: Math.max(0, own.seconds - peers.seconds) };
  }

  costOf({ calls, seconds, bytes }: Work, resource: LoadResource): number {
    return resource === 'bandwidth' ? bytes : seconds + this.overhead * (calls + bytes / BYTES_PER_CALL);
  }

  /** Slow on the whole, slow only here, or with no key that could be to blame in its place. */
  isExpensive(command: string): boolean {
    const [own = NONE, peers = NONE] = [this.own.commands.get(command), this.peers.commands.get(command)];
    if (!takesKeys(command)) return true;
    const perCall = own.seconds / own.calls;
    const isSlowerHere = perCall >= SLOWER_HERE_SECONDS && perCall >= (SLOWER_HERE_TIMES * peers.seconds) / peers.calls;
    return !isPlainStringCommand(command) && (perCall >= EXPENSIVE_SECONDS || isSlowerHere);
  }
}
