// What kind of calls a node has beyond its peers.
import { isPublish, isRead, isScript, isWrite, takesKeys, worksOn } from '../../model/commands.js';
import { largest, sumOf } from '../../model/compare.js';
import type { Evidence } from '../../model/evidence.js';
import {
  FEWEST_CALLS_OF_USAGE,
  PEERS_DIFFER,
  READ_REQUEST_BYTES,
  SELDOM_WRITTEN,
  SHARE_TO_NAME_KEY,
  SURE_ERRORS,
  TRIES_OF_SPIN,
} from '../tuning.js';
import type { Model } from './model.js';
import { wholeModelOf } from './totals.js';

const COUNTS = /^(h?incr|decr|zincr|pfadd)/;
/** How clients try for a lock, or look whether a flag is set. */
const TRIES = /^(set|setnx|h?exists|p?ttl)$/;

export class Mix {
  private readonly model: Model;
  private readonly names: string[];

  /** With a `type`, only the commands that work on it count. */
  constructor(
    private readonly evidence: Evidence,
    type?: string,
  ) {
    this.model = wholeModelOf(evidence);
    this.names = [...this.model.own.commands.keys()].filter(
      (name) => takesKeys(name) && !isPublish(name) && (type === undefined || worksOn(name, type)),
    );
  }

  /** The one that clients send most: a script, where there is one. */
  get leadingCommand(): string | undefined {
    const sent = this.isMuch(isScript, SELDOM_WRITTEN) ? this.names.filter(isScript) : this.names;
    return largest(sent, (name) => this.model.extra(name).calls)[0];
  }

  get isCounting(): boolean {
    return this.isMuch((name) => COUNTS.test(name), SHARE_TO_NAME_KEY);
  }

  /** Mostly tries that change nothing. */
  get isSpinning(): boolean {
    const isTry = (name: string): boolean => TRIES.test(name);
    const part = this.isMuch(isScript, TRIES_OF_SPIN.scripted) ? TRIES_OF_SPIN.scripted : TRIES_OF_SPIN.plain;
    return !this.isCounting && this.isMuch(isTry, part) && this.model.surplus('changes') < this.sure(isTry) / 2;
  }

  /** A few large writes would be lost in the calls, but not in the bytes. */
  get isReading(): boolean {
    const [reads, { model }] = [this.extra(isRead), this];
    const hasValuesComingIn =
      model.surplus('bytesIn') > reads * READ_REQUEST_BYTES + model.surplus('bytesOut') * SELDOM_WRITTEN;
    return reads > 0 && !hasValuesComingIn && this.sure((name) => !isRead(name)) <= reads * SELDOM_WRITTEN;
  }

  /** A key that is set and deleted in turn is a lock. */
  get isWriting(): boolean {
    return this.isMuch(isWrite, 0.5) && !this.isMuch((name) => /^(del|unlink)$/.test(name), SHARE_TO_NAME_KEY);
  }

  /** The extra calls a second of some commands, less what chance could account for. */
  sure(isWanted: (name: string) => boolean): number {
    return sumOf(this.names.filter(isWanted), (name) => {
      const usual = this.model.peers.commands.get(name)?.calls ?? 0;
      const chance = SURE_ERRORS * Math.sqrt((2 * usual) / (this.evidence.node.rateSeconds || 1));
      return Math.max(0, this.model.extra(name).calls - chance - usual * PEERS_DIFFER);
    });
  }

  private extra(isWanted: (name: string) => boolean): number {
    return sumOf(this.names.filter(isWanted), (name) => this.model.extra(name).calls);
  }

  private get plainCalls(): number {
    return this.extra((name) => !isScript(name));
  }

  private isMuch(isWanted: (name: string) => boolean, part: number): boolean {
    return this.sure(isWanted) >= Math.max(FEWEST_CALLS_OF_USAGE, this.plainCalls * part);
  }
}
