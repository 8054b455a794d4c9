// Apportions a node's CPU and bandwidth to commands and keys. Commandstats times only the command itself: for a cheap
// one that is a few percent of its cost, and the rest follows the number of calls and bytes.
import { isPlainStringCommand, isScript, mayCarryValue, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { Key } from '../../model/keys/name.js';
import type { CommandCounts, CommandRates } from '../../model/reading.js';
import {
  BYTES_PER_CALL,
  CALLS_PER_CONNECTION,
  EXPENSIVE_SECONDS,
  FEWEST_CONNECTIONS,
  FEWEST_KINDS_IN_SCRIPT,
  FEWEST_REDIRECTS,
  MOST_CALLS_IN_SCRIPT,
  MOST_SECONDS_PER_CALL,
  REDIRECT_BYTES,
  SHORT_REQUEST_BYTES,
  SLOWER_HERE_SECONDS,
  SLOWER_HERE_TIMES,
  SMALLEST_SHARE,
} from '../tuning.js';

export type LoadResource = 'cpu' | 'bandwidth';

/** What a node does in all, a second. */
export interface Totals {
  cpu: number;
  bytesIn: number;
  bytesOut: number;
  connections: number;
  misses: number;
  redirects: number;
  changes: number;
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

export const NO_WORK: Work = { ...NONE, bytes: 0 };

export const totalOf = (all: CommandCounts[]): CommandCounts => ({
  calls: sumOf(all, 'calls'),
  seconds: sumOf(all, 'seconds'),
});

export class Model {
  /** Cores for each call beyond the peers', apart from the command's own time. */
  private readonly overhead: number;

  /** `peers` are the medians of theirs. `delivering` is for subscribers, and is in no command's figures. */
  constructor(
    readonly own: Totals,
    readonly peers: Totals,
    delivering = NO_WORK,
  ) {
    const { calls, seconds } = totalOf([...own.commands.keys()].map((command) => this.extra(command)));
    const bytes = this.surplus('bytesIn') + this.surplus('bytesOut');
    const otherCalls = this.connecting.calls + this.redirecting.calls + delivering.calls;
    const units = calls + otherCalls + (bytes + delivering.bytes) / BYTES_PER_CALL;
    const untimed = Math.max(0, this.surplus('cpu') - seconds - delivering.seconds);
    this.overhead = Math.min(MOST_SECONDS_PER_CALL, untimed / (units || 1));
  }

  /** The work of accepting more connections than the peers. */
  get connecting(): Work {
    const extra = this.surplus('connections');
    return { calls: extra < FEWEST_CONNECTIONS ? 0 : extra * CALLS_PER_CONNECTION, seconds: 0, bytes: 0 };
  }

  /** The work of reading the requests that belong elsewhere, and of saying so. They count as no command. */
  get redirecting(): Work {
    const calls = this.surplus('redirects');
    if (calls < FEWEST_REDIRECTS) return NO_WORK;
    const served = (isWanted: (command: string) => boolean): number =>
      sumOf([...this.own.commands.keys()].filter(isWanted), (command) => this.extra(command).calls);
    const [bytesIn, all, writes] = [this.surplus('bytesIn'), served(() => true), served(mayCarryValue)];
    // Only a redirected request or a write can be large.
    const large = Math.max(0, bytesIn - (calls + all) * SHORT_REQUEST_BYTES);
    const each = (bytesIn - large) / (calls + all) + large / (calls + writes);
    return { calls, seconds: 0, bytes: calls * (REDIRECT_BYTES + each) };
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
    // A script that runs many cheap commands, as a queue's does, is no more to blame than they are.
    const perCall = own.seconds / (isScript(command) ? Math.max(own.calls, this.cheapExtraCalls()) : own.calls);
    const isSlowerHere = perCall >= SLOWER_HERE_SECONDS && perCall >= (SLOWER_HERE_TIMES * peers.seconds) / peers.calls;
    return !isPlainStringCommand(command) && (perCall >= EXPENSIVE_SECONDS || isSlowerHere);
  }

  /** As many as the node's extra scripts can have run. */
  private cheapExtraCalls(): number {
    const names = [...this.own.commands.keys()].filter(takesKeys);
    const callsOf = (some: string[]): number => sumOf(some, (name) => this.extra(name).calls);
    const [scripts, cheap] = [names.filter(isScript), names.filter((it) => !isScript(it) && !this.isExpensive(it))];
    const inStep = cheap.filter((name) => {
      const each = this.extra(name).calls / callsOf(scripts);
      return each >= SMALLEST_SHARE && each <= MOST_CALLS_IN_SCRIPT;
    });
    return inStep.length >= FEWEST_KINDS_IN_SCRIPT ? callsOf(inStep) : 0;
  }
}
