import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Time in milliseconds from an arbitrary start. It never steps, whatever happens to the time of day. */
export interface Clock {
  now(): number;
  /** Rejects once `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  /** Gives up the core for the shortest time that the system allows. No timer is shorter than a millisecond. */
  nap(): Promise<void>;
}

const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

export const MONOTONIC: Clock = {
  now: () => performance.now(),
  sleep: (milliseconds, signal) => sleep(milliseconds, undefined, { signal }),
  nap: () => nextTurn().then(() => void Atomics.wait(NEVER_SET, 0, 0, 0.001)),
};

/** Settles like `work`, or else with what `late` returns or throws once the time is up. */
export function within<T>(milliseconds: number, work: Promise<T>, late: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    let done = false;
    const giveUp = (): void => {
      try {
        if (!done) resolve(late());
      } catch (error) {
        reject(error);
      }
    };
    // Timers run before sockets are read. Waiting a turn keeps a stall of our own from looking like the server's.
    const timer = setTimeout(() => setImmediate(giveUp), milliseconds);
    const finish = (): void => {
      done = true;
      clearTimeout(timer);
    };
    work.then(finish, finish);
    work.then(resolve, reject);
  });
}
