// Turns a condition that holds now into an alert that rides out dips, noise and gaps.
import { CLUSTER, duration, firing, group, lines, RECORDED, type RecordingRule, RESHARDING, SHARD } from './promql.js';

/** Each is PromQL that gives the series of the shards for which it holds. */
export interface Condition {
  /** Past the limits. Its value becomes the alert's. */
  over: string;
  /** Not yet back under the lower limits that count as calm. */
  tense: string;
  /** There is data to tell. */
  measured: string;
  /** Series to record first, for what the above would otherwise compute several times. */
  inputs?: RecordingRule[];
}

/** Windows are counted in steps, so that they keep their proportions. At a sustain of 15m, a step is 15s. */
export const STEPS = { sustain: 60, fireWindow: 80, calm: 28, calmWindow: 40, notOver: 220, hold: 240, settle: 4 };
/** Pages and gaps wait for this part of the sustain time. */
export const URGENT = 1 / 3;

export const stepOf = (sustainMs: number): number => Math.floor(sustainMs / STEPS.sustain);

const recorded = (series: keyof typeof RECORDED, alert: string): string => `${RECORDED[series]}{alert="${alert}"}`;

/** Like `easing`, it exists only for shards in trouble, so a healthy fleet stores nothing and has no history to read. */
export function overRecords(alert: string, { over, inputs = [] }: Condition): RecordingRule[] {
  return [...inputs, { record: RECORDED.over, labels: { alert }, expr: `max by (${SHARD}) ${group(over)}` }];
}

/** While the alert fires and its skew is nowhere over: 1 if the shard is calm, else 0. */
export function easingRecord(alert: string, { tense, measured }: Condition): RecordingRule {
  return {
    record: RECORDED.easing,
    labels: { alert },
    expr: lines(
      group(`0 * group by (${SHARD}) ${group(tense)}`, `or group by (${SHARD}) (${measured})`),
      `and on (${SHARD}) ${firing(alert)}`,
      `unless on (${SHARD}) (${recorded('over', alert)} or ${recorded('carried', alert)})`,
    ),
  };
}

export function sustainedExpression(alert: string, sustainMs: number, isCritical: boolean): string {
  const step = stepOf(isCritical ? sustainMs * URGENT : sustainMs);
  // Load that left with a slot takes a rate window to show on its new shard.
  const gone = `${RECORDED.renamed} and ${RECORDED.renamed} offset ${duration(STEPS.settle * stepOf(sustainMs))}`;
  const [over, easing, carried] = [recorded('over', alert), recorded('easing', alert), recorded('carried', alert)];
  // A subquery counts time. A plain range would count samples, and so depend on how often the rules really ran.
  const last = (steps: number): string => `[${duration(steps * step)}:${duration(step)}]`;
  const lately = (series: string, steps: number): string => `last_over_time(${series}[${duration(steps * step)}])`;
  const lasted = (series: string): string => `count_over_time(${series}${last(STEPS.fireWindow)}) >= ${STEPS.sustain}`;
  const starts = isCritical
    ? [
        `(${over} and ${lasted(over)})`,
        // A shard that slots move to or from may keep no label for long enough, so the cluster's time counts.
        `or ${group(
          over,
          `and on (${CLUSTER}) ${lasted(`group by (${CLUSTER}) (${over})`)}`,
          `and on (${CLUSTER}) ${RESHARDING}`,
          `unless on (${CLUSTER}) ${firing(alert)}`,
        )}`,
      ]
    : // Half-filled new shards lower the median.
      [`(${over} and ${lasted(`(${over} unless on (${CLUSTER}) ${RESHARDING})`)})`];
  return lines(
    `max by (${SHARD}) (${carried} or ${lately(over, STEPS.hold)} or ${lately(carried, STEPS.hold)})`,
    `and on (${SHARD}) ${group(
      ...starts,
      `or ${group(
        firing(alert),
        `unless on (${SHARD}) sum_over_time(${easing}${last(STEPS.calmWindow)}) >= ${STEPS.calm}`,
        `unless on (${SHARD}) count_over_time(${easing}${last(STEPS.hold)}) >= ${STEPS.notOver}`,
        `unless on (${SHARD}) (${gone} unless on (${SHARD}) ${lately(carried, STEPS.calm)})`,
      )}`,
    )}`,
  );
}
