import { Counter, Gauge, Registry } from 'prom-client';
import type { KeyNameStyle } from '../../src/model/keys/name.js';
import type { ClusterReport } from '../../src/model/report.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
import { type Emit, emitCluster } from '../../src/output/metrics/series.js';

/** A cluster's series through prom-client's documented classes, to compare the exporter's shortcut with. */
export function exposeWithGauges(report: ClusterReport, style: KeyNameStyle): Promise<string> {
  const registry = new Registry();
  const emit: Emit = (name, value, shared, own) => {
    if (value === undefined) return;
    const { type, help, labels: labelNames } = CATALOGUE[name];
    const config = { name, help, labelNames, registers: [registry] };
    const metric = registry.getSingleMetric(name) ?? (type === 'gauge' ? new Gauge(config) : new Counter(config));
    if (metric instanceof Gauge) metric.set({ ...own, ...shared }, value);
    else if (metric instanceof Counter) metric.inc({ ...own, ...shared }, value);
  };
  emitCluster(emit, report, style);
  return registry.metrics();
}
