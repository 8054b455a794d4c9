import type { Clock } from '../model/clock.js';
import type { Log } from '../model/log.js';
import { Refusal, type Reply } from '../redis/reply.js';

/** Each probe, and what is lost without it. */
const PROBES = {
  memory_usage: 'keys cannot be sized, so no big key or tag can be named',
  memory_samples: 'keys with uneven elements may be undersized',
  randomkey: 'keys are sampled with SCAN',
  scan: 'keys cannot be scanned',
  scan_type: 'a search scans keys of every type',
  script_read_only: 'EVAL is tried',
  script: 'keys are scanned by pipeline, with more traffic',
  size_in_script: 'keys are scanned by pipeline, with more traffic',
  select: 'only database 0 is searched',
  key_type: 'keys are shown without type or length',
  key_encoding: 'keys are shown without encoding',
  key_ttl: 'keys are shown without expiry',
  key_length: 'keys are shown without length',
  slot_counts: 'crowded slots are found by sampling',
  slot_keys: 'hash tags are sized by sampling',
  slot_stats: 'slots are counted one by one',
  slot_memory: 'big keys are found by scanning',
  slot_load: 'busy slots are not known',
  idle_time: 'hot keys may go unnamed',
  first_uses: 'a hot key on a saturated node may go unnamed',
  frequency: 'hot keys may go unnamed',
  shared_values: 'a hot key with a very small value may go unnamed',
  keysizes: 'a search scans keys of every type',
  commandstats: 'no expensive command can be named',
  slowlog: 'slow commands are not read',
  client_list: 'no client can be named',
  client_id: 'no client can be named on a node with very many',
  channels: 'no channel can be named',
  stream_groups: 'the advice for a stream cannot follow its consumers',
  commandlog: 'large replies are not read',
  hotkeys: 'hot keys are found by their idle times, which takes a scan',
  hotkeys_reset: 'a few KiB stay on the server after HOTKEYS',
  traffic_sample: 'hot keys may go unnamed',
};
export type Probe = keyof typeof PROBES;

/** The best first. EVAL_RO cannot write whatever the script says, but Redis 6.2 lacks it. */
export const SCRIPT_PROBES = [
  { probe: 'script_read_only', bySource: 'EVAL_RO', byDigest: 'EVALSHA_RO' },
  { probe: 'script', bySource: 'EVAL', byDigest: 'EVALSHA' },
] as const;

export type OnRefusal = (probe: Probe, level: keyof Log, message: string) => void;

/** In place of an error code, where we did not send the probe. */
export const NO_ROOM = 'no room';
const REASONS: Record<string, string> = {
  NOPERM: 'is not permitted by the ACL (see docs/access.md)',
  [NO_ROOM]: 'is held back, since the node is so near its maxmemory that a new command could make writes fail',
};
const RETRY_REFUSED_MS = 5 * 60_000;
/** These say nothing of what the server would do with the next such request. */
const ABOUT_THE_REQUEST = /already in progress|must be stopped|stop tracking|non local key/i;

/** Which probes a node runs, as far as they were tried. */
export class Permissions {
  readonly permitted: Partial<Record<Probe, boolean>> = {};
  private readonly refusedAt = new Map<Probe, number>();

  constructor(
    private readonly clock: Clock,
    private readonly onRefusal: OnRefusal,
  ) {}

  /** The best command that has run a script of ours. */
  get evalCommand(): string | undefined {
    return SCRIPT_PROBES.find(({ probe }) => this.permitted[probe])?.bySource;
  }

  isRefused(probe: Probe): boolean {
    return this.permitted[probe] === false && this.clock.now() - (this.refusedAt.get(probe) ?? 0) < RETRY_REFUSED_MS;
  }

  /** `refusal` is the server's error code, or nothing when it ran the probe. */
  record(probe: Probe, refusal?: string): void {
    const isNews = this.permitted[probe] !== false;
    this.permitted[probe] = refusal === undefined;
    if (refusal === undefined) return;
    this.refusedAt.set(probe, this.clock.now());
    const reason = REASONS[refusal];
    const message = `The probe ${probe} ${reason ?? 'is not available'}: ${PROBES[probe]}.`;
    if (isNews) this.onRefusal(probe, reason ? 'warn' : 'info', message);
  }

  /** Records what the replies show, and says whether the probe ran. Each NOPERM lands in the ACL log, so one is enough. */
  judge(probe: Probe, replies: Reply[]): boolean {
    const errors = replies.filter((reply) => reply instanceof Refusal && !ABOUT_THE_REQUEST.test(reply.text));
    const codes = errors.map((error) => (error as Refusal).code);
    const isUnknown = codes.length === replies.length && codes.every((code) => code === 'ERR');
    const refusal = codes.includes('NOPERM') ? 'NOPERM' : isUnknown ? 'ERR' : undefined;
    this.record(probe, refusal);
    return refusal === undefined;
  }
}
