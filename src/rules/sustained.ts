// Turns a condition that holds now into an alert that rides out dips, noise and gaps.
import { CLUSTER, duration, firing, group, lines, RECORDED, type RecordingRule, SHARD } from './promql.js';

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
export const STEPS = { sustain: 60, fireWindow: 80, calm: 28, calmWindow: 40, notOver: 220, hold: 240 };

export const stepOf = (sustainMs: number): number => Math.floor(sustainMs / STEPS.sustain);

/** Both series exist only for shards in trouble, so a healthy fleet stores nothing and has no history to read. */
export function conditionRecords(alert: string, { over, tense, measured, inputs = [] }: Condition): RecordingRule[] {
  return [
    ...inputs,
    {
      record: RECORDED.over,
      labels: { alert },
      // Half-filled new shards lower the median.
      expr: lines(`max by (${SHARD}) ${group(over)}`, `unless on (${CLUSTER}) redis_skew_cluster_resharding == 1`),
    },
    {
      // While the alert fires and the shard is not over: 1 if it is calm, else 0.
      record: RECORDED.easing,
      labels: { alert },
      expr: lines(
        group(`0 * group by (${SHARD}) ${group(tense)}`, `or group by (${SHARD}) (${measured})`),
        `and on (${SHARD}) ${firing(alert)}`,
        `unless on (${SHARD}) ${RECORDED.over}{alert="${alert}"}`,
      ),
    },
  ];
}

export function sustainedExpression(alert: string, sustainMs: number): string {
  const step = stepOf(sustainMs);
  // A subquery counts time. A plain range would count samples, and so depend on how often the rules really ran.
  const last = (steps: number): string => `[${duration(steps * step)}:${duration(step)}]`;
  const over = `${RECORDED.over}{alert="${alert}"}`;
  const easing = `${RECORDED.easing}{alert="${alert}"}`;
  return lines(
    `max by (${SHARD}) (last_over_time(${over}[${duration(STEPS.hold * step)}]))`,
    `and on (${SHARD}) ${group(
      `(${over} and count_over_time(${over}${last(STEPS.fireWindow)}) >= ${STEPS.sustain})`,
      `or ${group(
        firing(alert),
        `unless on (${SHARD}) sum_over_time(${easing}${last(STEPS.calmWindow)}) >= ${STEPS.calm}`,
        `unless on (${SHARD}) count_over_time(${easing}${last(STEPS.hold)}) >= ${STEPS.notOver}`,
        `unless on (${SHARD}) ${RECORDED.renamed}`,
      )}`,
    )}`,
  );
}
