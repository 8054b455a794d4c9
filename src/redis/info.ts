// Parses INFO by field name. A field that is missing or odd is absent from the result, never zero.
import type { Address } from '../model/address.js';
import { largest, sumOf } from '../model/compare.js';
import { detached } from '../model/detached.js';
import type { CommandCounts, Database, Reading } from '../model/reading.js';

const FIELDS = `redis_version valkey_version run_id uptime_in_seconds server_time_usec nodecount cluster_enabled loading role
  used_memory used_memory_startup used_memory_dataset used_memory_overhead maxmemory maxmemory_policy mem_not_counted_for_evict
  mem_replication_backlog mem_clients_slaves mem_clients_normal mem_aof_buffer mem_cluster_links
  total_commands_processed total_net_input_bytes total_net_output_bytes total_net_repl_input_bytes
  total_net_repl_output_bytes instantaneous_ops_per_sec instantaneous_input_kbps evicted_keys sync_full errorstat_OOM
  connected_slaves master_repl_offset master_link_status used_active_time_main_thread used_cpu_sys used_cpu_user
  used_cpu_sys_main_thread used_cpu_user_main_thread master_host master_port used_memory_peak lazyfree_pending_objects
  aof_enabled rdb_last_load_keys_loaded rdb_last_load_keys_expired migrate_cached_sockets mem_cluster_slot_import
  mem_cluster_slot_export mem_cluster_slot_migration_input_buffer second_repl_offset master_replid connected_clients
  client_recent_max_input_buffer client_recent_max_output_buffer keyspace_misses total_connections_received
  rdb_bgsave_in_progress aof_rewrite_in_progress module_fork_in_progress maxclients cluster_connections used_memory_rss
  used_memory_scripts number_of_cached_scripts tracking_total_keys tracking_total_items pubsub_channels pubsub_patterns
  pubsubshard_channels errorstat_MOVED errorstat_ASK rdb_changes_since_last_save db\\d{1,5}`;
/** One pass that stops only at wanted lines: a scrape of a large fleet spends much of its time here. */
const WANTED_LINE = new RegExp(`(?:^|\\n)(?:${FIELDS.split(/\s+/).join('|')}):[^\\r\\n]*`, 'g');

function toNumber(text: string | undefined): number | undefined {
  const value = text ? Number(text) : NaN;
  return value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

/** The number after `name=` in a value such as `keys=8,expires=1`. */
function pairValue(text: string | undefined, name: string): number | undefined {
  const wanted = text?.split(',').find((pair) => pair.startsWith(`${name}=`));
  return toNumber(wanted?.slice(name.length + 1));
}

const sumOfBoth = (a?: number, b?: number): number | undefined =>
  a === undefined || b === undefined ? undefined : a + b;

function upstreamOf(fields: Map<string, string>): Address | undefined {
  const [host = '', port = 0] = [fields.get('master_host'), toNumber(fields.get('master_port'))];
  const isAddress = /^[\w.:%-]{1,255}$/.test(host) && Number.isInteger(port) && port > 0 && port <= 65_535;
  return fields.get('role') === 'slave' && isAddress ? { host: detached(host.toLowerCase()), port } : undefined;
}

/** An atomic migration changes a slot's owner only at its end, and so does a classic one of a single slot. */
function isMigrating(text: string, number: (name: string) => number | undefined): boolean {
  const redisBuffer = number('mem_cluster_slot_migration_input_buffer');
  // MIGRATE keeps its socket for ten seconds.
  const signs = ['migrate_cached_sockets', 'mem_cluster_slot_import', 'mem_cluster_slot_export'].map(number);
  if ([redisBuffer, ...signs].some(Boolean)) return true;
  // Redis counts the target of an atomic migration among the source's replicas, but gives it no line.
  const replicas = number('connected_slaves') ?? 0;
  return redisBuffer !== undefined && replicas > 0 && !text.includes(`\nslave${replicas - 1}:`);
}

function hasRealBuffers(fields: Map<string, string>, number: (name: string) => number | undefined): boolean {
  // Valkey counts replies that share a value's memory as buffers, until its dataset figure wraps around.
  if (fields.has('used_memory_dataset') && number('used_memory_dataset') === undefined) return false;
  // A promoted Redis 8.8 goes on counting its former primary's buffer, which no client has.
  const most = sumOf(['input', 'output'], (way) => number(`client_recent_max_${way}_buffer`) ?? Infinity);
  return (number('mem_clients_normal') ?? 0) <= (number('connected_clients') ?? Infinity) * (2 * most + 32_768);
}

export function parseInfo(text: string): Reading {
  const fields = new Map<string, string>();
  const databases: Database[] = [];
  let keyspaceIsWhole = text.includes('# Keyspace');
  for (const line of text.match(WANTED_LINE) ?? []) {
    const colon = line.indexOf(':');
    const name = line.slice(line.startsWith('\n') ? 1 : 0, colon);
    const value = line.slice(colon + 1);
    if (!name.startsWith('db')) {
      fields.set(name, value);
      continue;
    }
    const keys = pairValue(value, 'keys');
    if (keys === undefined) keyspaceIsWhole = false;
    else databases.push({ index: Number(name.slice(2)), keys, expires: pairValue(value, 'expires') ?? 0 });
  }
  const number = (name: string): number | undefined => toNumber(fields.get(name));
  const word = (name: string): string | undefined => /^[\w.+-]{1,64}$/.exec(fields.get(name) ?? '')?.map(detached)[0];
  const sum = (...names: string[]): number => sumOf(names, (name) => number(name) ?? 0);
  const microseconds = number('server_time_usec');
  const replicationMemory = sum('mem_replication_backlog', 'mem_clients_slaves', 'mem_aof_buffer');
  const baseMemory = sum('used_memory_startup', 'mem_cluster_links');
  const hasErrorStats = text.includes('# Errorstats');
  // The line appears with the first such error.
  const errors = (code: string): number | undefined =>
    fields.has(code) || !hasErrorStats ? pairValue(fields.get(code), 'count') : 0;
  const loadedKeys = number('rdb_last_load_keys_loaded');
  return {
    serverTime: microseconds === undefined ? undefined : microseconds / 1e6,
    runId: word('run_id'),
    replicationId: word('master_replid'),
    uptime: number('uptime_in_seconds'),
    version: word('valkey_version') ?? word('redis_version'),
    loading: number('loading') === 1,
    isReplica: fields.get('role') === 'slave',
    upstream: upstreamOf(fields),
    clusterEnabled: number('cluster_enabled') === 1,
    isForked: sum('rdb_bgsave_in_progress', 'aof_rewrite_in_progress', 'module_fork_in_progress') > 0,
    isMigrating: isMigrating(text, number),
    lastLoad: loadedKeys === undefined ? undefined : { keys: loadedKeys, expired: sum('rdb_last_load_keys_expired') },
    appendOnly: number('aof_enabled') === 1,
    wasPromotedUnsynced: number('second_repl_offset') === 1,
    nodeCount: number('nodecount'),
    usedMemory: number('used_memory'),
    peakMemory: number('used_memory_peak'),
    residentMemory: number('used_memory_rss'),
    pendingFrees: sum('lazyfree_pending_objects'),
    maxMemory: number('maxmemory'),
    maxmemoryPolicy: word('maxmemory_policy'),
    replicationMemory,
    baseMemory,
    tableMemory: sum('used_memory_overhead') - sum('mem_clients_normal') - replicationMemory - baseMemory,
    notCountedForEviction: sum('mem_not_counted_for_evict'),
    clientBuffers: hasRealBuffers(fields, number) ? number('mem_clients_normal') : undefined,
    overhead: {
      scriptBytes: sum('used_memory_scripts'),
      scripts: sum('number_of_cached_scripts'),
      linkBytes: sum('mem_cluster_links'),
      trackedKeys: sum('tracking_total_keys'),
      trackedItems: sum('tracking_total_items'),
    },
    clients: number('connected_clients'),
    pubsub: {
      channels: sum('pubsub_channels'),
      shardChannels: sum('pubsubshard_channels'),
      patterns: sum('pubsub_patterns'),
    },
    freeConnections: Math.max(
      0,
      sum('maxclients') - sum('connected_clients', 'connected_slaves', 'cluster_connections'),
    ),
    keys: keyspaceIsWhole ? sumOf(databases, 'keys') : undefined,
    databases: largest(databases, 'keys'),
    counters: {
      cpuSeconds:
        number('used_active_time_main_thread') ??
        sumOfBoth(number('used_cpu_sys_main_thread'), number('used_cpu_user_main_thread')) ??
        sumOfBoth(number('used_cpu_sys'), number('used_cpu_user')),
      bytesIn: number('total_net_input_bytes'),
      bytesOut: number('total_net_output_bytes'),
      commands: number('total_commands_processed'),
      evictions: number('evicted_keys'),
      misses: number('keyspace_misses'),
      connections: number('total_connections_received'),
      oomErrors: errors('errorstat_OOM'),
      redirects: sumOfBoth(errors('errorstat_MOVED'), errors('errorstat_ASK')),
      changes: number('rdb_changes_since_last_save'),
    },
    replication: {
      bytesIn: number('total_net_repl_input_bytes'),
      bytesOut: number('total_net_repl_output_bytes'),
      offset: number('master_repl_offset'),
      replicas: sum('connected_slaves'),
      fullSyncs: number('sync_full'),
      syncing:
        fields.get('master_link_status') === 'down' ||
        (sum('connected_slaves') > 0 && /,state=(wait_bgsave|send_bulk)/.test(text)),
    },
    recent: { bytesIn: sum('instantaneous_input_kbps') * 1024, commands: sum('instantaneous_ops_per_sec') },
  };
}

/** The whole process's CPU from `INFO cpu`. The kernel keeps it exact, where a thread's moves a tick at a time. */
export function parseProcessCpu(text: string): number | undefined {
  return sumOfBoth(toNumber(/used_cpu_sys:(\S+)/.exec(text)?.[1]), toNumber(/used_cpu_user:(\S+)/.exec(text)?.[1]));
}

export const parseLruClock = (text: string): number | undefined => toNumber(/^lru_clock:(\d+)/m.exec(text)?.[1]);

/** Names are in lower case, with a space before a subcommand: `cluster slots`. */
export function parseCommandStats(text: string): Map<string, CommandCounts> {
  const stats = new Map<string, CommandCounts>();
  for (const [, name = '', value] of text.matchAll(/^cmdstat_([\w.|-]{1,64}):(.*)$/gm)) {
    const [calls, microseconds] = [pairValue(value, 'calls'), pairValue(value, 'usec')];
    if (calls === undefined || microseconds === undefined) continue;
    stats.set(name.toLowerCase().replace('|', ' '), { calls, seconds: microseconds / 1e6 });
  }
  return stats;
}

export interface TypeSizes {
  type: string;
  keys: number;
  /** The lower edge of the highest bucket: bytes for strings, else elements. */
  largest: number;
}

/** One database's histograms from `INFO keysizes`. */
export function parseKeySizes(text: string, db: number): TypeSizes[] {
  const line = new RegExp(`^db${db}_distrib_(?:(string)s_sizes|(list|set|zset|hash)e?s_items):(.*)$`, 'gm');
  return [...text.matchAll(line)].map(([, string, collection, value = '']) => {
    const buckets = [...value.matchAll(/(\d+)([KMGT]?)=(\d+)/g)].map(([, edge, unit = '', keys]) => ({
      edge: Number(edge) * 1024 ** ['', 'K', 'M', 'G', 'T'].indexOf(unit),
      keys: Number(keys),
    }));
    return {
      type: string ?? collection ?? '',
      keys: sumOf(buckets, 'keys'),
      largest: largest(buckets, 'edge')[0]?.edge ?? 0,
    };
  });
}
