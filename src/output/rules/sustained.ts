// Turns a condition that holds now into an alert that rides out dips, noise and gaps.
import { CLUSTER, duration, group, lines, RECORDED, type RecordingRule, RESHARDING, SHARD } from './promql.js';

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

export type Severity = 'warning' | 'critical';

export interface Sustained {
  alert: string;
  severity: Severity;
  condition: Condition;
}

/** Windows are counted in steps, so that they keep their proportions. At a sustain of 15m, a step is 15s. */
export const STEPS = { sustain: 60, fireWindow: 80, calm: 28, calmWindow: 40, notOver: 220, hold: 240, settle: 4 };
/** Pages and gaps wait for this part of the sustain time. */
export const URGENT = 1 / 3;

export const stepOf = (sustainMs: number): number => Math.floor(sustainMs / STEPS.sustain);

const { over, easing, waning, carried, renamed } = RECORDED;

/** Like `easing`, it exists only for shards in trouble, so a healthy fleet stores nothing and has no history to read. */
export function overRecords({ alert, condition: { over: expr, inputs = [] } }: Sustained): RecordingRule[] {
  return [...inputs, { record: over, labels: { alert }, expr: `max by (${SHARD}) ${group(expr)}` }];
}

/** While the alert wanes: 1 if the shard is calm, else 0. */
function easingRecord({ alert, condition: { tense, measured } }: Sustained): RecordingRule {
  const calm = `min by (${SHARD}) ${group(`0 * (${tense})`, `or (${measured}) ^ 0`)}`;
  return { record: easing, labels: { alert }, expr: `${calm} and ignoring (alert) ${waning}{alert="${alert}"}` };
}

/** The shards for which these alerts fire. It reads its own last value, and so holds each until there is cause to end. */
function firingRecord(severity: Severity, alerts: Sustained[], sustainMs: number): RecordingRule {
  const step = stepOf(severity === 'critical' ? sustainMs * URGENT : sustainMs);
  const names = alerts.filter((one) => one.severity === severity).map(({ alert }) => alert.replace('RedisSkew', ''));
  const firing = RECORDED[severity];
  // Load that left with a slot takes a rate window to show on its new shard.
  const gone = `${renamed} and ${renamed} offset ${duration(STEPS.settle * stepOf(sustainMs))}`;
  // A subquery counts time. A plain range would count samples, and so depend on how often the rules really ran.
  const last = (steps: number): string => `[${duration(steps * step)}:${duration(step)}]`;
  const lately = (series: string, steps: number): string => `last_over_time(${series}[${duration(steps * step)}])`;
  const lasted = (series: string): string => `count_over_time(${series}${last(STEPS.fireWindow)}) >= ${STEPS.sustain}`;
  const starts = {
    // Half-filled new shards lower the median.
    warning: lasted(`(${over} unless on (${CLUSTER}) ${RESHARDING})`),
    // A shard that slots move to or from may keep no label for long enough, so the cluster's time counts.
    critical: group(
      lasted(over),
      `or ${over} and ignoring (shard) ${lasted(`group without (shard) (${over})`)}`,
      `  and on (${CLUSTER}) ${RESHARDING} unless ignoring (shard) ${firing}`,
    ),
  };
  const holds = group(
    `${over}{alert=~"RedisSkew(${names.join('|')})"} and ${starts[severity]}`,
    `or ${firing}`,
    `  unless sum_over_time(${easing}${last(STEPS.calmWindow)}) >= ${STEPS.calm}`,
    `  unless count_over_time(${easing}${last(STEPS.hold)}) >= ${STEPS.notOver}`,
    `  unless (${firing} and ignoring (alert) (${gone}) unless ${lately(carried, STEPS.calm)})`,
  );
  const value = `(${carried} or ${lately(over, STEPS.hold)} or ${lately(carried, STEPS.hold)})`;
  return { record: firing, expr: lines(value, `and ${holds}`) };
}

export const firingRecords = (alerts: Sustained[], sustainMs: number): RecordingRule[] => [
  // An alert wanes while it fires and its skew is nowhere over.
  { record: waning, expr: `(${RECORDED.warning} or ${RECORDED.critical}) unless ${over} unless ${carried}` },
  ...alerts.map(easingRecord),
  firingRecord('warning', alerts, sustainMs),
  firingRecord('critical', alerts, sustainMs),
];
