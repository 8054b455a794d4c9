// Every query ends in an aggregation that drops `instance`, and none sums over exporters, so two count as one.
import { DEFAULT_LIMITS } from '../src/model/limits.js';
import type { SkewResource } from '../src/model/resources.js';
import type { MetricName } from '../src/output/metrics/catalogue.js';

export type Select = (metric: MetricName, ...matchers: string[]) => string;

const selecting =
  (cluster: string): Select =>
  (metric, ...matchers) =>
    `${metric}{${['job=~"$job"', 'instance=~"$instance"', cluster, ...matchers].join(', ')}}`;

export const ONE_CLUSTER = 'redis_cluster="$redis_cluster"';
export const ofCluster = selecting(ONE_CLUSTER);
export const ofFleet = selecting('redis_cluster=~"$redis_cluster"');

export const lines = (...clauses: string[]): string => clauses.join('\n');
const only = (resource?: SkewResource): string[] => (resource ? [`resource="${resource}"`] : []);

export const byShard = (series: string): string => `max by (shard) (${series})`;
export const rate = (counter: MetricName): string => `rate(${ofCluster(counter)}[$__rate_interval])`;
export const ratio = (select: Select, resource: SkewResource): string => select('redis_skew_ratio', ...only(resource));

/** Turns nodes' series into their shards', by the highest node, so that a line goes on through a failover. */
export function viaNodes(nodes: 'primary' | 'all', series: string, labels: string[] = []): string {
  const info = ofCluster('redis_skew_node_info', 'shard!=""', ...(nodes === 'primary' ? ['role="primary"'] : []));
  return lines(
    `max by (${['shard', ...labels].join(', ')}) (`,
    `  ${series}`,
    '  * on (redis_node) group_left (shard)',
    // Exporters may disagree for a moment, and a join fails if a node is listed twice.
    `  topk by (redis_node) (1, ${info})`,
    ')',
  );
}

/** A search exists for just the shards that are past the exporter's own threshold and floor. */
const searches = (select: Select, resource?: SkewResource): string =>
  select('redis_skew_search_progress_ratio', ...only(resource));

/** The ratios of skewed shards. In a full cache, crowding stands in for the memory ratio, with a `note` that says so. */
export function skewedRatios(select: Select, resource?: SkewResource): string {
  const ratios = select('redis_skew_ratio', ...only(resource));
  const crowding = `label_replace(${select('redis_skew_shard_crowding_ratio')}, "resource", "memory", "", "")`;
  const noted = `label_replace(${crowding} > ${ratios}, "note", "(crowding)", "", "")`;
  const crowded = resource === undefined || resource === 'memory' ? `${noted} or ignoring (note) ` : '';
  return lines(`(${crowded}${ratios})`, `and on (redis_cluster, shard, resource) ${searches(select, resource)}`);
}

export const worstShard = (resource: SkewResource): string =>
  `topk(1, max by (shard, redis_node, note) (${skewedRatios(ofCluster, resource)}))`;

/** Seconds since the worst shard was last under the line, or else since its first sample in the time range. */
export function secondsOverLine(resource: SkewResource): string {
  const crowding = resource === 'memory' ? ` or ${ofCluster('redis_skew_shard_crowding_ratio')}` : '';
  const shards = byShard(ratio(ofCluster, resource) + crowding);
  return lines(
    'time() - (',
    `  max_over_time(timestamp(${shards} <= ${DEFAULT_LIMITS.threshold})[$__range:$__interval])`,
    `  or min_over_time(timestamp(${shards})[$__range:$__interval])`,
    ')',
    `and on (shard) ${worstShard(resource)}`,
  );
}

/** In rising order of urgency: a state's value is its index. */
export const STATES = ['Balanced', 'Resharding', 'Refilling', 'Node down', 'Skewed', 'Down'] as const;
export type State = (typeof STATES)[number];

export function clusterState(select: Select, resource?: SkewResource): string {
  const conditions: Record<State, string> = {
    Down: `max by (redis_cluster) (${select('redis_skew_cluster_up')}) == 0`,
    Skewed: searches(select, resource),
    'Node down': `max by (redis_cluster, redis_node) (${select('redis_skew_node_up')}) == 0`,
    Refilling: select('redis_skew_shard_refilling'),
    Resharding: `${select('redis_skew_cluster_resharding')} == 1`,
    Balanced: select('redis_skew_cluster_up'),
  };
  return STATES.map((state, value) => `${value} * group by (redis_cluster) (${conditions[state]})`)
    .toReversed()
    .join('\nor ');
}

/** The `cause` of rows that stand in for a cause, so that an empty table can only mean that nothing is skewed. */
export const NO_CAUSE_YET = 'no_cause_yet';
export const NO_DATA = 'no_data';
/** The `remedy` of what a failed search left unexplained. */
export const SEARCH_FAILED = 'search_failed';

/** Exporters search on their own, so the causes come from the one that has got furthest. */
export function causes(select: Select, resource?: SkewResource): string {
  const finding = 'redis_cluster, shard, resource';
  const cause = `job, instance, ${finding}, cause, culprit`;
  const shares = select('redis_skew_cause_share', ...only(resource));
  const furthest = `topk by (${finding}) (1, ${searches(select, resource)})`;
  const standIn = (series: string, name: string): string =>
    `label_replace(${series} * NaN, "cause", "${name}", "", "")`;
  const rows = lines(
    `max by (${finding}, cause, culprit, state, advice) (`,
    `  (${shares} * on (${cause}) group_left (advice)`,
    `  topk by (${cause}) (1, ${select('redis_skew_cause_info', ...only(resource))})`,
    `  or on (${cause}) ${shares})`,
    `  * on (job, instance, ${finding}) group_left (state) (${furthest} * 0 + 1)`,
    `  or on (${finding}) ${standIn(furthest, NO_CAUSE_YET)}`,
    `  or ${standIn(`absent(${select('redis_skew_cluster_up')} == 1)`, NO_DATA)}`,
    ')',
  );
  // The remedy is the exporter's advice. For what is left open, it goes by the state of the search.
  const open = `(unexplained|${NO_CAUSE_YET}|${NO_DATA})`;
  const steps = [
    [`${open} failed .*`, SEARCH_FAILED],
    [`${open} .*`, '$1'],
    ['[a-z_]+ [a-z]+ (.*)', '$1'],
  ];
  const remedies = steps.reduce(
    (series, [pattern, text]) => `label_replace(${series}, "remedy", "${text}", "remedy", "${pattern}")`,
    `label_join(${rows}, "remedy", " ", "cause", "state", "advice")`,
  );
  return `max without (advice) (${remedies})`;
}

/** An alert about a missing exporter names no Redis cluster, so the empty value matches too. */
export const ANY_CLUSTER = 'redis_cluster=~"$redis_cluster|"';
const alertMatchers = (cluster: string): string => `alertname=~"RedisSkew.+", job=~"$job", ${cluster}`;
const ALERT = 'alertname, severity, redis_cluster, shard';

export const firingAlerts = (cluster: string): string =>
  `max by (${ALERT}) (ALERTS{alertstate="firing", ${alertMatchers(cluster)}})`;

/** When each firing alert became active, in milliseconds. */
export const alertsSince = (cluster: string): string =>
  lines(`1000 * min by (${ALERT}) (ALERTS_FOR_STATE{${alertMatchers(cluster)}})`, `and ${firingAlerts(cluster)}`);
