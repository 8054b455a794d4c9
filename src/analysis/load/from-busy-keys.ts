// From how often keys are used to what they cost. Commands and replies are not seen, so those follow from each key's
// type and size, and are checked against the node's totals.
import { isScript, movesWholeString, takesKeys, worksOn } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { BusyKey, BusyKeys } from '../../model/traffic.js';
import {
  CARRIES,
  COPIED_BYTES_PER_SECOND,
  FEWEST_BYTES_PER_CALL,
  HUGE_VALUE_BYTES,
  SHARE_TO_NAME_KEY,
  SLOWEST_BYTES_PER_SECOND,
} from '../tuning.js';
import { withRestOfCommands } from './from-ranking.js';
import { fromSightings } from './from-sample.js';
import { type Load, type Model, NONE, totalOf, type Totals } from './model.js';

/** Uses at even intervals are timed at up to twice their rate, and a size includes the allocator's rounding. */
const MOST_OVERSTATED = 4;

/** The one key that an expensive command runs on: large enough, used no more than it is called, and never idle while it runs. */
function carrierOf(command: string, { busy, isWhole }: BusyKeys, { calls, seconds } = NONE): BusyKey | undefined {
  const leastBytes = isScript(command) ? 0 : (seconds / calls) * SLOWEST_BYTES_PER_SECOND;
  const fitting = busy.filter(({ type, bytes }) => worksOn(command, type ?? '') && bytes >= leastBytes);
  const carriers = fitting.filter(({ carries }) => (carries.get(command) ?? 0) >= CARRIES);
  const [carrier] = carriers;
  if (!isWhole || !carrier || carriers.length > 1 || carrier.isShared || carrier.calls > MOST_OVERSTATED * calls)
    return undefined;
  // Many keys that are each used seldom could be behind it just as well.
  const seldom = isScript(command)
    ? []
    : fitting.filter((key) => key !== carrier && key.calls < calls * SHARE_TO_NAME_KEY);
  return sumOf(seldom, (key) => key.calls * key.weight) < calls / 2 ? carrier : undefined;
}

function cheapLoadOf(busy: BusyKey, node: Totals, cheap: string[], model: Model): Load {
  const { key, db, bytes: size, type = 'string', calls, error, weight, isShared } = busy;
  const fitting = cheap.filter((command) => worksOn(command, type));
  const own = totalOf(fitting.map((command) => node.commands.get(command) ?? NONE));
  const extra = totalOf(fitting.map((command) => model.extra(command)));
  const allCalls = sumOf(node.commands, ([command, rate]) => (takesKeys(command) ? rate.calls : 0));
  const mostCalls = Math.min(Math.max(busy.mostCalls, busy.mostShare * allCalls), own.calls, calls + extra.calls);
  const allBytes = node.bytesIn + node.bytesOut;
  // A bitmap is a string too, and is never sent whole.
  const inPart = sumOf(fitting, (command) =>
    movesWholeString(command) ? 0 : (node.commands.get(command)?.calls ?? 0),
  );
  const isWhole = type === 'string' && (calls * size <= MOST_OVERSTATED * allBytes || inPart < calls / MOST_OVERSTATED);
  const bytesEach = isWhole ? size : 2 * FEWEST_BYTES_PER_CALL;
  const secondsEach = own.seconds / (own.calls || 1);
  const mostBytes = Math.min(
    mostCalls * size,
    isWhole ? Infinity : node.bytesIn + own.seconds * COPIED_BYTES_PER_SECOND,
  );
  // More calls would move more bytes than the node does.
  const possibleCalls = isWhole ? Math.min(mostCalls, (2 * allBytes) / size) : mostCalls;
  const counted = Math.min(calls, own.calls, isWhole ? allBytes / size : Infinity);
  return {
    key: isShared ? undefined : key,
    db,
    weight,
    isTied: isShared,
    error: error / calls,
    calls: counted,
    seconds: counted * secondsEach,
    bytes: counted * bytesEach,
    most: { calls: possibleCalls, seconds: possibleCalls * secondsEach, bytes: mostBytes },
    isExpensive: false,
    isHugeValue: isWhole && size >= HUGE_VALUE_BYTES,
  };
}

function carriedLoadsOf(keys: BusyKeys, node: Totals, model: Model): Load[] {
  return fromSightings([], node, model).flatMap((load) => {
    const { command = '' } = load;
    const carrier = load.isExpensive && takesKeys(command) && carrierOf(command, keys, node.commands.get(command));
    return carrier ? [{ ...load, key: carrier.key, db: carrier.db, error: 0.1 }] : [];
  });
}

/**
 * `keys` are those of `node`, and `ofSkewed` those of the skewed node. Timing errs alike on both, so a peer's rates get
 * the skewed node's corrections: with its own, a twin that is timed too high would be cut down on the peer alone.
 */
export function fromBusyKeys(keys: BusyKeys, node: Totals, model: Model, ofSkewed = keys): Load[] {
  const { own } = model;
  const cheap = [...own.commands.keys()].filter((command) => takesKeys(command) && !model.isExpensive(command));
  const cheapLoadsOf = ({ busy }: BusyKeys, carried: Load[]): Load[] =>
    busy
      .filter((one) => !carried.some(({ key, db }) => key === one.key && db === one.db))
      .map((one) => cheapLoadOf(one, own, cheap, model));
  const carried = carriedLoadsOf(keys, node, model);
  const unfitted = cheapLoadsOf(keys, carried);
  const basis = keys === ofSkewed ? unfitted : cheapLoadsOf(ofSkewed, carriedLoadsOf(ofSkewed, own, model));
  const fit = (field: 'calls' | 'bytes', total: number): number =>
    Math.min(1, total / (sumOf(basis, (load) => load[field] * (load.weight ?? 1)) || 1));
  const allCalls = sumOf(cheap, (command) => own.commands.get(command)?.calls ?? 0);
  const [callsFit, bytesFit] = [fit('calls', allCalls), fit('bytes', own.bytesIn + own.bytesOut)];
  const fitted = unfitted.map((load) => ({
    ...load,
    calls: load.calls * callsFit,
    seconds: load.seconds * callsFit,
    bytes: load.bytes * bytesFit,
  }));
  return withRestOfCommands([...fitted, ...carried], node, model);
}
