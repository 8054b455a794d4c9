import { within } from '../model/clock.js';

/** A HOTKEYS session lasts a second, and is cleaned up after it. */
const CLEAN_UP_MS = 3000;

/** Ends the program on these signals, once `cleanUp` has left nothing of ours on the servers. */
export function exitOn(statuses: Partial<Record<NodeJS.Signals, number>>, cleanUp: () => Promise<unknown>): void {
  for (const [signal, status] of Object.entries(statuses))
    process.once(signal, () => void within(CLEAN_UP_MS, cleanUp(), () => {}).finally(() => process.exit(status)));
}
