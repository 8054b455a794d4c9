import { UserError } from '../model/errors.js';
import { type ClusterReport, silentPrimaries } from '../model/report.js';
import type { Attendance } from '../model/settings.js';
import { findOpenSlots } from './open-slots.js';
import type { Watcher } from './watcher.js';

const POLL_MS = 50;
const [RETRIES, RETRY_MS] = [3, 500];

const isComplete = (report: ClusterReport): boolean =>
  silentPrimaries(report).length === 0 && report.shards.every(({ measures }) => measures.cpu || !measures.memory);

/** Measures for one window, then looks for causes until every search has ended or `interrupt` comes. */
export async function diagnose(watcher: Watcher, { interrupt, onProgress }: Attendance): Promise<ClusterReport> {
  const [{ clock }, windowMs] = [watcher.context, watcher.context.settings.rateWindowMs];
  const startedAt = clock.now();
  await watcher.sample();
  for (let left = windowMs; left > 0 && !interrupt.aborted; left = startedAt + windowMs - clock.now()) {
    onProgress(1 - left / windowMs);
    await clock.sleep(Math.min(left, 2 * POLL_MS));
  }
  if (interrupt.aborted)
    throw new UserError('Interrupted while measuring, so there is no result. A shorter --window is quicker.');
  let closing = await watcher.read();
  // The shard that is too busy to answer may be the very one that is skewed.
  for (let retries = 0; retries < RETRIES && !isComplete(closing); retries++)
    closing = await clock.sleep(RETRY_MS).then(() => watcher.read());
  if (closing.problem !== undefined) throw new UserError(closing.problem);
  const [openSlots] = await Promise.all([findOpenSlots(watcher.roster), watcher.sample()]);
  // No further ratios are taken, so the search's own load cannot show up as skew.
  watcher.search();
  for (;;) {
    const report = watcher.report();
    const open = report.findings.filter(({ search }) => search.state === 'searching');
    if (open.length === 0 || interrupt.aborted) return { ...report, openSlots };
    onProgress(Math.min(...open.map(({ search }) => search.progress)), 'Looking for the cause');
    await clock.sleep(POLL_MS);
  }
}
