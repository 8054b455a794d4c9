// Tells a gap in the data from a cluster that is gone on purpose.
import { CLUSTER, duration, group, JOB, lines, RECORDED, type RecordingRule } from './promql.js';

export const BLIND = 'RedisSkewBlind';

/** One exporter of a pair that gets an answer is enough. */
export const COVERAGE_RECORDS: RecordingRule[] = [
  {
    record: RECORDED.silent,
    expr: lines(
      `max by (${CLUSTER}, redis_node) (redis_skew_node_up) == 0`,
      `unless on (${CLUSTER}, redis_node) (redis_skew_node_info{role="replica"} or redis_skew_node_info{shard=""})`,
    ),
  },
  {
    record: RECORDED.answering,
    expr: `max by (${CLUSTER}) (redis_skew_cluster_up) == 1 unless ignoring (redis_node) ${RECORDED.silent}`,
  },
];

/** One alert a cluster, whichever of exporter, cluster and primary is silent, so that one outage stays one alert. */
export function blindExpression(holdMs: number): string {
  const expected = group(
    'redis_skew_cluster_up',
    // Reported lately, and not dropped from the config of an exporter that still runs.
    `or (last_over_time(redis_skew_cluster_up[${duration(holdMs)}]) unless on (${JOB}, instance) redis_skew_build_info)`,
    // Remembered for as long as Prometheus fails to scrape the job.
    `or (ALERTS{alertname="${BLIND}", alertstate="firing", redis_cluster!=""} and on (${JOB}) up == 0)`,
  );
  return lines(
    `group by (${CLUSTER}) ${expected} unless ${RECORDED.answering}`,
    // An exporter that never answered has named no cluster. Only the job's name can give it away.
    `or on (${JOB}) max by (${JOB}) (up{job=~".*redis.skew.*"}) == 0`,
  );
}
