import { explainedShare, verdict } from '../analysis/causes/explain.js';
import { ENOUGH_EXPLAINED } from '../analysis/tuning.js';
import { middleOf } from '../model/compare.js';
import type { Evidence } from '../model/evidence.js';
import { MOST_CULPRITS } from '../model/limits.js';
import type { Finding, HotKey, SearchStatus } from '../model/report.js';
import { RESOURCES } from '../model/resources.js';
import type { Context } from '../model/settings.js';
import type { Cause } from '../model/subject.js';
import { Attempts, type Setback } from './attempts.js';
import { Inspection } from './inspection.js';
import { evidenceOf, type Scene } from './scene.js';
import type { SearchedNode } from './searched-node.js';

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
  /** The two above, once their causes have been inspected. */
  private shown: { causes: Cause[]; status: Search['status'] };
  private reference?: SearchedNode;
  private readonly inspection: Inspection;
  private readonly turns: Attempts;
  private readonly lifetime = new AbortController();

  constructor(
    public scene: Scene,
    protected readonly context: Context,
  ) {
    this.status = { state: 'searching', progress: 0, updatedAt: context.clock.now() };
    this.shown = { causes: this.causes, status: this.status };
    this.inspection = new Inspection(context, scene.node.address);
    this.attempts = new Attempts(context.faults, scene.node.address);
    this.turns = new Attempts(context.faults, scene.node.address);
  }

  get finding(): Finding {
    const [{ causes, status }, { skew, node }] = [this.shown, this.scene];
    const hasEndedShort = status.state !== 'searching' && explainedShare(causes) < ENOUGH_EXPLAINED;
    const state = this.turns.setback ?? ((hasEndedShort && this.setback) || status.state);
    const ageSeconds = (this.context.clock.now() - status.updatedAt) / 1000;
    return {
      ...skew,
      isReplica: node.reading.isReplica,
      isProxied: node.gate.link.isProxied,
      causes: verdict(causes, state !== 'searching'),
      search: { state, progress: status.progress, ageSeconds },
    };
  }

  /** What has kept the search from a source of evidence. */
  protected get setback(): Setback | undefined {
    return this.attempts.setback;
  }

  protected get evidence(): Evidence {
    return evidenceOf(this.scene);
  }

  /** What the peer in the middle has too is not what sets the node apart. It is kept, since like peers swap places. */
  protected get peer(): SearchedNode | undefined {
    const { skew, node, peers } = this.scene;
    if (this.reference && peers.includes(this.reference)) return this.reference;
    // A replica that nobody reads from would have no twins to show.
    const alike = peers.filter(({ reading }) => reading.isReplica === node.reading.isReplica);
    const valueOf = ({ latest }: SearchedNode): number => RESOURCES[skew.resource].measure(latest) ?? 0;
    return (this.reference = middleOf(alike.length > 0 ? alike : peers, valueOf));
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
      await this.publish();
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

  private async publish(): Promise<void> {
    const { causes, status, scene } = this;
    // Listing clients takes a second, which a search under way needs for itself.
    const peer = status.state === 'searching' ? undefined : this.peer;
    const leading = await this.inspection.describe(causes.slice(0, MOST_CULPRITS), scene, peer);
    this.shown = { causes: [...leading, ...causes.slice(MOST_CULPRITS)], status };
  }
}
