// Every metric that the exporter has. Exposition, docs, rules and dashboards are all checked against this.
import { ALL_RESOURCES, RESOURCES, SKEW_RESOURCES, type SkewResource } from '../../model/resources.js';

export interface MetricSpec {
  type: 'gauge' | 'counter';
  labels: readonly string[];
  help: string;
}

const CLUSTER = ['redis_cluster'];
const NODE = [...CLUSTER, 'redis_node'];
const SHARD = [...CLUSTER, 'shard', 'redis_node'];

const gauge = (labels: readonly string[], help: string): MetricSpec => ({ type: 'gauge', labels, help });
const counter = (labels: readonly string[], help: string): MetricSpec => ({ type: 'counter', labels, help });

type ResourceMetric = (typeof RESOURCES)[SkewResource]['metrics']['value' | 'excess'];

const RESOURCE_METRICS = Object.fromEntries(
  SKEW_RESOURCES.map((resource) => RESOURCES[resource]).flatMap(({ metrics, noun, meaning }) => [
    [metrics.value, gauge(SHARD, `The value behind the ${noun} ratio: ${meaning}.`)],
    [metrics.excess, gauge(SHARD, `The shard's ${noun} less the median of the other shards.`)],
  ]),
) as Record<ResourceMetric, MetricSpec>;

export const CATALOGUE = {
  redis_skew_cluster_up: gauge(CLUSTER, '1 if the nodes of the cluster are known and at least one primary answered.'),
  redis_skew_cluster_resharding: gauge(CLUSTER, '1 while a slot migration runs, and for 5 minutes after slots moved.'),

  redis_skew_node_up: gauge(NODE, '1 if the node answered INFO in time and is not loading.'),
  redis_skew_node_info: gauge(
    [...NODE, 'shard', 'role', 'version', 'maxmemory_policy'],
    'Always 1, also for a node that is down. The role is primary or replica. The shard is empty without slots.',
  ),
  redis_skew_node_memory_used_bytes: gauge(NODE, 'INFO used_memory.'),
  redis_skew_node_memory_max_bytes: gauge(NODE, 'INFO maxmemory. 0 means no limit.'),
  redis_skew_node_keys: gauge(NODE, 'DBSIZE, or the sum over INFO keyspace where there are several databases.'),
  redis_skew_node_slots: gauge(NODE, "Slots that the node's shard owns, from CLUSTER NODES."),
  redis_skew_node_cpu_seconds_total: counter(
    NODE,
    "INFO used_active_time_main_thread, else the main thread's used_cpu, else the process's.",
  ),
  redis_skew_node_network_receive_bytes_total: counter(NODE, 'INFO total_net_input_bytes, without replication.'),
  redis_skew_node_network_transmit_bytes_total: counter(NODE, 'INFO total_net_output_bytes, without replication.'),
  redis_skew_node_commands_total: counter(NODE, 'INFO total_commands_processed.'),
  redis_skew_node_evicted_keys_total: counter(NODE, 'INFO evicted_keys.'),
  redis_skew_node_oom_errors_total: counter(NODE, 'INFO errorstat_OOM: commands refused for lack of memory.'),
  redis_skew_node_sampled_key_size_bytes: gauge(
    [...NODE, 'stat'],
    'MEMORY USAGE of recently sampled keys. The stat is mean, p50, p99 or max.',
  ),
  redis_skew_node_sample_age_seconds: gauge(NODE, 'Time since keys were last sampled.'),
  redis_skew_node_probe_permitted: gauge(
    [...NODE, 'probe'],
    '1 if the server ran the probe, 0 if it refuses or lacks it. Absent until the probe was needed.',
  ),
  redis_skew_node_probe_keyspace_hits_total: counter(
    NODE,
    "How many of the node's keyspace_hits were this exporter's questions about keys. Take them off a hit ratio.",
  ),

  redis_skew_ratio: gauge(
    [...SHARD, 'resource'],
    `The shard's value over the median of the other shards. The resource is one of: ${ALL_RESOURCES.join(', ')}.`,
  ),
  ...RESOURCE_METRICS,
  redis_skew_shard_fullness_ratio: gauge(
    SHARD,
    "The share of the primary's maxmemory in use, as eviction counts it. Absent without a maxmemory.",
  ),
  redis_skew_shard_refilling: gauge(
    SHARD,
    'Always 1, and only while the shard is filling after it restarted empty or was flushed. It then has no ratios.',
  ),
  redis_skew_shard_crowding_ratio: gauge(
    SHARD,
    "Only while every shard is full. For its size, the shard's evictions over its peers', or their keys over its own, whichever is larger. Under 10 evictions a second do not count.",
  ),

  redis_skew_cause_share: gauge(
    [...SHARD, 'resource', 'cause', 'culprit'],
    "How much of a skewed shard's excess the cause explains, from 0 to 1.",
  ),
  redis_skew_cause_info: gauge(
    [...SHARD, 'resource', 'cause', 'culprit', 'remedy', 'client', 'claim', 'advice', 'confirm'],
    "Always 1. The cause's remedy, the client that is most behind it, and the words that an alert prints about it.",
  ),
  redis_skew_cause_figure: gauge(
    [...SHARD, 'resource', 'cause', 'culprit', 'figure', 'words'],
    'The number that matters for a cause, such as waiting_jobs, with the words that an alert prints after it.',
  ),
  redis_skew_search_progress_ratio: gauge(
    [...SHARD, 'resource', 'state'],
    "Progress of the search for a skewed shard's cause, from 0 to 1. The state is searching, finished, limited, or failed after a fault in the exporter.",
  ),
  redis_skew_search_age_seconds: gauge(
    [...SHARD, 'resource'],
    "Time since the evidence for a skewed shard's cause last came in.",
  ),
  redis_skew_big_key_bytes: gauge(
    [...NODE, 'key', 'key_type'],
    'MEMORY USAGE of culprits, and of the three largest keys seen on the node if they take 1 MiB or more.',
  ),
  redis_skew_big_key_elements: gauge(
    [...NODE, 'key', 'key_type'],
    'Elements of a key that was named as a cause. For a string, its length.',
  ),
  redis_skew_hash_tag_bytes: gauge(
    [...NODE, 'tag'],
    'Estimated memory of culprits, and of the three heaviest hash tags from 1 MiB on.',
  ),
  redis_skew_hash_tag_keys: gauge([...NODE, 'tag'], 'Estimated keys of the same hash tags.'),
  redis_skew_hot_key_cpu_cores: gauge(
    [...NODE, 'key', 'command'],
    'Estimated CPU of the keys that are named for a node’s CPU or bandwidth skew. The command may be empty.',
  ),
  redis_skew_hot_key_bandwidth_bytes_per_second: gauge(
    [...NODE, 'key', 'command'],
    'Estimated bandwidth of the same keys.',
  ),
  redis_skew_command_cpu_cores: gauge(
    [...NODE, 'command'],
    "INFO commandstats time a second of the node's three costliest commands, without exporters' probes.",
  ),

  redis_skew_internal_errors_total: counter(
    CLUSTER,
    'Faults in the exporter itself while it watched the cluster. The log has each kind once.',
  ),
  redis_skew_build_info: gauge(['version'], "Always 1. The exporter's version."),
  redis_skew_config_last_reload_successful: gauge([], '0 if the last reload of the config file was refused.'),
  process_cpu_seconds_total: counter([], "The exporter's own CPU time."),
  process_resident_memory_bytes: gauge([], "The exporter's own resident memory."),
} satisfies Record<string, MetricSpec>;

export type MetricName = keyof typeof CATALOGUE;
