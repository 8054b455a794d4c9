// What the commands that look at a live cluster once have in common.
import { UserError } from '../../model/errors.js';
import type { Attendance } from '../../model/settings.js';
import { Watcher } from '../../monitor/watcher.js';
import { targetCluster } from '../from-flags.js';
import { terminalLog } from '../log.js';
import { withProgress } from '../progress.js';
import { type ConnectionFlags, settingsFrom } from '../shared-flags.js';
import { exitOn } from '../signals.js';

/** Enough for every connection to come up or fail for a reason of its own. */
const FIRST_READ_MS = 12_000;

export async function visitCluster<T>(
  target: string,
  flags: ConnectionFlags & { window?: number },
  label: string,
  work: (watcher: Watcher, attendance: Attendance) => Promise<T>,
): Promise<T> {
  // The result says all that the info lines would.
  const log = terminalLog(flags['log.level'] === 'info' ? 'warn' : flags['log.level']);
  const watcher = new Watcher(await targetCluster(target, flags), settingsFrom(flags, flags.window ?? 60_000), log);
  // Whatever the work makes of its closed connections meanwhile is no result.
  let ending: Promise<void> | undefined;
  exitOn({ SIGTERM: 143, SIGHUP: 129 }, () => (ending = watcher.close()));
  const interrupt = new AbortController();
  const onInterrupt = (): void => interrupt.abort();
  try {
    const { problem, unreachable } = await watcher.read(FIRST_READ_MS + flags['redis.timeout']);
    const obstacle = problem ?? unreachable;
    if (obstacle !== undefined) throw new UserError(obstacle);
    process.once('SIGINT', onInterrupt);
    return await withProgress(label, (onProgress) => work(watcher, { onProgress, interrupt: interrupt.signal }));
  } finally {
    process.off('SIGINT', onInterrupt);
    await (ending ? new Promise(() => {}) : watcher.close());
  }
}
