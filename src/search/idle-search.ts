// Finds the busiest keys by their idle times. Every key in use gets one look, and the quicker it is used the closer it is watched.
import { mayBeInEveryBatch, roughRateOf, withoutPauses } from '../analysis/load/pace.js';
import { LARGE_REPLY_BYTES } from '../analysis/tuning.js';
import { takesKeys } from '../model/commands.js';
import { largest, sumOf } from '../model/compare.js';
import { idOf } from '../model/subject.js';
import type { Pace } from '../model/traffic.js';
import { sharingIdleTimes } from '../probes/key-use.js';
import { Ticks } from '../probes/ticks.js';
import { BusyKeySearch, type Candidate, type Leads } from './busy-keys.js';
import { Race } from './race.js';

/** How many keys are in every look, how many more are kept, and how many may wait for their first look. */
const [WATCHED_ALWAYS, WATCHED_SELDOM, MOST_WAITING] = [32, 256, 4000];
/** These stand for the keys in use that are not kept. */
const SAMPLED = 128;
const MOST_KEPT = WATCHED_ALWAYS + WATCHED_SELDOM + SAMPLED;
/** More cannot all be looked at within a tick. */
const MOST_IN_POOL = 20_000;
/** What a shared integer takes at most, beside its name. */
const SHARED_BYTES = 80;
const MOST_SHARED_WATCHED = 8;
/** During a long scan, a busy key gets so many rounds in a row. */
const RUN_OF_ROUNDS = 8;
/** A key's one look waits for the calls of so much ordinary traffic. */
const LEAST_TRAFFIC_SECONDS = 0.05;

const isNeverUnused = ({ waits }: Candidate): boolean => withoutPauses(waits).every(({ before }) => !before);
const isPromising = ({ waits }: Candidate): boolean =>
  waits.length < RUN_OF_ROUNDS && waits.every(({ before }) => (before?.seconds ?? 0) < 0.012);
const closeLooks = ({ waits }: Candidate): number => waits.filter(({ end }) => end).length;

/** Roughly what a key costs: its uses a second, and more for a large one. */
const weightOf = ({ waits, bytes }: Candidate): number =>
  roughRateOf(withoutPauses(waits)).calls * (1 + bytes / LARGE_REPLY_BYTES);

export class IdleSearch extends BusyKeySearch {
  private readonly ticks = new Ticks(this.gate);
  private readonly sample: Candidate[] = [];
  private readonly dropped = new Set<Candidate>();
  private kept: Candidate[] = [];
  private inUse = 0;
  private shared = 0;
  private tiebreak?: Race<Candidate>;

  constructor(node: BusyKeySearch['node'], leads: Leads) {
    super(node, 'IDLETIME', leads);
  }

  override get isRacing(): boolean {
    return this.tiebreak?.isOver === false;
  }

  override race(): void {
    const isTied = (one: Candidate): boolean =>
      mayBeInEveryBatch(one.waits) && !one.isShared && one.db === this.gate.mainDb;
    this.tiebreak ??= new Race(this.gate, this.ranked().filter(isTied));
  }

  protected override get needsRound(): boolean {
    const { pool } = this;
    if (super.needsRound || pool.size > MOST_IN_POOL) return true;
    const hasLead = this.kept.slice(0, WATCHED_ALWAYS).some(isPromising);
    if (!hasLead && pool.size <= MOST_WAITING) return false;
    const waiting = sumOf(pool.values(), ({ waits }) => Number(waits.length === 0));
    // Where hundreds are that quick, waiting for each would hold the scan up for ever.
    return waiting > MOST_WAITING || (hasLead && pool.size - waiting <= MOST_KEPT);
  }

  protected get hasBacklog(): boolean {
    const all = [...this.pool.values()];
    return all.length > MOST_KEPT || all.some(({ waits }) => waits.length === 0);
  }

  protected async admit(keys: Candidate[]): Promise<void> {
    const tiny = keys.filter(({ key, bytes }) => bytes - key.length <= SHARED_BYTES);
    const shared = new Set(await sharingIdleTimes(this.gate, tiny));
    for (const candidate of keys) {
      candidate.isShared = shared.has(candidate);
      if (candidate.isShared && ++this.shared > MOST_SHARED_WATCHED) continue;
      this.pool.set(idOf(candidate), candidate);
      if (candidate.isShared) continue;
      // Each key so far has the same chance to be in the sample.
      const place = this.inUse++ < SAMPLED ? this.sample.length : Math.floor(Math.random() * this.inUse);
      if (place >= SAMPLED) continue;
      const [replaced] = this.sample.splice(place, 1, candidate);
      if (replaced && this.dropped.delete(replaced)) this.pool.delete(idOf(replaced));
    }
  }

  protected async watch(isFollowing: boolean): Promise<boolean> {
    if (this.tiebreak && this.isRacing) {
      await this.tiebreak.round();
      if (this.isRacing) return true;
    }
    const ranked = this.ranked();
    const always = ranked.slice(0, WATCHED_ALWAYS);
    const seldom = new Set([...ranked.slice(WATCHED_ALWAYS, WATCHED_ALWAYS + WATCHED_SELDOM), ...this.sample]);
    for (const candidate of seldom)
      if (always.includes(candidate) || !this.pool.has(idOf(candidate))) seldom.delete(candidate);
    const once = ranked.slice(WATCHED_ALWAYS).filter((candidate) => !seldom.has(candidate));
    const leastCalls =
      LEAST_TRAFFIC_SECONDS *
      sumOf(this.node.commands.rates ?? [], ([name, { calls }]) => (takesKeys(name) ? calls : 0));
    const waits = await this.ticks.watch({ always, seldom: [...seldom], once: isFollowing ? [] : once, leastCalls });
    if (!waits) return false;
    // A save that began meanwhile has made every key look cold.
    if ((await this.gate.read()).reading.isForked) return true;
    for (const [candidate, wait] of waits) this.note(candidate, wait && [wait]);
    const now = this.ranked();
    this.kept = now.filter(({ waits: own }) => own.length > 0).slice(0, WATCHED_ALWAYS + WATCHED_SELDOM);
    for (const candidate of now.slice(WATCHED_ALWAYS + WATCHED_SELDOM).filter((one) => !isNeverUnused(one))) {
      // A sampled key is dropped for good like any other, or else the sample would not stand for those.
      if (this.sample.includes(candidate)) this.dropped.add(candidate);
      else this.pool.delete(idOf(candidate));
    }
    return true;
  }

  protected weighted(): [Candidate, number][] {
    const { kept } = this;
    const others = this.sample.filter((candidate) => !kept.includes(candidate));
    const weight = Math.max(1, (this.inUse - kept.length) / others.length);
    // Once the scan has met no other key that shares an idle time, the one that it met is the busy one.
    for (const candidate of this.shared === 1 && this.progress === 1 ? kept : []) candidate.isShared = false;
    return [...kept, ...others.filter((one) => this.pool.has(idOf(one)))].map((one, index) => [
      one,
      index < kept.length ? 1 : weight,
    ]);
  }

  /** Where the race has a winner, the rest of the load is known not to lie on any one key. */
  protected override paceOf(candidate: Candidate): Pace {
    const [pace, winners] = [super.paceOf(candidate), this.tiebreak?.winners];
    if (!winners?.size) return pace;
    const won = mayBeInEveryBatch(candidate.waits) ? winners.get(candidate) : undefined;
    if (!won) return { ...pace, mostCalls: pace.calls, mostShare: 0 };
    const allCalls = sumOf(this.node.commands.rates?.values() ?? [], 'calls');
    const calls = won.share * allCalls;
    return { ...pace, calls, error: won.error * allCalls, mostCalls: calls, mostShare: 0 };
  }

  /** After a race's winners, keys that may be as busy as any come first, and take turns. Then those that were measured, and last the new ones. */
  private ranked(): Candidate[] {
    const hasWon = (one: Candidate): boolean => this.tiebreak?.winners.has(one) ?? false;
    const inPool = [...this.pool.values()];
    const all = largest(
      inPool.filter((one) => !this.dropped.has(one) && !hasWon(one)).map((one) => ({ one, weight: weightOf(one) })),
      'weight',
    ).map(({ one }) => one);
    const [unseen, seen] = [all.filter(({ waits }) => waits.length === 0), all.filter(({ waits }) => waits.length > 0)];
    const untried = new Set(seen.filter((one) => isNeverUnused(one) && closeLooks(one) === 0));
    const measured = seen.filter((one) => !untried.has(one));
    return [
      ...inPool.filter(hasWon),
      ...measured.slice(0, WATCHED_ALWAYS / 2),
      ...untried,
      ...measured.slice(WATCHED_ALWAYS / 2),
      ...unseen,
    ];
  }
}
