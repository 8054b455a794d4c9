export interface Progress {
  /** `done` runs from 0 to 1. */
  update(done: number, label?: string): void;
  /** Erases the bar. Call it before printing a result or an error. */
  stop(): void;
}

const STEPS = 1000;

/** A bar with an estimate of the time left, on stderr. It shows nothing unless that is a terminal. */
export async function startProgress(firstLabel: string): Promise<Progress> {
  if (!process.stderr.isTTY) return { update: () => {}, stop: () => {} };
  const { SingleBar } = await import('cli-progress');
  const bar = new SingleBar({
    format: '{label} [{bar}] {percentage}%{left}',
    barsize: 24,
    clearOnComplete: true,
    // The library would otherwise switch wrapping off, and Ctrl-C would leave the terminal so.
    linewrap: true,
  });
  const startedAt = performance.now();
  let label = firstLabel;
  bar.start(STEPS, 0, { label, left: '' });
  return {
    update(done, newLabel = label) {
      label = newLabel;
      const share = Math.min(done, 1);
      const seconds = Math.ceil((((performance.now() - startedAt) / 1000) * (1 - share)) / share);
      const time = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
      bar.update(share * STEPS, { label, left: share > 0 ? `, about ${time} left` : '' });
    },
    stop: () => bar.stop(),
  };
}
