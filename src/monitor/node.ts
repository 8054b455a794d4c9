import { randomUUID } from 'node:crypto';
import type { Endpoint } from '../model/address.js';
import { UserError } from '../model/errors.js';
import { Relatives } from '../model/keys/masking/relatives.js';
import type { NameContext } from '../model/keys/name.js';
import type { NodeState, Reading } from '../model/reading.js';
import type { Context } from '../model/settings.js';
import { Gate } from '../probes/gate.js';
import type { OnRefusal } from '../probes/permissions.js';
import { NodeLink } from '../redis/link.js';
import { noAnswer, Unreachable } from '../redis/problems.js';
import type { Usage } from '../redis/session.js';
import type { Member } from '../redis/topology.js';
import { Ledger } from '../search/ledger.js';
import { SearchedNode } from '../search/searched-node.js';
import { Routine } from './routine.js';

const NEAR_FULL_CORE = 0.8;

/** A member of a cluster: whether it answers, and its readings over time. */
export class WatchedNode extends SearchedNode {
  readonly link: NodeLink;
  readonly routine: Routine;
  /** Why it did not answer last time. */
  problem?: Error;
  hasEverAnswered = false;
  private current: Member;
  private readonly ownSecret = randomUUID();
  private pending?: Promise<void>;

  constructor(
    member: Member,
    readonly endpoint: Endpoint,
    private readonly context: Context,
    relatives: Relatives,
    onRefusal: OnRefusal,
  ) {
    const { settings, clock } = context;
    const link = new NodeLink(endpoint, member, settings.timeoutMs, clock);
    super(member.address, new Gate(link, settings.budget, clock, onRefusal), relatives, settings);
    [this.link, this.routine, this.current] = [link, new Routine(this, context), member];
    this.member = member;
  }

  get member(): Member {
    return this.current;
  }

  set member(member: Member) {
    this.current = member;
    this.gate.slots = member.cluster?.slots;
  }

  /** Whether its reading is current. */
  get answers(): boolean {
    return this.hasEverAnswered && !this.problem;
  }

  /** Absent while the node is down or loading. */
  get state(): NodeState | undefined {
    return this.answers && !this.reading.loading ? this.latest : undefined;
  }

  /** The secret is one that the other exporter of a pair sees too, and that no metric shows. */
  get names(): NameContext {
    const { runId, replicationId } = this.reading;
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
      .catch((error: unknown) => {
        if (!(error instanceof UserError)) this.context.faults.note(`Reading ${this.address}`, error);
        this.problem =
          error instanceof UserError ? error : new Error('the exporter met a fault of its own; see its log');
      })
      .finally(() => (this.pending = undefined));
    return this.pending;
  }

  markLate(): void {
    // A slow attempt to reconnect says less than the failure that led to it.
    this.problem ??= noAnswer();
  }

  private record(reading: Reading, own: Usage): void {
    const { gate, counters } = this;
    if (counters.record(this.context.clock.now() / 1000, reading, own)) this.ledger = new Ledger();
    [this.problem, this.hasEverAnswered] = [undefined, true];
    gate.isRefusingWrites = (counters.rates.get('oomErrors') ?? 0) > 0;
    gate.budget.backOff = (counters.rates.get('cpuSeconds') ?? 0) > NEAR_FULL_CORE;
  }
}
