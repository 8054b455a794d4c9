import { ENOUGH_EXPLAINED, explainedShare, explainMemory, SMALLEST_SHARE } from '../analysis/causes/explain.js';
import { memoryCase, referencePeer, unseenBytes } from '../analysis/memory.js';
import { comparedMemory } from '../analysis/skew/shards.js';
import type { Key } from '../model/keys/name.js';
import type { Cause, KeyFacts, Search } from '../model/report.js';
import type { WatchedNode } from '../monitor/node.js';
import { addDetails } from '../probes/sizes.js';
import { Hunt } from './key-search.js';
import type { Inquiry, Scene } from './searched-node.js';

/** A change of the excess, or of how much of it is explained, that calls for a new hunt. */
const CHANGED = 0.2;
const RETRY_LIMITED_MS = 5 * 60_000;
const RETRY_UNEXPLAINED_MS = 6 * 3_600_000;
/** Crowding wavers with the traffic, so its hunts rest for this many times as long as they took. */
const CROWDED_REST = 5;

/** Several skewed shards may look at one peer. They share its hunt. */
const peerHunts = new WeakMap<WatchedNode, Hunt>();

/** The size that each culprit had when its details were last asked for. */
const described = new WeakMap<KeyFacts, number>();

function huntOnPeer(peer: WatchedNode, excess: number): Hunt {
  let hunt = peerHunts.get(peer);
  const drift = Math.abs(((peer.reading && comparedMemory(peer.reading)) ?? 0) - (hunt?.memoryAtStart ?? 0));
  if (
    hunt?.ledger !== peer.ledger ||
    drift > excess * CHANGED ||
    performance.now() - hunt.startedAt > RETRY_UNEXPLAINED_MS ||
    hunt.limited
  ) {
    hunt = new Hunt(peer, excess);
    peerHunts.set(peer, hunt);
  }
  return hunt;
}

interface Round {
  own: Hunt;
  peer: WatchedNode;
  onPeer: Hunt;
  excess: number;
  ended?: { at: number; explained: number };
}

/** Hunts on the skewed node until its excess is explained, and on one peer as far as needed to rule out twins. */
export class MemoryInquiry implements Inquiry {
  causes: Cause[] = [];
  search: Search = { state: 'searching', progress: 0, updatedAt: performance.now() };
  private round?: Round;

  /** `suspects` are the culprits that the shard had on another node, before a failover. */
  constructor(private readonly suspects: Key[]) {}

  async step(scene: Scene): Promise<boolean> {
    if (!this.round || this.isOutdated(this.round, scene)) {
      const peer = referencePeer(scene);
      if (!peer) return false;
      const { excess } = scene.skew;
      this.round = { own: new Hunt(scene.node, excess, this.suspects), peer, onPeer: huntOnPeer(peer, excess), excess };
    }
    const { round } = this;
    // The walk on the skewed node may have taken an hour, and does not begin again for the loss of a peer.
    if (!round.ended && (!scene.peers.includes(round.peer) || round.onPeer.ledger !== round.peer.ledger)) {
      round.peer = referencePeer(scene) ?? round.peer;
      round.onPeer = huntOnPeer(round.peer, round.excess);
    }
    const hunts = round.ended ? [] : this.huntsNeeded(round, scene);
    await Promise.all(hunts.map((hunt) => hunt.step()));
    if (round.ended) await round.own.lookCloser();
    const { causes } = this.weigh(round, scene);
    await this.describe(causes, scene.node);
    this.causes = causes;
    if (hunts.length === 0) round.ended ??= { at: performance.now(), explained: explainedShare(causes) };
    this.search = this.searchOf(round, scene.node);
    return hunts.length > 0;
  }

  /** A key or tag is named only once the peer is known not to hide its like. */
  private weigh({ peer, onPeer }: Round, scene: Scene): { causes: Cause[]; peerMayHide: number; isInDoubt: boolean } {
    const evidence = memoryCase(scene, peer);
    const peerMayHide = onPeer.done ? 0 : 2 * unseenBytes(peer);
    const weighty = evidence.standouts.filter(({ amount }) => amount >= scene.skew.excess * SMALLEST_SHARE);
    const standouts = weighty.filter(({ amount }) => amount > peerMayHide);
    return {
      causes: explainMemory({ ...evidence, standouts }, scene.skew.excess),
      peerMayHide,
      isInDoubt: standouts.length < weighty.length,
    };
  }

  private huntsNeeded(round: Round, scene: Scene): Hunt[] {
    const { own, onPeer } = round;
    const unbegun = [own, onPeer].filter(({ hasBegun }) => !hasBegun);
    if (unbegun.length > 0) return unbegun;
    const { causes, peerMayHide, isInDoubt } = this.weigh(round, scene);
    if (isInDoubt) return [onPeer];
    if (own.done || explainedShare(causes) >= ENOUGH_EXPLAINED) return [];
    // Whatever is found will be in doubt, so the two hunts may as well run side by side.
    return peerMayHide > scene.skew.excess ? [own, onPeer] : [own];
  }

  private isOutdated({ own, excess, ended }: Round, { node, skew }: Scene): boolean {
    if (own.ledger !== node.ledger) return true;
    const explained = explainedShare(this.causes);
    if (!ended || explained >= ENOUGH_EXPLAINED) return false;
    const rest = performance.now() - ended.at;
    if (skew.crowded && rest < CROWDED_REST * (ended.at - own.startedAt)) return false;
    const hasChanged = Math.abs(skew.excess / excess - 1) > CHANGED || ended.explained - explained > CHANGED;
    return hasChanged || rest > (own.limited ? RETRY_LIMITED_MS : RETRY_UNEXPLAINED_MS);
  }

  /** Asks for a culprit's length once, and again only where asking does not make the key look used. */
  private async describe(causes: Cause[], { prober, link }: WatchedNode): Promise<void> {
    for (const { facts } of causes) {
      if (!facts) continue;
      const before = described.get(facts);
      if (before === facts.bytes || (before !== undefined && !(await link.prepareProbe()).noTouch)) continue;
      await addDetails(prober, [facts], () => true);
      described.set(facts, facts.bytes);
    }
  }

  private searchOf({ own, onPeer, ended }: Round, { ledger }: WatchedNode): Search {
    if (!ended)
      return { state: 'searching', progress: own.done ? onPeer.progress : own.progress, updatedAt: performance.now() };
    const isLimited = own.limited && explainedShare(this.causes) < ENOUGH_EXPLAINED;
    return {
      state: isLimited ? 'limited' : 'finished',
      progress: 1,
      updatedAt: Math.max(ended.at, ledger.sample?.at ?? 0),
    };
  }
}
