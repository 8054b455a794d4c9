import { compareShards, type ShardState } from '../analysis/skew/shards.js';
import type { ClusterConfig } from '../config/cluster.js';
import { MONOTONIC } from '../model/clock.js';
import { Faults, type Log } from '../model/log.js';
import type { ClusterReport, Finding, ShardReport } from '../model/report.js';
import type { Context, Settings } from '../model/settings.js';
import { reportNode } from './node-report.js';
import { clusterProblem, unreachableAdvice } from './problems.js';
import { Refills } from './refills.js';
import { Roster } from './roster.js';
import { Searches } from './searches.js';

const LONGEST_TICK_MS = 15_000;
const RETRY_DOWN_MS = 2000;

export interface Listener {
  onReport(report: ClusterReport): void;
  /** After each step of a search. */
  onFinding(finding: Finding): void;
}

/** Holds all state of one cluster. `serve` keeps it running; `diagnose` drives it to a verdict. */
export class Watcher {
  readonly roster: Roster;
  readonly context: Context;
  private shards: ShardReport[] = [];
  /** The time of day, for the report. */
  private readAt = 0;
  /** The same moment on the monotonic clock, for durations. */
  private readTick = -Infinity;
  private readonly refills: Refills;
  private readonly searches: Searches;
  private readonly lifetime = new AbortController();
  /** Present while it is running. */
  private listener?: Listener;

  constructor(
    readonly config: ClusterConfig,
    settings: Settings,
    log: Log,
    clock = MONOTONIC,
  ) {
    this.context = { settings, clock, log, faults: new Faults(log) };
    this.roster = new Roster(config, this.context);
    this.refills = new Refills(this.roster);
    this.searches = new Searches(this.roster.nodes, this.context, (finding) => this.listener?.onFinding(finding));
  }

  /** Keeps rates, samples and causes up to date, whether or not anyone scrapes. */
  async run(listener: Listener): Promise<void> {
    const [{ signal }, { settings, clock, faults }] = [this.lifetime, this.context];
    const tickMs = Math.min(LONGEST_TICK_MS, settings.rateWindowMs / 4);
    this.listener = listener;
    for (let ticks = 0; !signal.aborted; ticks++) {
      if (clock.now() - this.readTick > tickMs / 2 || this.shards.length === 0) {
        // A fault of our own must not end the watch over the other clusters.
        await this.read().catch((error: unknown) => faults.note('Reading the cluster', error));
      }
      void this.sample();
      // An early second reading gives rates soon after the start.
      const restMs = this.shards.length === 0 || ticks === 0 ? Math.min(RETRY_DOWN_MS, tickMs) : tickMs;
      await clock.sleep(restMs, signal).catch(() => {});
    }
  }

  /** Reads every node afresh. */
  async read(deadlineMs = this.context.settings.timeoutMs): Promise<ClusterReport> {
    const { roster, refills } = this;
    const { clock } = this.context;
    const endsAt = clock.now() + deadlineMs;
    await roster.read(deadlineMs);
    const flushes = await refills.askForFlushes(this.shardStates(), endsAt - clock.now());
    [this.readAt, this.readTick] = [Date.now(), clock.now()];
    const states = this.shardStates();
    this.shards = compareShards(states, refills.update(states, flushes));
    if (this.listener) this.search();
    const report = this.report();
    // Until the first attempt to list the nodes has ended, there is nothing to tell.
    if (roster.members.length > 0 || roster.problem !== undefined) this.listener?.onReport(report);
    return report;
  }

  /** Runs the routine probes that are due. */
  async sample(): Promise<void> {
    await Promise.all(this.roster.answering.map(({ routine }) => routine.visit()));
  }

  /** Looks for the causes of each skew in the last reading. */
  search(): void {
    this.searches.update(this.shards);
  }

  /** The last reading, with the causes as they stand now. */
  report(): ClusterReport {
    const { roster, shards, readAt, context } = this;
    const [up, { current }] = [shards.length > 0, this.searches];
    return {
      name: this.config.name,
      up,
      problem: up ? undefined : clusterProblem(roster),
      unreachable: unreachableAdvice(roster),
      faults: context.faults.count,
      resharding: roster.isResharding,
      readAt,
      threshold: context.settings.limits.threshold,
      nodes: roster.members.map((member) => reportNode(member, roster.nodes.get(member.address), current)),
      shards,
      findings: current.map(({ finding }) => finding),
    };
  }

  close(): Promise<void> {
    this.listener = undefined;
    this.lifetime.abort();
    this.searches.close();
    return this.roster.close();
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
