import { type Metric, Registry } from 'prom-client';
import type { KeyNameStyle } from '../../model/keys/name.js';
import type { ClusterReport } from '../../model/report.js';
import { VERSION } from '../../model/version.js';
import { CATALOGUE, type MetricName } from './catalogue.js';
import { type Emit, emitCluster, type Labels } from './series.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;
const NO_LABELS: Labels = {};

interface Series {
  value: number;
  labels: Labels;
  sharedLabels: Labels;
}

/**
 * The text of a scrape. Its series are built afresh, so what has vanished is gone.
 *
 * The registry gets plain metric objects, as prom-client's own cluster aggregation gives it. Gauge objects would hash
 * every label set, which is slower (`npm run bench -- small`) and merges two sets when a key's name holds `,name:`.
 * That is no documented interface, so prom-client's version is pinned, and a test compares the text with a Gauge's.
 */
export function expose(reports: ClusterReport[], style: KeyNameStyle, reloadSucceeded?: boolean): Promise<string> {
  const byName = new Map<MetricName, Series[]>();
  const emit: Emit = (name, value, sharedLabels, labels = NO_LABELS) => {
    if (value === undefined || !Number.isFinite(value)) return;
    const series = byName.get(name) ?? [];
    if (series.push({ value, labels, sharedLabels }) === 1) byName.set(name, series);
  };
  for (const report of reports) emitCluster(emit, report, style);
  const { user, system } = process.cpuUsage();
  emit('redis_skew_build_info', 1, { version: VERSION });
  emit('redis_skew_config_last_reload_successful', Number(reloadSucceeded), NO_LABELS);
  emit('process_cpu_seconds_total', (user + system) / 1e6, NO_LABELS);
  emit('process_resident_memory_bytes', process.memoryUsage.rss(), NO_LABELS);

  const registry = new Registry();
  for (const [name, values] of byName) {
    const { type, help } = CATALOGUE[name];
    registry.registerMetric({ name, get: () => ({ name, type, help, values }) } as unknown as Metric);
  }
  return registry.metrics();
}
