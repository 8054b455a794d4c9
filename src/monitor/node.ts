import { randomUUID } from 'node:crypto';
import { CommandHistory } from '../analysis/skew/command-rates.js';
import { hasRestarted, NodeCounters } from '../analysis/skew/counters.js';
import type { NodeState } from '../analysis/skew/shards.js';
import type { Endpoint } from '../config/cluster.js';
import { MONOTONIC } from '../model/clock.js';
import { messageOf } from '../model/errors.js';
import type { Relatives } from '../model/keys/masking/relatives.js';
import type { NameContext } from '../model/keys/name.js';
import type { Settings } from '../model/settings.js';
import { Gate } from '../probes/gate.js';
import type { OnRefusal } from '../probes/permissions.js';
import { Sampler } from '../probes/sample.js';
import { TrafficWatch } from '../probes/traffic-watch.js';
import type { Reading } from '../redis/info.js';
import { NodeLink } from '../redis/link.js';
import { noAnswer, Unreachable } from '../redis/problems.js';
import type { Member } from '../redis/topology.js';
import { Ledger } from '../search/ledger.js';

const NEAR_FULL_CORE = 0.8;

/** One node: its connections, its last reading, and what has been learnt of it. */
export class WatchedNode {
  readonly link: NodeLink;
  readonly prober: Gate;
  readonly traffic: TrafficWatch;
  readonly sampler: Sampler;
  readonly counters: NodeCounters;
  readonly commands: CommandHistory;
  ledger = new Ledger();
  /** Absent while the node does not answer. */
  reading?: Reading;
  problem?: Error;
  hasEverAnswered = false;
  private current: Member;
  private readonly ownSecret = randomUUID();
  private pending?: Promise<void>;

  constructor(
    member: Member,
    readonly endpoint: Endpoint,
    settings: Settings,
    readonly relatives: Relatives,
    onRefusal: OnRefusal,
  ) {
    this.current = member;
    this.link = new NodeLink(endpoint, member, settings.timeoutMs);
    this.prober = new Gate(this.link, settings.budget, MONOTONIC, onRefusal);
    this.traffic = new TrafficWatch(this.prober, settings.rateWindowMs);
    this.sampler = new Sampler(this.prober);
    this.counters = new NodeCounters(settings.rateWindowMs / 1000);
    this.commands = new CommandHistory(settings.rateWindowMs / 1000);
    this.member = member;
  }

  get member(): Member {
    return this.current;
  }

  set member(member: Member) {
    this.current = member;
    this.prober.slots = member.cluster?.slots;
  }

  /** Absent while the node is down or loading. */
  get state(): NodeState | undefined {
    const { reading } = this;
    return reading && !reading.loading
      ? { address: this.member.address, reading, rates: this.counters.rates }
      : undefined;
  }

  /** The secret is one that the other exporter of a pair sees too, and that no metric shows. */
  get names(): NameContext {
    const { runId, replicationId } = this.prober.reading ?? {};
    return { secret: this.member.cluster?.id ?? runId ?? replicationId ?? this.ownSecret, relatives: this.relatives };
  }

  get isUnreachable(): boolean {
    return !this.hasEverAnswered && this.problem instanceof Unreachable;
  }

  /** Callers that come while a read is under way share it. It never rejects. */
  read(): Promise<void> {
    this.pending ??= this.link
      .read()
      .then(({ reading, own }) => this.record(reading, own))
      .catch((error: unknown) => this.markDown(error instanceof Error ? error : new Error(messageOf(error))))
      .finally(() => (this.pending = undefined));
    return this.pending;
  }

  markLate(): void {
    // A slow attempt to reconnect says less than the failure that led to it.
    this.markDown(this.problem ?? noAnswer());
  }

  markDown(problem: Error): void {
    this.reading = undefined;
    this.problem = problem;
  }

  close(): Promise<void> {
    return this.prober.close();
  }

  private record(reading: Reading, own: NodeLink['usage']): void {
    const { prober } = this;
    if (prober.reading && hasRestarted(prober.reading, reading)) this.ledger = new Ledger();
    this.counters.record(performance.now() / 1000, reading, own);
    [this.reading, this.problem, this.hasEverAnswered] = [reading, undefined, true];
    prober.observe(reading, (this.counters.rates.get('oomErrors') ?? 0) > 0);
    prober.budget.backOff = (this.counters.rates.get('cpuSeconds') ?? 0) > NEAR_FULL_CORE;
  }
}
