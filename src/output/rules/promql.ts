import type { MetricName } from '../metrics/catalogue.js';

/** What tells one Prometheus job's exporters from another's. The last two are set by Kubernetes scrape configs. */
export const JOB = ['job', 'namespace', 'cluster'].join(', ');
export const CLUSTER = `${JOB}, redis_cluster`;
/** Without `instance` and `redis_node`, so that a restart, a failover or a second exporter makes no new alert. */
export const SHARD = `${CLUSTER}, shard`;

/** The series that the rules record for their own use. */
export const RECORDED = {
  over: 'shard:redis_skew:over',
  waning: 'shard:redis_skew:waning',
  warning: 'shard:redis_skew:warning',
  critical: 'shard:redis_skew:critical',
  search: 'shard:redis_skew:search',
  cause: 'shard:redis_skew:cause',
  sentence: 'shard:redis_skew:text',
  easing: 'shard:redis_skew:easing',
  tight: 'shard:redis_skew:tight',
  cornered: 'shard:redis_skew:cornered',
  fullness: 'shard:redis_skew:fullness',
  hoursLeft: 'shard:redis_skew:hours_left',
  doomed: 'shard:redis_skew:doomed',
  renamed: 'shard:redis_skew:renamed',
  since: 'shard:redis_skew:since',
  moved: 'shard:redis_skew:moved',
  carried: 'shard:redis_skew:carried',
  silent: 'node:redis_skew:silent_primary',
  answering: 'cluster:redis_skew:answering',
} as const;

export const RESHARDING = 'redis_skew_cluster_resharding == 1';

export interface RecordingRule {
  record: string;
  expr: string;
  labels?: Record<string, string>;
}

export const lines = (...clauses: string[]): string => clauses.join('\n');

/** Parentheses around indented clauses. */
export const group = (...clauses: string[]): string => `(\n${lines(...clauses).replace(/^/gm, '  ')}\n)`;

export const ratioOf = (resource: string): `${MetricName}{${string}}` => `redis_skew_ratio{resource="${resource}"}`;

/** A number without the noise of binary fractions, such as 1.15 for (1 + 1.3) / 2. */
export const number = (value: number): string => `${Number(value.toPrecision(15))}`;

/** Whole milliseconds as a Prometheus duration, such as `6m40s`. */
export function duration(milliseconds: number): string {
  let rest = Math.round(milliseconds);
  return Object.entries({ h: 3_600_000, m: 60_000, s: 1000, ms: 1 })
    .map(([unit, size]) => {
      const count = Math.floor(rest / size);
      rest -= count * size;
      return count > 0 ? `${count}${unit}` : '';
    })
    .join('');
}
