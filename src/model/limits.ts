import { byResource, RESOURCES, type SkewResource } from './resources.js';

/** What counts as skew. A floor is the smallest excess, in the resource's unit. */
export interface Limits {
  threshold: number;
  floors: Record<SkewResource, number>;
}

export const DEFAULT_LIMITS: Limits = { threshold: 1.2, floors: byResource((resource) => RESOURCES[resource].floor) };

/** Skew ends halfway back to even, in ratio or in excess, so that noise around a limit does not flap. */
export function calmLimits({ threshold, floors }: Limits): Limits {
  return { threshold: (1 + threshold) / 2, floors: byResource((resource) => floors[resource] / 2) };
}

/** The share of `maxmemory` from which a shard counts as full. */
export const FULL = 0.95;
/** The share of `maxmemory` up to which a shard has room. */
export const ROOM = 0.9;

/** An alert with more is not read. */
export const MOST_CULPRITS = 3;
