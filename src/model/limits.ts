/** The resources that raise alerts and get causes. */
export const SKEW_RESOURCES = ['memory', 'cpu', 'bandwidth'] as const;
export type SkewResource = (typeof SKEW_RESOURCES)[number];

export const RESOURCES = [...SKEW_RESOURCES, 'keys', 'commands', 'evictions'] as const;
export type Resource = (typeof RESOURCES)[number];

/** What counts as skew. A floor is the smallest excess: bytes, cores and bytes a second. */
export interface Limits {
  threshold: number;
  floors: Record<SkewResource, number>;
}

export const DEFAULT_LIMITS: Limits = {
  threshold: 1.2,
  floors: { memory: 64 * 2 ** 20, cpu: 0.05, bandwidth: 2 ** 20 },
};

/** Skew ends halfway back to even, in ratio or in excess, so that noise around a limit does not flap. */
export function calmLimits({ threshold, floors }: Limits): Limits {
  return {
    threshold: (1 + threshold) / 2,
    floors: { memory: floors.memory / 2, cpu: floors.cpu / 2, bandwidth: floors.bandwidth / 2 },
  };
}

/** The share of `maxmemory` from which a shard counts as full. */
export const FULL = 0.95;
/** The share of `maxmemory` up to which a shard has room. */
export const ROOM = 0.9;
