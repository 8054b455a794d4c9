// The search for a node's busiest keys, from what OBJECT shows of their use. It scans once, and then follows them.
import { paceOf } from '../analysis/load/pace.js';
import { largest } from '../model/compare.js';
import { idOf, type KeyFacts, type Place } from '../model/subject.js';
import type { BusyKey, BusyKeys, NameLengths, Pace, Wait } from '../model/traffic.js';
import type { Gate } from '../probes/gate.js';
import { askUse, type Use } from '../probes/key-use.js';
import { Scan } from '../probes/scan.js';
import { addTypes } from '../probes/sizes.js';
import type { SearchedNode } from './searched-node.js';

const SCAN_STEP_MS = 700;
/** The keys that a long scan has found wait for a round this long, or until it has taken the node this much time. */
const [SCAN_RUN_MS, SCAN_RUN_SECONDS] = [5000, 0.15];
const LONGEST_NAME = 1024;
const [ROUNDS_TO_GIVE_UP, MOST_ROUNDS_OF_BACKLOG] = [14, 10];
const WAITS_KEPT = 40;
/** A key that a running scan has only just found may have been quick by chance. */
const FEWEST_WAITS_IN_SCAN = 7;
/** A lock is absent half of the time. */
const MOST_ABSENCES = 4;

export interface Candidate extends KeyFacts {
  waits: Wait[];
  /** In how many rounds in a row it did not exist. */
  absences: number;
  isShared?: boolean;
}

export interface Leads {
  /** They are watched from the start, wherever the scan would come to them. */
  suspects: KeyFacts[];
  nameLengths?: NameLengths;
}

/** A round is about a second of watching. */
export abstract class BusyKeySearch {
  /** Absent until the first round has ended. */
  traffic?: BusyKeys;
  rounds = 0;
  roundsSinceScan = 0;
  /** The server does not show what this needs. */
  isRefused = false;
  scanMs = 0;
  steppedAt: number;
  /** Set while it waits for a child process, during which uses go unrecorded. */
  waitingSince?: number;
  readonly startedAt: number;
  protected readonly gate: Gate;
  protected readonly pool = new Map<string, Candidate>();
  private readonly scan: Scan;
  private stepping?: Promise<void>;
  private hasBegun = false;
  private roundsOfBacklog = 0;
  private lastRound: { at: number; cpuSeconds: number };

  constructor(
    protected readonly node: Pick<SearchedNode, 'gate' | 'commands' | 'relatives'>,
    readonly use: Use,
    private readonly leads: Leads,
  ) {
    this.gate = node.gate;
    this.scan = new Scan(node.gate, { use }, leads.nameLengths);
    this.lastRound = this.moment;
    this.startedAt = this.steppedAt = node.gate.clock.now();
  }

  get progress(): number {
    return this.scan.progress;
  }

  /** After so many rounds, a key that could be named would have shown. */
  get fewestRoundsToGiveUp(): number {
    return this.pool.size === 0 ? 1 : ROUNDS_TO_GIVE_UP;
  }

  /** Whether the keys that are too quick to be timed are being told apart in another way. */
  get isRacing(): boolean {
    return false;
  }

  /** Begins that, unless it has been done. */
  race(): void {}

  /** Callers share a step. One that `isFollowing` scans no further. */
  step(isFollowing: boolean): Promise<void> {
    this.stepping ??= this.advance(isFollowing).finally(() => (this.stepping = undefined));
    return this.stepping;
  }

  /** Takes keys that are in use. */
  protected abstract admit(keys: Candidate[]): Promise<void>;

  /** Whether the scan should give way to a round. */
  protected get needsRound(): boolean {
    const { moment, lastRound } = this;
    const hasRun =
      moment.at - lastRound.at > SCAN_RUN_MS || moment.cpuSeconds - lastRound.cpuSeconds > SCAN_RUN_SECONDS;
    return this.pool.size > 0 && hasRun;
  }

  /** Whether some keys have yet to be told from the busiest. */
  protected abstract get hasBacklog(): boolean;

  /** Gives false if the server refuses. */
  protected abstract watch(isFollowing: boolean): Promise<boolean>;

  /** The keys that count, each with the number that it stands for. */
  protected abstract weighted(): [Candidate, number][];

  protected paceOf({ waits }: Candidate): Pace {
    return paceOf(waits);
  }

  protected note(candidate: Candidate, waits: Wait[] | undefined): void {
    candidate.absences = waits ? 0 : candidate.absences + 1;
    candidate.waits = [...candidate.waits, ...(waits ?? [])].slice(-WAITS_KEPT);
    if (candidate.absences >= MOST_ABSENCES || (!waits && candidate.waits.length === 0))
      this.pool.delete(idOf(candidate));
  }

  private get moment(): BusyKeySearch['lastRound'] {
    return { at: this.gate.clock.now(), cpuSeconds: this.gate.link.usage.cpuSeconds };
  }

  private async advance(isFollowing: boolean): Promise<void> {
    const { gate, scan } = this;
    this.steppedAt = gate.clock.now();
    if (this.isRefused) return;
    this.waitingSince = (await gate.look()).isForked ? (this.waitingSince ?? this.steppedAt) : undefined;
    if (this.waitingSince !== undefined) return gate.pause(SCAN_STEP_MS);
    if (!this.hasBegun && !(await this.begin())) return void (this.isRefused = true);
    const scanEndsAt = this.steppedAt + SCAN_STEP_MS;
    while (!isFollowing && !scan.done && !this.needsRound && gate.clock.now() < scanEndsAt)
      await this.take(await scan.next(0));
    if (!isFollowing && !scan.done) this.scanMs += gate.clock.now() - this.steppedAt;
    if (scan.refused) return void (this.isRefused = true);
    if (!isFollowing && !scan.done && !this.needsRound) return;
    if (!(await this.watch(isFollowing))) return void (this.isRefused = true);
    this.lastRound = this.moment;
    const isWhole =
      scan.done && (this.roundsSinceScan > 0 || !this.hasBacklog || ++this.roundsOfBacklog > MOST_ROUNDS_OF_BACKLOG);
    this.rounds++;
    this.roundsSinceScan += Number(isWhole);
    this.traffic = { busy: await this.describe(isWhole), isWhole };
  }

  /** The permission is tried by itself, since inside a script a refusal would look like one of scripts. */
  private async begin(): Promise<boolean> {
    const anyKey: Place = { key: 'redis-skew-exporter', db: 0 };
    this.hasBegun = (await askUse(this.gate, this.use, [anyKey])) !== undefined;
    if (this.hasBegun) await this.take(this.leads.suspects);
    return this.hasBegun;
  }

  private async take(keys: KeyFacts[]): Promise<void> {
    const unseen = keys.filter(
      (facts) => !facts.wholeName && facts.key.length <= LONGEST_NAME && !this.pool.has(idOf(facts)),
    );
    await this.admit(unseen.map(({ key, db, bytes }) => ({ key, db, bytes, waits: [], absences: 0 })));
  }

  private async describe(isWhole: boolean): Promise<BusyKey[]> {
    // A large key that is never seen in use must not weigh in by its size alone.
    const weighted = this.weighted().filter(
      ([{ waits }, weight]) =>
        waits.length >= (isWhole ? 1 : FEWEST_WAITS_IN_SCAN) && (weight > 1 || waits.some(({ after }) => after)),
    );
    const untyped = weighted.flatMap(([candidate]) => ('type' in candidate ? [] : [candidate]));
    await addTypes(this.gate, untyped);
    this.node.relatives.addSome(untyped.map(({ key }) => key));
    const busy = weighted.map(([candidate, weight]) => {
      const { key, db, bytes, type, isShared } = candidate;
      return { key, db, bytes, type, isShared, weight, ...this.paceOf(candidate) };
    });
    return largest(busy, 'calls');
  }
}
