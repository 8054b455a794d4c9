// From how long a key waited for its next use, time after time, to how often it is used.
import { median, sumOf } from '../../model/compare.js';
import type { Pace, Poll, Wait } from '../../model/traffic.js';
import {
  ALIKE,
  FEWEST_CLOSE_WAITS,
  LOOK_COMES_FIRST,
  PASSED_OVER_CALLS,
  PAUSE_SECONDS,
  PAUSE_TIMES,
  SHORTEST_STEP_SECONDS,
  TICKS_OF_DOUBT,
} from '../tuning.js';

/** Uses a second, from one in a hundred seconds to a million, a fifth apart. */
const RATES = Array.from({ length: 101 }, (_, index) => 0.01 * 10 ** (index * 0.08));
const UNLIKELY = 0.025;

type Rate = Pick<Pace, 'calls' | 'error' | 'mostCalls'>;

const callsBy = (poll?: Poll): number => sumOf(poll?.commands.values() ?? [], 'calls');
const secondsUnused = ({ before }: Wait): number => before?.seconds ?? 0;

/** The chance of this wait, for a key whose uses come at random. */
function chanceOf({ lead, before, after }: Wait, rate: number): number {
  const overLead = lead > 0 ? -Math.expm1(-rate * lead) / (rate * lead) : 1;
  const unusedAtFirst = LOOK_COMES_FIRST + (1 - LOOK_COMES_FIRST) * overLead;
  if (!before) return 1 - unusedAtFirst * Math.exp(-rate * (after?.seconds ?? 0));
  const thenUsed = after ? -Math.expm1(-rate * (after.seconds - before.seconds)) : 1;
  return unusedAtFirst * Math.exp(-rate * before.seconds) * thenUsed;
}

/** A client that pauses now and then is no slower for it. Only three pauses in a row show that the key has cooled. */
export function withoutPauses(waits: Wait[]): Wait[] {
  const usual = median(waits.map((wait) => wait.after?.seconds ?? secondsUnused(wait)));
  const isPause = (wait: Wait): boolean => secondsUnused(wait) > Math.max(PAUSE_SECONDS, PAUSE_TIMES * usual);
  const latest = waits.slice(-3);
  return latest.every(isPause) ? latest : waits.filter((wait) => !isPause(wait));
}

/** As far as the looks show, the key may be in every batch of the node's clients. */
export const mayBeInEveryBatch = (waits: Wait[]): boolean =>
  withoutPauses(waits).every(({ before }) => callsBy(before) < PASSED_OVER_CALLS);

/** The mean wait, taking each use to have come midway between two looks. */
export function roughRateOf(waits: Wait[]): Rate {
  const seconds =
    sumOf(waits, (wait) => (secondsUnused(wait) + (wait.after?.seconds ?? secondsUnused(wait))) / 2) || Infinity;
  const uses = waits.filter(({ after }) => after).length;
  const [calls, error] = [Math.max(uses, 0.5) / seconds, Math.sqrt(uses + 0.5) / seconds];
  return { calls, error, mostCalls: calls + 2 * error };
}

/** For a key that is mostly in use by the first look, so that the time before that look matters. */
function likeliestRateOf(waits: Wait[]): Rate {
  const logs = RATES.map((rate) => sumOf(waits, (wait) => Math.log(Math.max(chanceOf(wait, rate), Number.MIN_VALUE))));
  const best = Math.max(...logs);
  const odds = logs.map((log) => Math.exp(log - best));
  const total = sumOf(odds, Number);
  const quantile = (part: number): number => {
    let sum = 0;
    return RATES.find((_, index) => (sum += odds[index] ?? 0) >= part * total) ?? 0;
  };
  // It is used faster than it could be looked at, so the waits only show how often it is used at least.
  if ((odds.at(-1) ?? 0) > UNLIKELY) {
    const least = RATES.find((_, index) => (odds[index] ?? 0) > 4 * UNLIKELY) ?? 0;
    return { calls: least, error: least * 0.4, mostCalls: Infinity };
  }
  const mean = sumOf(RATES.entries(), ([index, rate]) => rate * (odds[index] ?? 0)) / total;
  return { calls: mean, error: (quantile(0.84) - quantile(0.16)) / 2, mostCalls: quantile(1 - UNLIKELY) };
}

/**
 * A client that pipelines uses a key many times at once. That shows in two ways: the node is quieter while the key is
 * unused, and it runs a burst of commands when the key is used.
 */
function mostShareOf(waits: Wait[]): number {
  const usual = (wait: Wait, seconds: number): number =>
    (seconds * callsBy(wait.end)) / (wait.end?.seconds || Infinity);
  const [passed, expected] = [
    sumOf(waits, ({ before }) => callsBy(before)),
    sumOf(waits, (it) => usual(it, secondsUnused(it))),
  ];
  const burst = sumOf(waits, (wait) =>
    wait.after ? callsBy(wait.after) - callsBy(wait.before) - usual(wait, wait.after.seconds - secondsUnused(wait)) : 0,
  );
  if (waits.length < FEWEST_CLOSE_WAITS) return 0;
  return Math.max(
    0,
    1 - (passed - 2 * Math.sqrt(passed)) / (expected || Number.MIN_VALUE),
    burst / (Math.abs(burst) + passed || 1),
  );
}

function carriedBy(waits: Wait[]): Map<string, number> {
  const commands = new Set(waits.flatMap(({ end }) => [...(end?.commands.keys() ?? [])]));
  return new Map(
    Array.from(commands, (command) => {
      const timeBy = (poll?: Poll): number => poll?.commands.get(command)?.seconds ?? 0;
      const ran = waits.filter(({ end }) => timeBy(end) > 0);
      // Cheap calls of the same command on other keys take a little time too.
      const fitting = ran.filter(({ before, after }) => timeBy(before) <= timeBy(after) / 4);
      return [command, fitting.length / (ran.length + TICKS_OF_DOUBT)];
    }),
  );
}

/** A timer that keeps step with the clock gives the same wait each time, however seldom it fires. */
function keepsStep(waits: Wait[]): boolean {
  const usual = median(waits.map(secondsUnused));
  const isUsual = ({ before, after }: Wait): boolean =>
    before !== undefined && after !== undefined && before.seconds <= usual * ALIKE && after.seconds >= usual / ALIKE;
  return (
    waits.length >= FEWEST_CLOSE_WAITS &&
    usual >= SHORTEST_STEP_SECONDS &&
    waits.filter(isUsual).length >= 0.8 * waits.length
  );
}

export function paceOf(all: Wait[]): Pace {
  const waits = withoutPauses(all);
  const close = waits.filter(({ end }) => end);
  const isSlow = waits.filter(({ before }) => before).length >= 0.7 * waits.length;
  const rate = isSlow ? roughRateOf(waits) : likeliestRateOf(waits);
  const inStep = keepsStep(close) && { calls: 1, error: 0.5 };
  return { ...rate, ...inStep, mostShare: Math.min(1, mostShareOf(close)), carries: carriedBy(close) };
}
