// Idle times show that a key is busy, but not how many calls come in one burst, nor how much of a collection is read.
// What the measured rates leave of the excess goes to a key only if no other could have it.
import { largest, sumOf } from '../../model/compare.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import { shapeOf } from '../../model/keys/patterns.js';
import { keyOf } from '../../model/subject.js';
import type { Traffic } from '../../model/traffic.js';
import type { Standouts } from '../causes/standouts.js';
import type { Compared } from '../causes/twins.js';
import { ROOM_FOR_REMAINDER, SMALLEST_SHARE, SPREAD_ERROR, SURE_PART } from '../tuning.js';
import type { LoadComparison } from './comparison.js';
import type { Load, Work } from './model.js';

interface Remainder {
  amount: number;
  /** The node's keys and tags beside a peer's. */
  compared: Compared[];
  isWhole: boolean;
  costOf: (work: Work) => number;
}

/** The keys that have room for it. One that a peer has too is passed over. */
function holdersOf(loads: Load[], { amount, compared, costOf }: Remainder): Load[] {
  const cancelled = new Set(compared.filter((one) => one.hasTwin && one.amount === 0).map(keyOf));
  const isUnmatched = ({ key }: Load): boolean => key === undefined || !cancelled.has(key);
  // A remainder that is smaller than a key's measured load is most likely the error of that.
  const heavy = loads.filter((load) => isUnmatched(load) && costOf(load) >= amount);
  if (heavy.length > 0) return heavy.length === 1 ? heavy : [];
  const roomy = loads.filter((load) => load.most && costOf(load.most) - costOf(load) >= amount * ROOM_FOR_REMAINDER);
  const quickest = largest(roomy, 'calls')[0]?.calls ?? 0;
  // A key with that many calls is in every burst, but a large collection needs only a few.
  const quick = roomy.filter((load) => load.calls >= quickest / 3 || load.bytes < (load.most?.bytes ?? 0) / 100);
  return quick.filter(isUnmatched);
}

/** Holders that are several must be of one tag or pattern, and then share it as a whole. */
function withRemainder(loads: Load[], holders: Load[], { amount, isWhole, costOf }: Remainder): Load[] | undefined {
  const kinds = (kindOf: (key: string) => string | undefined): number =>
    new Set(holders.map(({ key = '' }) => kindOf(key) ?? key)).size;
  if (holders.length === 0 || Math.min(kinds(shapeOf), kinds(hashTagOf)) > 1 || holders.some(({ isTied }) => isTied))
    return undefined;
  const each = amount / holders.length;
  if (!isWhole && holders.some((load) => costOf(load) < SURE_PART * (costOf(load) + each))) return undefined;
  return loads.map((load) => {
    if (!holders.includes(load) || !load.most) return load;
    const part = Math.min(1, each / Math.max(costOf(load.most) - costOf(load), Number.MIN_VALUE));
    const raised = (field: keyof Work): number =>
      load[field] + part * Math.max(0, (load.most?.[field] ?? 0) - load[field]);
    const work = { calls: raised('calls'), seconds: raised('seconds'), bytes: raised('bytes') };
    return { ...load, ...work, error: (load.error * costOf(load)) / costOf(work), isTied: holders.length > 1 };
  });
}

/** What stands out among the cheap calls, which have `amount` of the excess to explain. `unseen` is what they leave. */
export function standoutsWithin(
  amount: number,
  comparison: LoadComparison,
  traffic: Traffic,
): Standouts & { loads: Load[]; unseen: number } {
  const { model, costOf, cheapLoads, unmeasured, excess, messages } = comparison;
  const among = (loads: Load[]): Standouts & { loads: Load[]; unseen: number } => {
    const standouts = comparison.standoutsAmong(loads);
    // The ordinary traffic of a peer that was not measured is part of the spread here.
    const spread = Math.max(0, standouts.spread - unmeasured);
    return { ...standouts, spread, loads, unseen: amount - sumOf(standouts.claims, 'amount') - spread };
  };
  const measured = among(cheapLoads);
  const ofMisses = costOf({ calls: model.surplus('misses'), seconds: 0, bytes: 0 });
  // What may be messages to subscribers is no key's for being left over.
  const ofMessages = messages ? costOf(messages.most) - costOf(messages.sure) : 0;
  const left = measured.unseen - ofMisses - ofMessages;
  if (!('busy' in traffic) || left < Math.max(excess * SMALLEST_SHARE, (measured.spread + ofMisses) * SPREAD_ERROR))
    return measured;
  const remainder = { amount: left, compared: comparison.compared, isWhole: traffic.isWhole, costOf };
  const holders = holdersOf(cheapLoads, remainder);
  const raised = withRemainder(cheapLoads, holders, remainder);
  return raised ? among(raised) : { ...measured, hasTie: measured.hasTie || holders.length > 1 };
}
