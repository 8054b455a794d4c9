import type { Attendance } from '../model/settings.js';

const STEPS = 1000;

/** Shows a bar with an estimate of the time left while `work` runs, on stderr, if that is a terminal. */
export async function withProgress<T>(
  label: string,
  work: (onProgress: Attendance['onProgress']) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return work(() => {});
  const { SingleBar } = await import('cli-progress');
  const bar = new SingleBar({
    format: '{label} [{bar}] {percentage}%{left}',
    barsize: 24,
    clearOnComplete: true,
    // The library would otherwise switch wrapping off, and Ctrl-C would leave the terminal so.
    linewrap: true,
  });
  const startedAt = performance.now();
  bar.start(STEPS, 0, { label, left: '' });
  return work((done, stage = label) => {
    const share = Math.min(done, 1);
    const seconds = Math.ceil((((performance.now() - startedAt) / 1000) * (1 - share)) / share);
    const time = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    bar.update(share * STEPS, { label: stage, left: share > 0 ? `, about ${time} left` : '' });
  }).finally(() => bar.stop());
}
