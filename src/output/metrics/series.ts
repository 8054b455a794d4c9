// From a cluster's report to its series.
import { type KeyNameStyle, showKey, showTag } from '../../model/keys/name.js';
import type { ClusterReport, Finding, NodeReport, ShardReport } from '../../model/report.js';
import { ALL_RESOURCES, RESOURCES } from '../../model/resources.js';
import type { Figure } from '../../model/usage.js';
import { alertWords } from '../alert-words.js';
import { culpritOf } from '../culprit.js';
import { COUNTED } from '../titles.js';
import type { MetricName } from './catalogue.js';

export type Labels = Record<string, string>;
/** `shared` are the labels that many series have in common. An unknown value gives no series. */
export type Emit = (name: MetricName, value: number | undefined, shared: Labels, own?: Labels) => void;

function emitNode(emit: Emit, node: NodeReport, labels: Labels): void {
  const { shard = '', role, version = '', maxmemoryPolicy = '', totals } = node;
  emit('redis_skew_node_up', Number(node.state === 'up'), labels);
  emit('redis_skew_node_info', 1, labels, { shard, role, version, maxmemory_policy: maxmemoryPolicy });
  emit('redis_skew_node_memory_used_bytes', node.usedMemory, labels);
  emit('redis_skew_node_memory_max_bytes', node.maxMemory, labels);
  emit('redis_skew_node_keys', node.keys, labels);
  emit('redis_skew_node_slots', node.slots, labels);
  emit('redis_skew_node_cpu_seconds_total', totals.cpuSeconds, labels);
  emit('redis_skew_node_network_receive_bytes_total', totals.bytesIn, labels);
  emit('redis_skew_node_network_transmit_bytes_total', totals.bytesOut, labels);
  emit('redis_skew_node_commands_total', totals.commands, labels);
  emit('redis_skew_node_evicted_keys_total', totals.evictions, labels);
  emit('redis_skew_node_oom_errors_total', totals.oomErrors, labels);
}

function emitDetails(emit: Emit, { details, names }: NodeReport, labels: Labels, style: KeyNameStyle): void {
  const { sample } = details;
  for (const stat of ['mean', 'p50', 'p99', 'max'] as const)
    emit('redis_skew_node_sampled_key_size_bytes', sample?.[stat], labels, { stat });
  emit('redis_skew_node_sample_age_seconds', sample?.ageSeconds, labels);
  for (const [probe, permitted] of Object.entries(details.probes))
    emit('redis_skew_node_probe_permitted', Number(permitted), labels, { probe });
  emit('redis_skew_node_probe_keyspace_hits_total', details.probeHits, labels);
  for (const facts of details.largestKeys) {
    const { key, type = '', bytes, elements } = facts;
    // The same name in two databases would give one series twice.
    if (details.largestKeys.find((other) => other.key === key) !== facts) continue;
    const own = { key: showKey(key, style, names), key_type: type };
    emit('redis_skew_big_key_bytes', bytes, labels, own);
    emit('redis_skew_big_key_elements', elements, labels, own);
  }
  for (const { tag, keys, bytes } of details.hashTags) {
    const own = { tag: showTag(tag, style, names) };
    emit('redis_skew_hash_tag_bytes', Math.round(bytes), labels, own);
    emit('redis_skew_hash_tag_keys', Math.round(keys), labels, own);
  }
  for (const { key, command = '', cpu, bandwidth } of details.hotKeys) {
    const own = { key: showKey(key, style, names), command };
    emit('redis_skew_hot_key_cpu_cores', cpu, labels, own);
    emit('redis_skew_hot_key_bandwidth_bytes_per_second', bandwidth, labels, own);
  }
  for (const { command, cores } of details.commands) emit('redis_skew_command_cpu_cores', cores, labels, { command });
}

function emitShard(emit: Emit, report: ShardReport, cluster: string): void {
  const { shard, primary, measures, fullness, crowding, filling } = report;
  const ofPrimary = { redis_cluster: cluster, shard, redis_node: primary };
  for (const resource of ALL_RESOURCES) {
    const measure = measures[resource];
    if (!measure) continue;
    const labels = measure.node === primary ? ofPrimary : { ...ofPrimary, redis_node: measure.node };
    emit('redis_skew_ratio', measure.ratio, labels, { resource });
    const spec = RESOURCES[resource];
    if (!('metrics' in spec)) continue;
    const { value, excess } = spec.metrics;
    emit(value, measure.value, labels);
    emit(excess, measure.excess, labels);
  }
  emit('redis_skew_shard_fullness_ratio', fullness, ofPrimary);
  emit('redis_skew_shard_crowding_ratio', crowding, ofPrimary);
  emit('redis_skew_shard_refilling', filling ? 1 : undefined, ofPrimary);
}

function emitFinding(emit: Emit, finding: Finding, cluster: string, style: KeyNameStyle): void {
  const { shard, node, resource, causes, search, names } = finding;
  const labels = { redis_cluster: cluster, shard, redis_node: node, resource };
  const shares = new Map<string, { own: Labels; words: Labels; share: number; figure?: Figure }>();
  for (const cause of causes) {
    // Keys of one name in two databases are one culprit here, with the words of the heavier.
    const own = { cause: cause.cause, culprit: culpritOf(cause, style, names) };
    const id = `${own.cause} ${own.culprit}`;
    const known = shares.get(id) ?? {
      words: alertWords(cause, own.culprit, finding, style),
      figure: cause.figure,
      share: 0,
    };
    shares.set(id, { ...known, own, share: known.share + cause.share });
  }
  for (const { own, words, share, figure } of shares.values()) {
    emit('redis_skew_cause_share', share, labels, own);
    emit('redis_skew_cause_info', 1, labels, { ...own, ...words });
    if (figure)
      emit('redis_skew_cause_figure', Math.round(figure.count), labels, {
        ...own,
        figure: figure.of,
        words: COUNTED[figure.of],
      });
  }
  emit('redis_skew_search_progress_ratio', search.progress, labels, { state: search.state });
  emit('redis_skew_search_age_seconds', search.ageSeconds, labels);
}

export function emitCluster(emit: Emit, report: ClusterReport, style: KeyNameStyle): void {
  const cluster = { redis_cluster: report.name };
  emit('redis_skew_cluster_up', Number(report.up), cluster);
  emit('redis_skew_cluster_resharding', Number(report.resharding), cluster);
  emit('redis_skew_internal_errors_total', report.faults, cluster);
  for (const node of report.nodes) {
    const labels = { redis_cluster: report.name, redis_node: node.address };
    emitNode(emit, node, labels);
    emitDetails(emit, node, labels, style);
  }
  for (const shard of report.shards) emitShard(emit, shard, report.name);
  for (const finding of report.findings) emitFinding(emit, finding, report.name, style);
}
