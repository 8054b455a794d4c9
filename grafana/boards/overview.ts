import { ScaleDistribution, ScaleDistributionConfigBuilder } from '@grafana/grafana-foundation-sdk/common';
import { DashboardLinkBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { RESOURCES, SKEW_RESOURCES, type SkewResource } from '../../src/model/resources.js';
import { board, linkToBoard } from '../board.js';
import { ratioGraph, valueMapping } from '../panels.js';
import {
  alertsSince,
  ANY_CLUSTER,
  causes,
  clusterState,
  firingAlerts,
  lines,
  ofFleet,
  ratio,
  skewedRatios,
} from '../promql.js';
import { type Column, table } from '../table.js';
import { causeColumns, CAUSES_TEXT, FULLNESS, RATIO_BAR, SHARD, STATE_MAPPING } from './columns.js';

const byCluster = (series: string): string => `max by (redis_cluster) (${series})`;
const ZERO = `0 * ${byCluster(ofFleet('redis_skew_cluster_up'))}`;
const worstRatio = (resource: SkewResource): string =>
  byCluster(lines(...(resource === 'memory' ? [skewedRatios(ofFleet, resource), 'or'] : []), ratio(ofFleet, resource)));

const ROW_CLUSTER = '__data.fields.Cluster';
const CLUSTER: Column = { heading: 'Cluster', label: 'redis_cluster' };

const clusters = table({
  title: 'Clusters',
  description:
    "The worst first. Each bar is the highest shard's use over the median of the others; click it for that dashboard. " +
    'A red bar in a balanced cluster is too small an excess to matter, as on an idle cluster. In a full cache, Memory is the crowding.',
  empty: 'No data. Check that Prometheus scrapes the exporter.',
  columns: [
    CLUSTER,
    {
      heading: 'State',
      expr: clusterState(ofFleet),
      look: {
        mappings: [STATE_MAPPING],
        'custom.cellOptions': { type: 'color-background', mode: 'basic' },
        'custom.width': 100,
      },
    },
    { heading: 'Worst', expr: lines(byCluster(skewedRatios(ofFleet)), `or ${ZERO}`) },
    ...SKEW_RESOURCES.map((resource) => ({
      heading: RESOURCES[resource].title,
      expr: worstRatio(resource),
      look: { ...RATIO_BAR, links: [linkToBoard(resource, ROW_CLUSTER)] },
    })),
    {
      heading: 'Fullest',
      expr: byCluster(ofFleet('redis_skew_shard_fullness_ratio')),
      look: { ...FULLNESS, 'custom.width': 75 },
    },
  ],
  hidden: ['Worst'],
  sortBy: ['State', 'Worst'],
});

const SEVERITIES = valueMapping([
  ['warning', { color: 'orange' }],
  ['critical', { color: 'red' }],
]);

const alerts = table({
  title: 'Firing alerts',
  description:
    'The RedisSkew alerts that fire in this Prometheus, the critical ones first. A skew alert fires only after the skew has lasted, so it began before the time shown.',
  empty: 'No RedisSkew alert is firing.',
  columns: [
    { heading: 'Alert', label: 'alertname', look: { 'custom.width': 200 } },
    {
      heading: 'Severity',
      label: 'severity',
      look: { mappings: [SEVERITIES], 'custom.cellOptions': { type: 'color-text' }, 'custom.width': 80 },
    },
    CLUSTER,
    SHARD,
    { heading: 'Since', expr: alertsSince(ANY_CLUSTER), look: { unit: 'dateTimeFromNow' } },
    {
      heading: 'Critical',
      expr: lines(firingAlerts(`${ANY_CLUSTER}, severity="critical"`), `or 0 * ${firingAlerts(ANY_CLUSTER)}`),
    },
  ],
  hidden: ['Critical'],
  sortBy: ['Critical', 'Since'],
});

const causeTable = table({
  ...CAUSES_TEXT,
  description: `${CAUSES_TEXT.description} Click the resource for the remedy and the evidence.`,
  empty: 'Nothing is skewed.',
  columns: [
    { ...CLUSTER, look: { 'custom.width': 220 } },
    SHARD,
    {
      heading: 'Resource',
      label: 'resource',
      look: { links: [linkToBoard('${__value.raw}', ROW_CLUSTER)], 'custom.width': 95 },
    },
    {
      heading: 'Ratio',
      expr: `max by (redis_cluster, shard, resource) (${skewedRatios(ofFleet)})`,
      spansRows: true,
      look: { decimals: 2, 'custom.width': 70 },
    },
    ...causeColumns(causes(ofFleet)),
  ],
  hidden: ['Remedy'],
  sortBy: ['Ratio', 'Share of excess'],
});

const history = SKEW_RESOURCES.map((resource) => {
  const { title, url } = linkToBoard(resource, '__field.labels.redis_cluster');
  return (
    ratioGraph(
      {
        title: `${RESOURCES[resource].title}: highest ratio by cluster`,
        description:
          "Each cluster's highest shard over the median of its others. Where a line crosses the dashed 20% line is when the skew began. Click a line for its shards.",
      },
      worstRatio(resource),
      '{{redis_cluster}}',
    )
      // One cluster with idle peers would flatten all the others.
      .scaleDistribution(new ScaleDistributionConfigBuilder().type(ScaleDistribution.Log).log(2))
      .axisSoftMin(1)
      .dataLinks([new DashboardLinkBuilder(title).url(url)])
  );
});

export const OVERVIEW = board('overview', 'Which clusters are skewed, since when and why.', [
  { height: 8, panels: [clusters, alerts], widths: [13, 11] },
  { height: 8, panels: [causeTable] },
  { height: 8, panels: history },
]);
