// Finds the keys, tags and groups that set a node apart from a peer.
import { sumOf } from '../../model/compare.js';
import type { Family } from '../../model/keys/families.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import type { Key } from '../../model/keys/name.js';
import { type GroupSubject, type Holding, keyOf, namesOf, tagOf } from '../../model/subject.js';
import { ALIKE, ONE_OF_A_CROWD, SHARE_OF_SHARED_GROUP, SMALLEST_SHARE, SURE_ERRORS } from '../tuning.js';
import { familyOf, type Scales, type Surplus, surplusOf } from './family-surplus.js';
import type { Claim } from './rule.js';
import { type Compared, withoutTwins } from './twins.js';

export interface Holdings {
  /** The heaviest keys and tags. */
  singles: Holding[];
  /** All keys, those too. */
  families: Family[];
}

export interface Yardstick extends Scales {
  excess: number;
  /** A group's amount must be known to this part of the excess. */
  mostError: number;
  /** The pattern is that of a good part of the node's keys. */
  isCommon: (pattern: Key) => boolean;
  /** The surplus lies in so many of them that naming the pattern would say nothing. */
  isVague: (pattern: Key, surplus: Surplus) => boolean;
}

export interface Standouts {
  /** Each is sure and heavy enough to be named. */
  claims: Claim[];
  /** What families hold beyond the peer's, and that no claim covers. */
  spread: number;
  /** Keys that the evidence does not tell apart went into a group, or unnamed. */
  hasTie: boolean;
}

export const isWeighty = ({ amount, error = 0 }: Holding, excess: number): boolean =>
  amount >= excess * SMALLEST_SHARE && amount - error >= (excess * SMALLEST_SHARE) / Math.SQRT2;

/** Which of two like keys has the twin is a matter of chance. */
function isTied(one: Compared, kin: Compared[]): boolean {
  const isLike = ({ whole, error = 0 }: Compared): boolean =>
    Math.abs(one.whole - whole) < Math.max((ALIKE - 1) * Math.min(one.whole, whole), one.error ?? 0, error);
  return one.isTied || kin.some((other) => other !== one && other.amount < other.whole / 2 && isLike(other));
}

function isGroup(pattern: Key, surplus: Surplus, { excess, mostError, isCommon, isVague }: Yardstick): boolean {
  const { amount, error, own, peer } = surplus;
  if (own.keys < 2 || amount < excess * SMALLEST_SHARE || error > excess * mostError) return false;
  // The families that every shard has differ a little by chance.
  const isShared = peer.amount > own.amount / 2 || isCommon(pattern);
  return (!isShared || amount >= excess * SHARE_OF_SHARED_GROUP) && !isVague(pattern, surplus);
}

function subjectOf({ pattern, members: all }: Family, count: number, named: Compared[]): GroupSubject {
  const members = all.filter(({ key }) => !named.some((one) => keyOf(one) === key)).slice(0, count);
  const [db, ...others] = new Set(members.map((member) => member.db));
  return { kind: 'group', pattern, count, members: namesOf(members), db: others.length === 0 ? db : undefined };
}

export function standoutsOf(own: Holdings, peer: Holdings, yardstick: Yardstick): Standouts {
  const { excess } = yardstick;
  const singles = withoutTwins(own.singles, peer.singles, excess);
  const named = new Set(singles.filter((single) => isWeighty(single, excess)));
  const heavyTags = singles.filter(({ whole }) => whole >= excess * SMALLEST_SHARE).flatMap((one) => tagOf(one) ?? []);
  const isUnderHeavyTag = ({ key }: { key: Key }): boolean => heavyTags.includes(hashTagOf(key) ?? '');
  const families = own.families.filter(({ bands }) => sumOf(bands.values(), 'amount') >= (excess * SMALLEST_SHARE) / 4);
  const ofSingles = singles.map((single) => single.subject.kind === 'key' && familyOf(single.subject.key, families));
  const ofPeers = peer.families.map(({ pattern }) => familyOf(pattern, families));
  const result: Standouts = { claims: [], spread: 0, hasTie: false };
  for (const family of families.filter(({ members }) => 2 * members.filter(isUnderHeavyTag).length <= members.length)) {
    const kin = singles.filter((_, index) => ofSingles[index] === family);
    const onPeer = peer.families.filter((_, index) => ofPeers[index] === family);
    const surplus = surplusOf(family, onPeer, yardstick);
    const without = (alone: Compared[]): Surplus => ({
      ...surplus,
      amount: surplus.amount - sumOf(alone, 'amount'),
      error: Math.sqrt(Math.max(0, surplus.error ** 2 - sumOf(alone, ({ error = 0 }) => error ** 2))),
      own: { ...surplus.own, keys: surplus.own.keys - alone.length },
    });
    const tied = kin.filter((one) => named.has(one) && isTied(one, kin));
    const distinct = kin.filter((one) => named.has(one) && !tied.includes(one));
    const leading = distinct.filter(({ amount }) => amount >= surplus.amount * ONE_OF_A_CROWD);
    const isNamed = (rest: Surplus): boolean =>
      (tied.length > 0 || rest.amount > SURE_ERRORS * rest.error) && isGroup(family.pattern, rest, yardstick);
    const alone = isNamed(without(leading)) ? leading : distinct;
    for (const one of kin) if (!alone.includes(one)) named.delete(one);
    const rest = without(alone);
    result.hasTie ||= tied.length > 0;
    if (!isNamed(rest)) {
      result.spread += rest.amount > SURE_ERRORS * rest.error ? rest.amount : 0;
      continue;
    }
    result.claims.push({ subject: subjectOf(family, Math.round(rest.own.keys), alone), amount: rest.amount });
  }
  const alone = [...named].filter((one) => !one.isTied).map(({ subject, amount }) => ({ subject, amount }));
  return { ...result, claims: [...alone, ...result.claims] };
}
