// From how many of the clients' commands pass before a key is used, to the key's share of them.
import { largest, sumOf } from '../../model/compare.js';
import { type Evidence, versus } from '../../model/evidence.js';
import type { Gap, Gaps } from '../../model/traffic.js';
import {
  CLEAR_LEAD,
  OUTRUNNING_CALLS,
  RULED_OUT,
  SMALLEST_SHARE,
  SURE_SHARE_OF_LEADER,
  TICKS_OF_HOPE,
  TWIN_MARGIN,
  WITNESS_ERROR,
} from '../tuning.js';

/** From nearly all calls to one in ten thousand, a tenth apart. */
const SHARES = Array.from({ length: 90 }, (_, index) => 0.99 * 0.9 ** index);

/** The logarithm of the chance of something that was seen, if the key's calls come at random among the others. */
type Sign = (share: number) => number;

interface Bounds {
  least: number;
  likeliest: number;
  most: number;
}

export interface Share {
  share: number;
  error: number;
}

export interface Standings<T> {
  /** They may still have enough of the calls to be named. */
  left: T[];
  /** The others, busiest first. */
  out: T[];
  /** Empty until that is settled. */
  winners: Map<T, Share>;
  /** False once many ticks have shown too little of any key, as they do where each batch is long. */
  hasHope: boolean;
}

function boundsOf(signs: Sign[]): Bounds {
  const logs = SHARES.map((share) => sumOf(signs, (sign) => sign(share)));
  const best = Math.max(...logs);
  const within = (times: number): number[] =>
    SHARES.filter((_, at) => (logs[at] ?? -Infinity) >= best - Math.log(times));
  const [least = 0, likeliest = 1, most = 1] = [
    within(RULED_OUT.below).at(-1),
    within(1)[0],
    within(RULED_OUT.above)[0],
  ];
  return { least, likeliest, most };
}

const signOfGap =
  ({ unused, usedWithin = Infinity }: Gap): Sign =>
  (share) =>
    unused * Math.log(1 - share) + Math.log(1 - (1 - share) ** usedWithin);

/** No count of commands reaches back to the tick. How many keys of known shares were in use by then is the clock. */
function signsOfFirstLook<T>(key: T, gaps: Gaps<T>, witnesses: [T, number][]): Sign[] {
  const others = witnesses.filter(([other]) => other !== key && gaps.has(other));
  const used = others.filter(([other]) => !gaps.get(other));
  if (!gaps.has(key) || used.length === 0) return [];
  const pace = sumOf(others, ([, share]) => share) - sumOf(used, ([, share]) => share) / 2;
  const unusedAt = (share: number): number => (pace / (pace + share)) ** (used.length + 1);
  return [(share) => Math.log(gaps.get(key) ? unusedAt(share) : 1 - unusedAt(share))];
}

/** A key that is in every batch could have any share above the least, so no more than a few times that is assumed. */
function estimateWithin({ least, most }: Bounds): Share {
  const share = Math.min(2.5 * least, Math.sqrt(least * most));
  return { share, error: (share - least) / 2 };
}

/** In how many more ticks one key was used before another than after it. */
function leadOf<T>(key: T, other: T, ticks: Gaps<T>[]): number {
  const usedBy = (gap?: Gap): number => (gap ? gap.unused + (gap.usedWithin ?? 1) : 0);
  const common = ticks.filter((gaps) => gaps.has(key) && gaps.has(other));
  return sumOf(common, (gaps) => Math.sign(usedBy(gaps.get(other)) - usedBy(gaps.get(key))));
}

export function standingsOf<T>(keys: T[], ticks: Gaps<T>[]): Standings<T> {
  const counted = keys.map((key) => ({ key, signs: ticks.flatMap((gaps) => gaps.get(key) ?? []).map(signOfGap) }));
  const witnesses = counted.flatMap(({ key, signs }): [T, number][] => {
    const { least, likeliest, most } = boundsOf(signs);
    return most < least * WITNESS_ERROR ? [[key, likeliest]] : [];
  });
  const all = counted.map(({ key, signs }) => ({
    key,
    ...boundsOf([...signs, ...ticks.flatMap((gaps) => signsOfFirstLook(key, gaps, witnesses))]),
  }));
  const left = all.filter(({ most }) => most >= SMALLEST_SHARE);
  const leading = left.filter(({ key }) => left.every((other) => leadOf(other.key, key, ticks) < CLEAR_LEAD));
  const needed = leading.length === 1 ? SURE_SHARE_OF_LEADER : SMALLEST_SHARE;
  const sure = leading.every((one) => one.least >= needed && estimateWithin(one).share > SMALLEST_SHARE * 1.2)
    ? leading
    : [];
  return {
    left: left.map(({ key }) => key),
    out: largest(all, 'likeliest').flatMap((one) => (left.includes(one) ? [] : [one.key])),
    winners: new Map(sure.map((one) => [one.key, estimateWithin(one)])),
    hasHope: ticks.length < TICKS_OF_HOPE || left.some(({ least }) => least >= SURE_SHARE_OF_LEADER / 2),
  };
}

/** A share is known too loosely to be compared with a twin's, so the peers must be too quiet to have one. */
export function isWorthRacing(evidence: Evidence): boolean {
  const { own, peers } = versus(evidence, ({ rates }) => rates.get('commands'));
  return own >= OUTRUNNING_CALLS && own * SMALLEST_SHARE * Math.SQRT2 > peers * TWIN_MARGIN;
}
