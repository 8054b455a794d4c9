import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../log.js';
import { parseProcessCpu, type Reading } from '../redis/info.js';
import type { NodeLink } from '../redis/link.js';
import { refusalProblem } from '../redis/problems.js';
import { asText, Refusal, type Reply, type Request } from '../redis/reply.js';
import type { SlotRange } from '../redis/cluster-nodes.js';
import { Budget } from './budget.js';

/** Each probe, and what is lost without it. */
const PROBES = {
  memory_usage: 'keys cannot be sized, so no big key or tag can be named',
  memory_samples: 'keys with uneven elements may be undersized',
  randomkey: 'keys are sampled with SCAN',
  scan: 'keys cannot be walked',
  scan_type: 'a hunt walks keys of every type',
  script_read_only: 'EVAL is tried',
  script: 'keys are walked by pipeline, with more traffic',
  size_in_script: 'keys are walked by pipeline, with more traffic',
  select: 'only database 0 is searched',
  key_type: 'keys are shown without type or length',
  key_encoding: 'keys are shown without encoding',
  key_ttl: 'keys are shown without expiry',
  key_length: 'keys are shown without length',
  slot_counts: 'crowded slots are found by sampling',
  slot_keys: 'hash tags are sized by sampling',
  slot_stats: 'slots are counted one by one',
  slot_memory: 'big keys are found by walking',
  slot_load: 'busy slots are not known',
  idle_time: 'the busy key of a busy slot is not known',
  keysizes: 'a hunt walks keys of every type',
  commandstats: 'no expensive command can be named',
  slowlog: 'slow commands are not read',
  commandlog: 'large replies are not read',
  hotkeys: 'hot keys are found by sampling traffic',
  traffic_sample: 'hot keys may go unnamed',
};
export type Probe = keyof typeof PROBES;

const RETRY_REFUSED_MS = 5 * 60_000;
/** The node cannot serve anyone just now. */
const PASSING = new Set(['LOADING', 'BUSY', 'CLUSTERDOWN', 'MASTERDOWN', 'NOAUTH']);
const LASTING = /^(NOPERM|ERR)$/;
const ABOUT_THE_REQUEST = /already in progress/;
const CLOCK: Request = ['INFO', 'cpu'];
/** Reading and writing the socket, which lie outside the two clock readings. */
const SOCKET_SECONDS = 40e-6;
/** A proxy may run the two clock readings side by side. */
const LEAST_REQUEST_SECONDS = 0.5e-6;
/** Traffic is charged at this rate, which keeps a default hunt under half of the default bandwidth floor. */
const BYTES_PER_SECOND_OF_WORK = 24 * 2 ** 20;

export class Prober {
  /** Seconds of the node's CPU that the last call took. */
  lastCost = 0;
  readonly budget: Budget;
  /** The node as last read. */
  reading?: Reading;
  slots?: readonly SlotRange[];
  /** For each probe that was tried. */
  readonly permitted: Partial<Record<Probe, boolean>> = {};
  private quickestTrip = Infinity;
  private readonly refusedAt = new Map<Probe, number>();

  constructor(
    readonly link: NodeLink,
    share: number,
    readonly signal: AbortSignal,
    private readonly onRefusal: (probe: Probe, level: keyof Log, message: string) => void,
  ) {
    this.budget = new Budget(share);
  }

  /** The database with the most keys. */
  get mainDb(): number {
    return this.reading?.databases[0]?.index ?? 0;
  }

  isRefused(probe: Probe): boolean {
    return this.permitted[probe] === false && Date.now() - (this.refusedAt.get(probe) ?? 0) < RETRY_REFUSED_MS;
  }

  /** `refusal` is the server's error code, or nothing when it ran the probe. */
  record(probe: Probe, refusal?: string): void {
    const isNews = refusal !== undefined && this.permitted[probe] !== false;
    this.permitted[probe] = refusal === undefined;
    if (refusal !== undefined) this.refusedAt.set(probe, Date.now());
    const reason = refusal === 'NOPERM' ? 'is not permitted by the ACL (see docs/access.md)' : 'is not available';
    if (isNews)
      this.onRefusal(probe, refusal === 'NOPERM' ? 'warn' : 'info', `The probe ${probe} ${reason}: ${PROBES[probe]}.`);
  }

  pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.signal });
  }

  /** Sends the requests in one write, when the budget allows. Gives nothing if the server refuses the probe. */
  async run(probe: Probe, requests: Request[], db = 0): Promise<Reply[] | undefined> {
    if (this.isRefused(probe) || (db !== 0 && this.isRefused('select'))) return undefined;
    if (requests.length === 0) return [];
    const replies = await this.timed(db === 0 ? requests : [['SELECT', db], ...requests, ['SELECT', 0]]);
    if (db !== 0) {
      const [selected] = [replies.shift(), replies.pop()];
      if (!this.judge('select', [selected ?? null])) return undefined;
    }
    const passing = replies.find((reply) => reply instanceof Refusal && PASSING.has(reply.code));
    if (passing) throw refusalProblem(requests[0]?.[0] ?? '', passing as Refusal);
    return this.judge(probe, replies) ? replies : undefined;
  }

  async one(probe: Probe, request: Request, db?: number): Promise<Reply | undefined> {
    return (await this.run(probe, [request], db))?.[0];
  }

  /** Books work that the node did for us, so that it is paced and does not count as the node's load. */
  charge(seconds: number, bytes = 0): void {
    this.link.usage.cpuSeconds += seconds;
    this.budget.spend(Math.max(seconds, bytes / BYTES_PER_SECOND_OF_WORK));
  }

  private judge(probe: Probe, replies: Reply[]): boolean {
    const isLasting = (reply: Reply): boolean =>
      reply instanceof Refusal && LASTING.test(reply.code) && !ABOUT_THE_REQUEST.test(reply.text);
    const refused = replies.every(isLasting);
    this.record(probe, refused ? (replies[0] as Refusal).code : undefined);
    return !refused;
  }

  /** The round trip and the process's CPU each overstate our cost, by the network and by other threads. The smaller is close. */
  private async timed(requests: Request[]): Promise<Reply[]> {
    await this.budget.ready(this.signal);
    await this.link.prepareProbe();
    const { usage } = this.link;
    const [startedAt, bytesBefore] = [performance.now(), usage.bytesIn + usage.bytesOut];
    const replies = await this.link.probe([CLOCK, ...requests, CLOCK]);
    const roundTrip = (performance.now() - startedAt) / 1000;
    const [before = NaN, after = NaN] = [replies.shift(), replies.pop()].map((reply) =>
      parseProcessCpu(asText(reply) ?? ''),
    );
    this.quickestTrip = Math.min(this.quickestTrip, roundTrip);
    // Where a proxy hides the CPU, the quickest round trip so far stands for the network's part in this one.
    const work = after > before ? after - before : roundTrip - this.quickestTrip;
    this.lastCost = Math.min(roundTrip, SOCKET_SECONDS + Math.max(work, requests.length * LEAST_REQUEST_SECONDS));
    this.charge(this.lastCost, usage.bytesIn + usage.bytesOut - bytesBefore);
    return replies;
  }
}
