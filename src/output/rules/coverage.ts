// Tells a gap in the data from a shard or cluster that is gone on purpose.
import { CLUSTER, duration, group, JOB, lines, RECORDED, type RecordingRule, SHARD } from './promql.js';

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
    expr: lines(`max by (${CLUSTER}) (redis_skew_cluster_up) == 1`, `unless on (${CLUSTER}) ${RECORDED.silent}`),
  },
  {
    // A shard's label is its highest slot, so it changes when that slot moves.
    record: RECORDED.renamed,
    expr: lines(
      `group by (${SHARD}) (ALERTS{alertname=~"RedisSkew.+", shard!=""})`,
      `and on (${CLUSTER}) ${RECORDED.answering}`,
      `unless on (${SHARD}) redis_skew_node_info{role="primary"}`,
      `unless on (${SHARD}) redis_skew_ratio`,
    ),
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
    group(`group by (${CLUSTER}) ${expected}`, `unless on (${CLUSTER}) ${RECORDED.answering}`),
    // An exporter that never answered has named no cluster. Only the job's name can give it away.
    `or on (${JOB}) max by (${JOB}) (up{job=~".*redis.skew.*"}) == 0`,
  );
}
