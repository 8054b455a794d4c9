import type { MetricName } from '../metrics/catalogue.js';

/** What tells one Prometheus job's exporters from another's. The last two are set by Kubernetes scrape configs. */
export const JOB = ['job', 'namespace', 'cluster'].join(', ');
export const CLUSTER = `${JOB}, redis_cluster`;
/** Without `instance` and `redis_node`, so that a restart, a failover or a second exporter makes no new alert. */
export const SHARD = `${CLUSTER}, shard`;
/** One node as one exporter sees it. */
export const NODE = `${CLUSTER}, instance, redis_node`;

/** The series that the rules record for their own use. */
export const RECORDED = {
  over: 'shard:redis_skew:over',
  easing: 'shard:redis_skew:easing',
  tight: 'shard:redis_skew:tight',
  renamed: 'shard:redis_skew:renamed',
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

export const firing = (alert: string): string => `ALERTS{alertname="${alert}", alertstate="firing"}`;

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
