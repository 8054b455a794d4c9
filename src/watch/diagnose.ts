import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../errors.js';
import type { ClusterReport } from '../report/model.js';
import type { Watcher } from './watcher.js';

const POLL_MS = 50;

/** Measures for one window, then looks for causes until every search has ended or `interrupt` comes. */
export async function diagnose(
  watcher: Watcher,
  windowMs: number,
  interrupt: AbortSignal,
  onProgress: (done: number, label: string) => void,
): Promise<ClusterReport> {
  const startedAt = performance.now();
  await watcher.sample();
  for (let left = windowMs; left > 0 && !interrupt.aborted; left = startedAt + windowMs - performance.now()) {
    onProgress(1 - left / windowMs, 'Measuring');
    await sleep(Math.min(left, 2 * POLL_MS));
  }
  if (interrupt.aborted)
    throw new UserError('Interrupted while measuring, so there is no result. A shorter --window is quicker.');
  const { problem, shards, nodes } = await watcher.read();
  const silent = nodes.find(({ role, shard, state }) => role === 'primary' && shard !== undefined && state !== 'up');
  if (problem !== undefined) throw new UserError(problem);
  if (silent && shards.length < 2)
    throw new UserError(`No two shards can be compared. Cannot use ${silent.address}: ${silent.problem}.`);
  await watcher.sample();
  // No further reading is taken, so the search's own load cannot show up as skew.
  watcher.investigate();
  for (;;) {
    const report = watcher.report();
    const open = report.findings.filter(({ search }) => search.state === 'searching');
    if (open.length === 0 || interrupt.aborted) return report;
    onProgress(Math.min(...open.map(({ search }) => search.progress)), 'Looking for the cause');
    await sleep(POLL_MS);
  }
}
