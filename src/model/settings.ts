import type { KeyNameStyle } from './keys/name.js';
import type { Limits } from './limits.js';

export interface Settings {
  limits: Limits;
  rateWindowMs: number;
  /** How long a node may take to answer. */
  timeoutMs: number;
  /** The share of a node's core that probes may use. */
  budget: number;
  trafficSampling: boolean;
  /** For the log. */
  keyNames: KeyNameStyle;
}
