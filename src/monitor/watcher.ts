import { setTimeout as sleep } from 'node:timers/promises';
import { compareShards, type ShardState } from '../analysis/skew/shards.js';
import { findSkews } from '../analysis/skew/skews.js';
import type { Log } from '../app/log.js';
import { clusterProblem, HealthLog } from '../app/news.js';
import type { ClusterConfig } from '../config/cluster.js';
import { largest } from '../model/compare.js';
import { messageOf } from '../model/errors.js';
import type { ClusterReport, ShardReport } from '../model/report.js';
import type { Settings } from '../model/settings.js';
import { Investigation } from '../search/search.js';
import { reportNode } from './node-report.js';
import { Refills } from './refills.js';
import { Roster } from './roster.js';
import { Routine } from './routine.js';

const LONGEST_TICK_MS = 15_000;
const RETRY_DOWN_MS = 2000;
/** A shard that misses a few readings keeps its hunt. */
const KEEP_UNSEEN_MS = 60_000;

/** Holds all state of one cluster. `serve` keeps it running; `diagnose` drives it to a verdict. */
export class Watcher {
  readonly roster: Roster;
  private shards: ShardReport[] = [];
  /** The time of day, for the report. */
  private readAt = 0;
  /** The same moment on the monotonic clock, for durations. */
  private readTick = -Infinity;
  private readonly refills: Refills;
  private readonly investigations = new Map<string, Investigation>();
  private readonly routine: Routine;
  private readonly health: HealthLog;
  private readonly lifetime = new AbortController();
  private isRunning = false;

  constructor(
    readonly config: ClusterConfig,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.roster = new Roster(config, settings, log);
    this.refills = new Refills(this.roster, settings.rateWindowMs);
    this.routine = new Routine(Math.min(LONGEST_TICK_MS, settings.rateWindowMs) * 0.9, log);
    this.health = new HealthLog(log);
  }

  /** Keeps rates, samples and causes up to date, whether or not anyone scrapes. */
  async run(): Promise<void> {
    const { signal } = this.lifetime;
    const tickMs = Math.min(LONGEST_TICK_MS, this.settings.rateWindowMs / 4);
    this.isRunning = true;
    for (let ticks = 0; !signal.aborted; ticks++) {
      if (performance.now() - this.readTick > tickMs / 2 || this.shards.length === 0) {
        // A fault of our own must not end the watch over the other clusters.
        await this.read().catch((error: unknown) => this.log.error(`Reading the cluster failed: ${messageOf(error)}`));
      }
      void this.sample();
      // An early second reading gives rates soon after the start.
      const restMs = this.shards.length === 0 || ticks === 0 ? Math.min(RETRY_DOWN_MS, tickMs) : tickMs;
      await sleep(restMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Reads every node afresh. */
  async read(deadlineMs = this.settings.timeoutMs): Promise<ClusterReport> {
    const endsAt = performance.now() + deadlineMs;
    await this.roster.read(deadlineMs);
    const flushes = await this.refills.askForFlushes(this.shardStates(), endsAt - performance.now());
    [this.readAt, this.readTick] = [Date.now(), performance.now()];
    const states = this.shardStates();
    this.shards = compareShards(states, this.settings.rateWindowMs / 1000, this.refills.update(states, flushes));
    if (this.isRunning) this.investigate();
    const report = this.report();
    if (this.isRunning) this.health.update(report, this.roster);
    return report;
  }

  /** Runs the routine probes that are due. */
  sample(): Promise<void> {
    return this.routine.visit(this.roster.nodes.values());
  }

  /** Opens an investigation for each skew in the last reading, and closes those whose skew has ended. */
  investigate(): void {
    this.followRenames();
    const { investigations, roster, shards } = this;
    const ended = new Set(investigations.keys());
    for (const skew of findSkews(shards, this.settings.limits, (shard, resource) =>
      investigations.has(`${shard} ${resource}`),
    )) {
      const id = `${skew.shard} ${skew.resource}`;
      const node = roster.nodes.get(skew.node);
      if (!node) continue;
      const others = shards.filter(({ shard }) => shard !== skew.shard);
      const peers = others.flatMap(({ measures }) => roster.nodes.get(measures[skew.resource]?.node ?? '') ?? []);
      let investigation = investigations.get(id);
      if (investigation?.scene.node !== node) {
        investigation?.close();
        investigation = new Investigation({ skew, node, peers }, this.settings, this.log, investigation);
        investigations.set(id, investigation);
      }
      Object.assign(investigation, { scene: { skew, node, peers }, seenAt: this.readTick, isSuspended: false });
      ended.delete(id);
    }
    for (const id of ended) {
      const investigation = investigations.get(id) as Investigation;
      const { resource } = investigation.scene.skew;
      const isCalm = shards.some(({ shard, measures }) => `${shard} ${resource}` === id && measures[resource]);
      investigation.isSuspended = true;
      if (!isCalm && this.readTick - investigation.seenAt < KEEP_UNSEEN_MS) continue;
      investigation.close();
      investigations.delete(id);
    }
  }

  /** The last reading, with the causes as they stand now. */
  report(): ClusterReport {
    const { roster, shards, readAt } = this;
    const current = [...this.investigations.values()].filter(({ isSuspended }) => !isSuspended);
    const up = shards.length > 0;
    return {
      name: this.config.name,
      up,
      problem: up ? undefined : clusterProblem(roster),
      resharding: roster.isResharding,
      readAt,
      threshold: this.settings.limits.threshold,
      nodes: roster.members.map((member) => reportNode(member, roster.nodes.get(member.address), current)),
      shards,
      findings: largest(
        current.map(({ finding }) => finding),
        ({ ratio }) => ratio,
      ),
    };
  }

  close(): Promise<void> {
    this.isRunning = false;
    this.lifetime.abort();
    for (const investigation of this.investigations.values()) investigation.close();
    return this.roster.close();
  }

  /** A slot move can change a shard's label. Its investigation stays with the node, and not with the label. */
  private followRenames(): void {
    const renamed = [...this.investigations].flatMap(([id, investigation]) => {
      const { node, skew } = investigation.scene;
      const newId = `${node.member.shard ?? skew.shard} ${skew.resource}`;
      return newId === id ? [] : [{ id, newId, investigation }];
    });
    for (const { id } of renamed) this.investigations.delete(id);
    for (const { newId, investigation } of renamed) {
      this.investigations.get(newId)?.close();
      this.investigations.set(newId, investigation);
    }
  }

  private shardStates(): ShardState[] {
    const states = new Map<string, ShardState>();
    // Members come in shard order, each primary before its replicas.
    for (const { address, shard, role, cluster } of this.roster.members) {
      const state = this.roster.nodes.get(address)?.state;
      if (!state || shard === undefined) continue;
      if (role === 'replica') states.get(shard)?.replicas.push(state);
      // Just after a failover, the node that was asked may not know yet that this primary has stepped down.
      else if (!(cluster && state.reading.isReplica)) states.set(shard, { shard, primary: state, replicas: [] });
    }
    return [...states.values()];
  }
}
