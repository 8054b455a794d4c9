// What the commands that look at a live cluster once have in common.
import { constants } from 'node:os';
import { UserError } from '../../model/errors.js';
import { DEFAULT_LIMITS } from '../../model/limits.js';
import type { Settings } from '../../model/settings.js';
import { Watcher } from '../../monitor/watcher.js';
import type { ConnectionFlags } from '../flags.js';
import { targetCluster } from '../from-flags.js';
import { terminalLog } from '../log.js';
import { type Progress, startProgress } from '../progress.js';
import { exitOn } from '../signals.js';

export interface Visit {
  watcher: Watcher;
  progress: Progress;
  /** Aborted by the first Ctrl-C. The second ends the program. */
  interrupt: AbortSignal;
}

/** Enough for every connection to come up or fail for a reason of its own. */
const FIRST_READ_MS = 12_000;

export async function visitCluster<T>(
  target: string,
  flags: ConnectionFlags,
  settings: Partial<Settings>,
  work: (visit: Visit) => Promise<T>,
): Promise<T> {
  const level = flags['log.level'];
  const watcher = new Watcher(
    await targetCluster(target, flags),
    {
      limits: DEFAULT_LIMITS,
      rateWindowMs: 60_000,
      timeoutMs: flags['redis.timeout'],
      budget: flags['scan.budget'],
      trafficSampling: false,
      ...settings,
    },
    // The result says all that the info lines would.
    terminalLog(level === 'info' ? 'warn' : level),
  );
  // Whatever the work makes of its closed connections meanwhile is no result.
  let ending: Promise<void> | undefined;
  exitOn(
    ['SIGTERM', 'SIGHUP'],
    () => (ending = watcher.close()),
    (signal) => 128 + constants.signals[signal],
  );
  const interrupt = new AbortController();
  const onInterrupt = (): void => interrupt.abort();
  let progress: Progress | undefined;
  try {
    const { problem, unreachable } = await watcher.read(FIRST_READ_MS + flags['redis.timeout']);
    const obstacle = problem ?? unreachable;
    if (obstacle !== undefined) throw new UserError(obstacle);
    process.once('SIGINT', onInterrupt);
    progress = await startProgress('Connecting');
    return await work({ watcher, progress, interrupt: interrupt.signal });
  } finally {
    process.off('SIGINT', onInterrupt);
    progress?.stop();
    await (ending ? new Promise(() => {}) : watcher.close());
  }
}
