import { setTimeout as sleep } from 'node:timers/promises';

/** Time in milliseconds from an arbitrary start. It never steps, whatever happens to the time of day. */
export interface Clock {
  now(): number;
  /** Rejects once `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export const MONOTONIC: Clock = {
  now: () => performance.now(),
  sleep: (milliseconds, signal) => sleep(milliseconds, undefined, { signal }),
};
