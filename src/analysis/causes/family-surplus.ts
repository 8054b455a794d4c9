// How much more a family of keys holds on the node than on a peer.
import { sumOf } from '../../model/compare.js';
import type { Band, Family } from '../../model/keys/families.js';
import { fitsPattern, shapeOf } from '../../model/keys/patterns.js';
import type { Key } from '../../model/keys/name.js';
import { SMALLEST_HOLDING } from '../tuning.js';

export interface Surplus {
  amount: number;
  error: number;
  /** The node's keys that are heavy enough to be part of it, and the same on the peer. */
  own: Band;
  peer: Band;
  /** The peer's keys of that family, however light. */
  peerKeys: number;
}

/** What the node and the peer are measured with. */
export interface Scales {
  /** What the node would have for each unit of the peer's, if nothing were wrong. */
  peerScale: number;
  /** What each key takes beyond its own amount. */
  perKey: number;
}

/** The family of a key or of another node's pattern: the one with its shape, or else the narrowest that it fits. */
export function familyOf(name: Key, families: Family[]): Family | undefined {
  const shape = shapeOf(name);
  const isLearnt = ({ pattern, members }: Family): boolean => members.some(({ key }) => shapeOf(key) !== pattern);
  return (
    families.find(({ pattern }) => pattern === shape) ??
    families
      .filter((family) => fitsPattern(shape, family.pattern) && isLearnt(family))
      .sort((a, b) => b.pattern.length - a.pattern.length)[0]
  );
}

function totalFrom(lowest: number, families: Family[], scale: number, perKey: number): Band {
  const bands = families.flatMap((family) => [...family.bands].flatMap(([at, band]) => (at >= lowest ? [band] : [])));
  const keys = sumOf(bands, 'keys');
  const amount = (sumOf(bands, 'amount') + keys * perKey) * scale;
  return { keys, amount, variance: sumOf(bands, 'variance') * scale ** 2 };
}

/** It takes in ever lighter keys, until what it leaves out could be chance. */
export function surplusOf(family: Family, onPeer: Family[], { peerScale, perKey }: Scales): Surplus {
  const from = (lowest: number): Omit<Surplus, 'peerKeys'> => {
    const [own, peer] = [totalFrom(lowest, [family], 1, perKey), totalFrom(lowest, onPeer, peerScale, perKey)];
    return { amount: own.amount - peer.amount, error: Math.sqrt(own.variance + peer.variance), own, peer };
  };
  const whole = from(-Infinity);
  const parts = [...family.bands.keys()].sort((a, b) => b - a).map(from);
  const surest = Math.max(...parts.map(({ amount, error }) => amount - 2 * error));
  const noiseBeside = ({ error }: Pick<Surplus, 'error'>): number =>
    Math.max(whole.amount * SMALLEST_HOLDING, 2 * Math.sqrt(Math.abs(whole.error ** 2 - error ** 2)));
  const isEnough = (one: Pick<Surplus, 'amount' | 'error'>): boolean =>
    whole.amount - one.amount <= noiseBeside(one) && one.amount - 2 * one.error >= surest * (1 - SMALLEST_HOLDING);
  const part = parts.find(isEnough) ?? whole;
  // The peer's likes of these keys may be a little lighter, and lie in the bands below.
  const isOverstated = part.amount - whole.amount > noiseBeside(part);
  return { ...(isOverstated ? whole : part), own: part.own, peerKeys: whole.peer.keys };
}
