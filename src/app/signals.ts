import { within } from '../model/deadline.js';

/** A HOTKEYS session lasts a second, and is cleaned up after it. */
const CLEAN_UP_MS = 3000;

/** Ends the program on these signals, once `cleanUp` has left nothing of ours on the servers. */
export function exitOn(
  signals: NodeJS.Signals[],
  cleanUp: () => Promise<unknown>,
  status: (signal: NodeJS.Signals) => number,
): void {
  for (const signal of signals)
    process.once(
      signal,
      () => void within(CLEAN_UP_MS, cleanUp(), () => {}).finally(() => process.exit(status(signal))),
    );
}
