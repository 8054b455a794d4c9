import type { Clock } from './clock.js';
import type { Limits } from './limits.js';
import { Faults, type Log } from './log.js';

export interface Settings {
  limits: Limits;
  rateWindowMs: number;
  /** How long a node may take to answer. */
  timeoutMs: number;
  /** The share of a node's core that probes may use. */
  budget: number;
  trafficSampling: boolean;
}

/** What all parts of one cluster's watch share. */
export interface Context {
  settings: Settings;
  clock: Clock;
  log: Log;
  faults: Faults;
}

/** The person who waits for a command's result. */
export interface Attendance {
  /** Aborted by the first Ctrl-C. The second ends the program. */
  interrupt: AbortSignal;
  /** `done` runs from 0 to 1. */
  onProgress: (done: number, label?: string) => void;
}
