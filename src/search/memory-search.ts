import { explainedShare } from '../analysis/causes/explain.js';
import { explainMemory, type MemoryDiagnosis } from '../analysis/memory.js';
import { ENOUGH_EXPLAINED } from '../analysis/tuning.js';
import { middleOf } from '../model/compare.js';
import { versus } from '../model/evidence.js';
import type { Key } from '../model/keys/name.js';
import { comparedMemory, dataMemory } from '../model/reading.js';
import type { Context } from '../model/settings.js';
import { groupOf } from '../model/subject.js';
import { countOrphans } from '../probes/slots.js';
import type { Setback } from './attempts.js';
import { KeySearch } from './key-search.js';
import { describeCulprits } from './measure.js';
import type { Scene } from './scene.js';
import { Search } from './search.js';

/** A change of the excess, or of how much of it is explained, that calls for a new round. */
const CHANGED = 0.2;
/** With fewer times the peers' keys, orphans could not be told from chance. */
const MORE_KEYS = 1.02;
const RETRY_SETBACK_MS = 5 * 60_000;
const RETRY_UNEXPLAINED_MS = 6 * 3_600_000;
/** Crowding wavers with the traffic, so its rounds rest for this many times as long as they took. */
const CROWDED_REST = 5;
/** The keys of a smaller group were found one by one, and only the end of the scan shows that none is missing. */
const COUNTED_BY_SAMPLE = 1000;

interface Round {
  own: KeySearch;
  onPeer: KeySearch;
  excess: number;
  ended?: { at: number; explained: number };
}

/** Searches the skewed node's keys until its excess is explained, and one peer's as far as needed to rule out twins. */
export class MemorySearch extends Search {
  private round?: Round;

  /** `suspects` are the culprits that the shard had on another node, before a failover. */
  constructor(
    scene: Scene,
    context: Context,
    private readonly suspects: Key[],
  ) {
    super(scene, context);
  }

  protected override get setback(): Setback | undefined {
    const { ended, own, onPeer } = this.round ?? {};
    const ofRound = ended && (own?.setback ?? (onPeer?.setback === 'failed' ? 'failed' : undefined));
    return ofRound ?? super.setback;
  }

  protected async step(): Promise<boolean> {
    const { node, peers, skew } = this.scene;
    const { clock, faults } = this.context;
    if (!this.round || this.isOutdated(this.round)) {
      const onPeer = this.searchOnPeer(skew.excess);
      if (!onPeer) return false;
      await this.attempts.run('orphans', () => this.lookForOrphans());
      this.round = { own: new KeySearch(node, skew.excess, faults, this.suspects), onPeer, excess: skew.excess };
    }
    const { round } = this;
    // The scan of the skewed node may have taken an hour, and does not begin again for the loss of a peer.
    if (!round.ended && (!peers.includes(round.onPeer.node) || round.onPeer.hasNodeRestarted))
      round.onPeer = this.searchOnPeer(round.excess) ?? round.onPeer;
    const needed = round.ended ? [] : this.searchesNeeded(round);
    await Promise.all(needed.map((search) => search.step()));
    if (round.ended) await round.own.lookCloser();
    const { causes } = this.diagnose(round);
    await this.attempts.run('details of culprits', () => describeCulprits(node, causes));
    this.causes = causes;
    if (needed.length === 0) round.ended ??= { at: clock.now(), explained: explainedShare(causes) };
    this.status = round.ended
      ? { state: 'finished', progress: 1, updatedAt: Math.max(round.ended.at, node.ledger.sampledAt) }
      : { state: 'searching', progress: (round.own.done ? round.onPeer : round.own).progress, updatedAt: clock.now() };
    return needed.length > 0;
  }

  private diagnose({ own, onPeer }: Round): MemoryDiagnosis {
    const isNodeSearched = own.done && !own.setback;
    return explainMemory(this.evidence, { peer: onPeer.node.evidence, isSearched: onPeer.done, isNodeSearched });
  }

  /** This comes first, since a sample is scaled up by the number of the node's own keys. */
  private async lookForOrphans(): Promise<void> {
    const { gate, ledger } = this.scene.node;
    const { own, peers } = versus(this.evidence, ({ reading }) => reading.keys);
    ledger.orphanedKeys = own > peers * MORE_KEYS ? await countOrphans(gate) : 0;
  }

  private searchOnPeer(excess: number): KeySearch | undefined {
    // What the peer in the middle holds too is not what sets the node apart.
    const peer = middleOf(this.scene.peers, ({ reading }) => dataMemory(reading));
    if (!peer) return undefined;
    const last = peer.twinSearch;
    const stillHolds =
      last &&
      !last.hasNodeRestarted &&
      !last.setback &&
      Math.abs((comparedMemory(peer.reading) ?? 0) - last.memoryAtStart) <= excess * CHANGED &&
      this.context.clock.now() - last.startedAt <= RETRY_UNEXPLAINED_MS;
    return stillHolds ? last : (peer.twinSearch = new KeySearch(peer, excess, this.context.faults));
  }

  private searchesNeeded(round: Round): KeySearch[] {
    const { own, onPeer } = round;
    const unbegun = [own, onPeer].filter(({ hasBegun }) => !hasBegun);
    if (unbegun.length > 0) return unbegun;
    const { causes, peerMayHide, isInDoubt } = this.diagnose(round);
    if (isInDoubt) return [onPeer];
    const isUncounted = causes.some((cause) => (groupOf(cause)?.count ?? Infinity) < COUNTED_BY_SAMPLE);
    if (own.done || (explainedShare(causes) >= ENOUGH_EXPLAINED && !isUncounted)) return [];
    // Whatever is found will be in doubt, so the two may as well run side by side.
    return peerMayHide > this.scene.skew.excess ? [own, onPeer] : [own];
  }

  private isOutdated({ own, excess, ended }: Round): boolean {
    if (own.hasNodeRestarted) return true;
    const [{ skew }, explained] = [this.scene, explainedShare(this.causes)];
    // Keys and tags are sized again as they change, and groups are not.
    if (!ended || (explained >= ENOUGH_EXPLAINED && !this.causes.some(groupOf))) return false;
    const rest = this.context.clock.now() - ended.at;
    if (skew.crowded && rest < CROWDED_REST * (ended.at - own.startedAt)) return false;
    const hasChanged = Math.abs(skew.excess / excess - 1) > CHANGED || ended.explained - explained > CHANGED;
    return hasChanged || rest > (own.setback ? RETRY_SETBACK_MS : RETRY_UNEXPLAINED_MS);
  }
}
