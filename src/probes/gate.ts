import { setMaxListeners } from 'node:events';
import type { Clock } from '../model/clock.js';
import { hasSubcommands } from '../model/commands.js';
import { UserError } from '../model/errors.js';
import type { SlotRange } from '../model/keys/slot.js';
import type { Reading } from '../model/reading.js';
import { parseCommandStats, parseProcessCpu } from '../redis/info.js';
import type { NodeLink } from '../redis/link.js';
import { refusalProblem } from '../redis/problems.js';
import { asText, bytesOf, Refusal, type Reply, type Request } from '../redis/reply.js';
import type { Batch, Cost } from './batch.js';
import { Budget } from './budget.js';
import { type Headroom, headroomOf } from './headroom.js';
import { NO_ROOM, type OnRefusal, Permissions, type Probe } from './permissions.js';
import { SlowKeys } from './slow-keys.js';

/** The node cannot serve anyone just now. */
const PASSING = new Set(['LOADING', 'BUSY', 'CLUSTERDOWN', 'MASTERDOWN', 'NOAUTH']);
const COUNTS_A_HIT = /^(OBJECT|TYPE|PTTL|.*LEN|.CARD|ARCOUNT)$/;
const isFound = (reply: Reply | undefined): boolean =>
  reply !== null && !(reply instanceof Refusal) && asText(reply) !== 'none';
const CPU_CLOCK: Request = ['INFO', 'cpu'];
const betweenClocks = (requests: Request[]): Request[] => [CPU_CLOCK, ...requests, CPU_CLOCK];
/** The commands that the gate adds to each call. */
export const COMMANDS_OF_GATE = betweenClocks([]).length;
/** Reading and writing the socket, which lie outside the two clock readings. */
const SOCKET_SECONDS = 40e-6;
/** A proxy may run the two clock readings side by side. */
const LEAST_REQUEST_SECONDS = 0.5e-6;
const FRESH_MS = 2000;
const [FIRST_REST_MS, LONGEST_WAIT_MS, LONGEST_REST_MS] = [250, 1000, 60_000];
/** A call that failed may have kept the node busy all the time, or not at all. */
const MOST_SECONDS_FOR_FAILURE = 1;
/** With less than this to spare, the few commands of the last two seconds may have used it up. */
const TIGHT_BYTES = 2 ** 20;

export interface Answer extends Cost {
  replies: Reply[];
}

/** Sends at once, for work that has its turn. Gives nothing if the server refuses the probe. */
export type Send = (requests: Request[]) => Promise<Answer | undefined>;

/** Both functions run while it is the call's turn, so they know all that earlier calls have shown. */
export interface Call {
  probe: Probe;
  db?: number;
  batch?: Batch;
  /** For at most `count` items. */
  requests(count: number, headroom: Headroom): Request[];
  /** Gives how many items were done, where that is not the number of requests. */
  onAnswer?(answer: Answer): number;
}

/** The only way for a probe to reach a node. It runs one call at a time, within the budget and the node's free memory. */
export class Gate {
  readonly budget: Budget;
  readonly permissions: Permissions;
  readonly slowKeys: SlowKeys;
  slots?: readonly SlotRange[];
  /** The length of the longest key name that was seen on the node. */
  longestName = 0;
  /** The keyspace hits that the node has counted for our questions. */
  hits = 0;
  /** Set while the node answers writes with OOM. */
  isRefusingWrites = false;
  private queue: Promise<unknown> = Promise.resolve();
  private quickestTrip = Infinity;
  private readonly rests = new Map<Probe, { milliseconds: number; until: number }>();
  private readonly commandsRun = new Set<string>();
  private readonly lifetime = new AbortController();
  private unfinished?: Promise<unknown>;

  constructor(
    readonly link: NodeLink,
    share: number,
    readonly clock: Clock,
    onRefusal: OnRefusal,
  ) {
    setMaxListeners(0, this.lifetime.signal);
    this.budget = new Budget(share, clock);
    this.permissions = new Permissions(clock, onRefusal);
    this.slowKeys = new SlowKeys(clock, () => link.reading.usedMemory ?? 0);
  }

  get reading(): Reading {
    return this.link.reading;
  }

  /** The database with the most keys. */
  get mainDb(): number {
    return this.reading.databases[0]?.index ?? 0;
  }

  /** Those with keys, fullest first. An empty node has its first. */
  get databases(): number[] {
    return [this.mainDb, ...this.reading.databases.slice(1).map(({ index }) => index)];
  }

  get headroom(): Headroom {
    return headroomOf(this.reading, this.isRefusingWrites);
  }

  /** The node as it is now, to a second or two. */
  look(): Promise<Reading> {
    return this.inTurn(() => this.refresh());
  }

  /** A fresh reading, with our own share in its counters. */
  read(): ReturnType<NodeLink['read']> {
    return this.inTurn(() => this.link.read('probes'));
  }

  pause(milliseconds: number): Promise<void> {
    return this.clock.sleep(milliseconds, this.lifetime.signal);
  }

  /** Sends the call's requests in one write. Gives nothing if the server refuses the probe. */
  async call(call: Call): Promise<Answer | undefined> {
    const { probe, db = 0, batch } = call;
    return this.alone(probe, async () => {
      if (db !== 0 && this.permissions.isRefused('select')) return undefined;
      const { headroom } = this;
      // A permission is tried with one item.
      if (!this.permissions.permitted[probe]) batch?.restart();
      const requests = call.requests(batch?.size(headroom.callBytes) ?? 1, headroom);
      try {
        if (requests[0] && !(await this.hasRoomFor(requests[0]))) {
          this.permissions.record(probe, NO_ROOM);
          return undefined;
        }
        const answer = await this.send(probe, requests, db);
        const items = (answer && call.onAnswer?.(answer)) ?? requests.length;
        if (answer && items > 0) batch?.learn(items, answer);
        return answer;
      } catch (error) {
        batch?.restart();
        throw error;
      }
    });
  }

  async one(probe: Probe, request: Request, db?: number): Promise<Reply | undefined> {
    return (await this.call({ probe, db, requests: () => [request] }))?.replies[0];
  }

  /** Runs `work` when the budget allows and nothing else runs. After a failure the probe rests, longer each time. */
  async alone<T>(probe: Probe, work: (send: Send) => Promise<T | undefined>): Promise<T | undefined> {
    if (this.permissions.isRefused(probe)) return undefined;
    const rest = this.rests.get(probe);
    const restMs = rest ? rest.until - this.clock.now() : 0;
    // Its caller has other probes to run meanwhile.
    if (restMs > LONGEST_WAIT_MS) throw new UserError('the probe rests after its last failure');
    if (restMs > 0) await this.pause(restMs);
    return this.inTurn(async () => {
      if (this.permissions.isRefused(probe)) return undefined;
      await this.budget.ready(this.lifetime.signal);
      try {
        await this.refresh();
        const result = await work((requests) => this.send(probe, requests, 0));
        this.rests.delete(probe);
        return result;
      } catch (error) {
        const milliseconds = Math.min(LONGEST_REST_MS, rest ? 2 * rest.milliseconds : FIRST_REST_MS);
        this.rests.set(probe, { milliseconds, until: this.clock.now() + milliseconds });
        throw error;
      }
    });
  }

  /**
   * For work that starts something on the server and must clean it up. Closing waits for it, and its `send` waits
   * for its turn but not for the budget.
   */
  toTheEnd<T>(work: (send: (probe: Probe, request: Request) => Promise<Reply | undefined>) => Promise<T>): Promise<T> {
    const done = work(async (probe, request) =>
      this.permissions.isRefused(probe)
        ? undefined
        : (await this.inTurn(() => this.send(probe, [request], 0)))?.replies[0],
    );
    this.unfinished = Promise.allSettled([this.unfinished, done]).then(() => {});
    return done;
  }

  /** Books work that the node did for us, so that it is paced and does not count as the node's load. */
  charge(seconds: number, bytes = 0): void {
    this.link.usage.cpuSeconds += seconds;
    this.budget.spend(seconds, bytes);
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    if (this.unfinished) await this.unfinished;
    this.link.close();
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private async refresh(): Promise<Reading> {
    if (this.clock.now() - this.link.readAt >= FRESH_MS) await this.link.read('probes');
    return this.reading;
  }

  private async hasRoomFor([first, second]: Request): Promise<boolean> {
    const name = first.toLowerCase();
    const command = hasSubcommands(name) ? `${name} ${String(second).toLowerCase()}` : name;
    const isNew = (): boolean => !this.commandsRun.has(command) && !this.commandsRun.has(name);
    if (isNew() && this.headroom.spareBytes < TIGHT_BYTES) {
      const [stats] = (await this.timed([['INFO', 'commandstats']])).replies;
      for (const known of parseCommandStats(asText(stats) ?? '').keys()) this.commandsRun.add(known);
      await this.link.read('probes');
    }
    if (isNew() && !this.headroom.fitsNewCommands) return false;
    this.commandsRun.add(command);
    return true;
  }

  private async send(probe: Probe, requests: Request[], db: number): Promise<Answer | undefined> {
    if (requests.length === 0) return { replies: [], seconds: 0, bytes: 0 };
    const answer = await this.timed(db === 0 ? requests : [['SELECT', db], ...requests, ['SELECT', 0]]);
    const { replies } = answer;
    if (db !== 0) {
      const [selected = null] = [replies.shift(), replies.pop()];
      if (!this.permissions.judge('select', [selected])) return undefined;
    }
    const passing = replies.find((reply) => reply instanceof Refusal && PASSING.has(reply.code));
    if (passing) throw refusalProblem(requests[0]?.[0] ?? '', passing as Refusal);
    return this.permissions.judge(probe, replies) ? answer : undefined;
  }

  /** The round trip and the process's CPU each overstate our cost, by the network and by other threads. The smaller is close. */
  private async timed(requests: Request[]): Promise<Answer> {
    await this.link.prepareProbe();
    const startedAt = this.clock.now();
    const elapsed = (): number => (this.clock.now() - startedAt) / 1000;
    const replies = await this.link.send('probes', betweenClocks(requests)).catch((error: unknown) => {
      this.budget.spend(Math.min(elapsed(), MOST_SECONDS_FOR_FAILURE));
      throw error;
    });
    const roundTrip = elapsed();
    const clocks = [replies.shift() ?? null, replies.pop() ?? null];
    const [before = NaN, after = NaN] = clocks.map((reply) => parseProcessCpu(asText(reply) ?? ''));
    this.quickestTrip = Math.min(this.quickestTrip, roundTrip);
    // Where a proxy hides the CPU, the quickest round trip so far stands for the network's part in this one.
    const work = after > before ? after - before : roundTrip - this.quickestTrip;
    const seconds = Math.min(roundTrip, SOCKET_SECONDS + Math.max(work, requests.length * LEAST_REQUEST_SECONDS));
    const bytes = bytesOf(requests) + bytesOf(replies);
    this.hits += requests.filter(([command], index) => COUNTS_A_HIT.test(command) && isFound(replies[index])).length;
    this.charge(seconds, bytes + bytesOf(clocks));
    return { replies, seconds, bytes };
  }
}
