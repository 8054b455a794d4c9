import type { PeerTraffic } from '../analysis/load/comparison.js';
import { explainLoad, type LoadDiagnosis } from '../analysis/load/explain.js';
import { hasSubscribers } from '../analysis/load/messages.js';
import type { LoadResource } from '../analysis/load/model.js';
import { ENOUGH_NAMED } from '../analysis/tuning.js';
import { takesKeys } from '../model/commands.js';
import type { NodeState } from '../model/reading.js';
import type { Finding } from '../model/report.js';
import { RESOURCES } from '../model/resources.js';
import type { Context } from '../model/settings.js';
import { scaleTraffic, type Traffic } from '../model/traffic.js';
import type { Scene } from './scene.js';
import { Search } from './search.js';
import { Timing } from './timing.js';
import { type Source, TRAFFIC_SOURCES } from './traffic-sources.js';

const COMMANDSTATS_WAIT_MS = 20_000;
/** With less than this part of the window's excess just now, the traffic would not show the cause. */
const CALM = 0.4;
/** A load that has not come again after so long is taken to have stopped. */
const NEXT_BURST_MS = 20_000;
/** Idle times give looser figures than the other sources, so they must explain this much more to be believed instead. */
const BETTER_BY = 0.15;

/** Asks one source of traffic after another until the excess of CPU or bandwidth has a name. */
export class LoadSearch extends Search {
  private readonly openedAt = this.context.clock.now();
  private readonly timing = new Timing(this.context);
  private busyAt = this.openedAt;
  private namedShare = 0;
  private isEasing = false;
  private wantsFreshAnswer = false;

  constructor(
    scene: Scene,
    context: Context,
    private readonly resource: LoadResource,
  ) {
    super(scene, context);
  }

  override get finding(): Finding {
    const finding = super.finding;
    const maySample = !this.context.settings.trafficSampling && !this.scene.node.gate.link.isProxied;
    return { ...finding, easing: this.isEasing, needsSampling: maySample && finding.search.state === 'limited' };
  }

  protected async step(): Promise<boolean> {
    const [{ node }, { clock }] = [this.scene, this.context];
    const mayStillCome =
      !node.gate.permissions.isRefused('commandstats') && clock.now() - this.openedAt < COMMANDSTATS_WAIT_MS;
    if (!node.commands.rates && mayStillCome) return false;
    if (hasSubscribers(node))
      await this.attempts.run('subscribers', () => Promise.all([node.clients.refresh(), this.peer?.clients.refresh()]));
    let best = this.explain({ sightings: [] });
    let [hasSeenAll, hasSampled, updatedAt] = [false, false, clock.now()];
    for (const source of TRAFFIC_SOURCES) {
      if (best.namedShare >= ENOUGH_NAMED) break;
      // The slow log, which comes first, covers the whole window. The other sources show only the present.
      if (source === TRAFFIC_SOURCES[1] && this.strengthOf(await node.pulse.take()) < CALM) return this.rest(best);
      const answer = await this.attempts.run(source, () => this.ask(source));
      if (!answer) continue;
      // The source looked between two bursts, or before the load grew.
      this.wantsFreshAnswer ||= answer.strength < CALM;
      if (answer.strength < CALM) return clock.now() - this.busyAt > NEXT_BURST_MS && this.rest(best);
      hasSeenAll ||= source !== 'slow log';
      hasSampled ||= source === 'traffic sample';
      if (answer.diagnosis.namedShare >= best.namedShare) [best, updatedAt] = [answer.diagnosis, answer.at];
    }
    [this.busyAt, this.isEasing, this.wantsFreshAnswer] = [clock.now(), false, false];
    const hasKeys = [...(node.commands.rates?.keys() ?? [])].some(takesKeys);
    if (best.namedShare < ENOUGH_NAMED && !best.isKeyless && !hasSampled && hasKeys) {
      const explain = (traffic: Traffic, onPeer?: PeerTraffic): LoadDiagnosis => this.explain(traffic, onPeer);
      const question = { node, peer: this.peer, evidence: this.evidence, explain, mayRace: !hasSeenAll };
      const timed = await this.attempts.run('idle times', () => this.timing.step(question));
      if (timed?.isRunning) return this.show(best, 'searching', timed.progress);
      const { diagnosis } = timed ?? {};
      hasSeenAll ||= diagnosis !== undefined && diagnosis.unseenShare <= 1 - ENOUGH_NAMED;
      const margin = hasSeenAll && best.namedShare > 0 ? BETTER_BY : 0;
      if (diagnosis && (diagnosis.namedShare > best.namedShare + margin || best.causes.length === 0))
        [best, updatedAt] = [diagnosis, clock.now()];
    }
    const isLimited = best.namedShare < ENOUGH_NAMED && !(hasSeenAll && node.commands.rates && !best.isInDoubt);
    return this.show(best, isLimited ? 'limited' : 'finished', 1, updatedAt);
  }

  private explain(traffic: Traffic, onPeer?: PeerTraffic): LoadDiagnosis {
    return explainLoad(this.evidence, this.resource, traffic, onPeer);
  }

  /** The excess at some moment, as a part of that over the window. */
  private strengthOf(moment?: NodeState): number {
    const [{ value, excess }, now] = [this.scene.skew, moment && RESOURCES[this.resource].measure(moment)];
    return now === undefined ? 1 : (now - (value - excess)) / excess;
  }

  /** A peer is asked only if it could have the like of what the node shows. */
  private async ask(source: Source): Promise<{ diagnosis: LoadDiagnosis; strength: number; at: number } | undefined> {
    const [{ peer }, isUnsure] = [this, this.wantsFreshAnswer || this.namedShare < ENOUGH_NAMED];
    const { traffic, moment, at } = await this.scene.node.traffic.ask(source, isUnsure);
    if (!traffic) return undefined;
    const strength = this.strengthOf(moment);
    // Shares are parts of the excess at the moment that the source saw.
    const scale = (seen: Traffic): Traffic => scaleTraffic(seen, 1 / Math.max(1, strength));
    const diagnosis = this.explain(scale(traffic));
    const theirs = diagnosis.isInDoubt ? (await peer?.traffic.ask(source, isUnsure))?.traffic : undefined;
    if (!peer || !theirs) return { diagnosis, strength, at };
    return { diagnosis: this.explain(scale(traffic), { peer: peer.evidence, traffic: scale(theirs) }), strength, at };
  }

  /** The excess is in the window but not in the present, so what was named stays named. */
  private rest(ofWindow: LoadDiagnosis): boolean {
    const hasStopped = this.context.clock.now() - this.busyAt > NEXT_BURST_MS;
    const hasEnded = this.status.state !== 'searching';
    this.isEasing = hasEnded || hasStopped;
    if (hasEnded && this.namedShare >= ofWindow.namedShare) return false;
    this.show(ofWindow, this.isEasing ? 'finished' : 'searching', this.isEasing ? 1 : this.status.progress);
    return false;
  }

  private show(
    diagnosis: LoadDiagnosis,
    state: Finding['search']['state'],
    progress: number,
    updatedAt = this.context.clock.now(),
  ): boolean {
    ({ causes: this.causes, hotKeys: this.hotKeys, namedShare: this.namedShare } = diagnosis);
    this.status = { state, progress, updatedAt };
    return state === 'searching';
  }
}
