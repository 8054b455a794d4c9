import { explainedShare, verdict } from '../analysis/causes/explain.js';
import { ENOUGH_EXPLAINED } from '../analysis/tuning.js';
import type { Evidence } from '../model/evidence.js';
import type { Finding, HotKey, SearchStatus, Skew } from '../model/report.js';
import type { Context } from '../model/settings.js';
import type { Cause } from '../model/subject.js';
import { Attempts, type Setback } from './attempts.js';
import { SearchedNode } from './searched-node.js';

/** A skew as of the last reading, with the nodes that were compared. */
export interface Scene {
  skew: Skew;
  node: SearchedNode;
  /** For each other shard, the node that stands for it. */
  peers: SearchedNode[];
}

const LONGEST_REST_MS = 2000;

/** Looks for the causes of one shard's skew in one resource, for as long as that lasts on one node. */
export abstract class Search {
  hotKeys: HotKey[] = [];
  /** Set while the shard gives no data. The search rests, and goes on where it was. */
  isSuspended = false;
  /** All that were found, largest first. */
  protected causes: Cause[] = [];
  protected status: Omit<SearchStatus, 'ageSeconds'> & { updatedAt: number };
  protected readonly attempts: Attempts;
  private readonly turns: Attempts;
  private readonly lifetime = new AbortController();

  constructor(
    public scene: Scene,
    protected readonly context: Context,
  ) {
    this.status = { state: 'searching', progress: 0, updatedAt: context.clock.now() };
    this.attempts = new Attempts(context.faults, scene.node.address);
    this.turns = new Attempts(context.faults, scene.node.address);
  }

  get finding(): Finding {
    const { updatedAt, progress } = this.status;
    const hasEndedShort = this.status.state !== 'searching' && explainedShare(this.causes) < ENOUGH_EXPLAINED;
    const state = this.turns.setback ?? ((hasEndedShort && this.setback) || this.status.state);
    const ageSeconds = (this.context.clock.now() - updatedAt) / 1000;
    const causes = verdict(this.causes, state !== 'searching');
    return { ...this.scene.skew, causes, search: { state, progress, ageSeconds } };
  }

  /** What has kept the search from a source of evidence. */
  protected get setback(): Setback | undefined {
    return this.attempts.setback;
  }

  protected get evidence(): Evidence {
    const { skew, node, peers } = this.scene;
    return { skew, node: node.evidence, peers: peers.map((peer) => peer.evidence) };
  }

  async run(onTurn: () => void): Promise<void> {
    const [{ signal }, { clock, settings }] = [this.lifetime, this.context];
    while (!signal.aborted) {
      const hasMore = !this.isSuspended && (await this.turn(onTurn));
      if (!hasMore) await clock.sleep(Math.min(LONGEST_REST_MS, settings.rateWindowMs / 8), signal).catch(() => {});
    }
  }

  /** One step, which never rejects. Gives false when it is time to rest. */
  async turn(onTurn?: () => void): Promise<boolean> {
    const stepAndTell = async (): Promise<boolean> => {
      const hasMore = await this.step();
      if (!this.lifetime.signal.aborted) onTurn?.();
      return hasMore;
    };
    return (await this.turns.run('next step', stepAndTell).catch(() => false)) ?? false;
  }

  close(): void {
    this.lifetime.abort();
  }

  /** Does a short piece of work and brings the causes up to date. Gives false when there is nothing to do for now. */
  protected abstract step(): Promise<boolean>;
}
