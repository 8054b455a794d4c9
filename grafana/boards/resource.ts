// The top of each resource's dashboard: which shard, by how much, since when and why.
import { BigValueColorMode } from '@grafana/grafana-foundation-sdk/common';
import { RESOURCES, type SkewResource } from '../../src/model/resources.js';
import type { MetricName } from '../../src/output/metrics/catalogue.js';
import type { Row } from '../board.js';
import { type Panel, type PanelText, ratioGraph, stat, thresholds, type Unit } from '../panels.js';
import {
  byShard,
  causes,
  clusterState,
  lines,
  ofCluster,
  ratio,
  secondsOverLine,
  viaNodes,
  worstShard,
} from '../promql.js';
import { type Column, type Look, table } from '../table.js';
import { causeColumns, CAUSES_TEXT, RATIO_BAR, SHARD, STATE_MAPPING } from './columns.js';

export interface ResourceSpec {
  resource: SkewResource;
  /** What the table of shards has after the ratio, and how to read that. */
  shardColumns: Column[];
  shardHint: string;
}

const GRAFANA_UNITS = { bytes: 'bytes', cores: 'none', bytesPerSecond: 'binBps', count: 'none' } satisfies Record<
  string,
  Unit
>;

function summary(resource: SkewResource): Panel[] {
  const { noun, metrics } = RESOURCES[resource];
  const unit = GRAFANA_UNITS[RESOURCES[resource].unit];
  const state = {
    title: 'State',
    description: `Skewed means that a shard's ${noun} is past both the exporter's threshold and its floor. That is at once: an alert waits until the skew has lasted.`,
  };
  const worst = {
    title: 'Worst shard and its ratio',
    description: `The skewed shard with the highest ratio: its ${noun} over the median of the other shards. A shard is named after its highest slot.`,
    empty: 'None',
  };
  const amount = {
    title: resource === 'cpu' ? 'Its excess, in cores' : 'Its excess',
    description: `How much more ${noun} the worst shard has than the median of the others. The causes below are shares of this.`,
    empty: 'None',
  };
  const duration = {
    title: 'Over the line for',
    description:
      'The time since the worst shard was last under the 20% line. It looks back no further than the time range, so widen that if the two are equal.',
    empty: 'None',
  };
  return [
    stat(state, 'none', clusterState(ofCluster, resource))
      .mappings([STATE_MAPPING])
      .colorMode(BigValueColorMode.BackgroundSolid)
      .thresholds(thresholds('orange')),
    stat(worst, 'none', worstShard(resource), 'Shard {{shard}} on {{redis_node}} {{note}}')
      .decimals(2)
      .thresholds(thresholds('text', 1)),
    // A crowded shard has a note, and no excess worth showing.
    stat(
      amount,
      unit,
      lines(byShard(ofCluster(metrics.excess)), `and on (shard, note) ${worstShard(resource)}`),
    ).decimals(resource === 'connections' ? 0 : 2),
    stat(duration, 's', secondsOverLine(resource)).decimals(1),
  ];
}

export function leadingRows({ resource, shardColumns, shardHint }: ResourceSpec): Row[] {
  const { noun } = RESOURCES[resource];
  const causeTable = table({
    ...CAUSES_TEXT,
    empty: `Nothing is skewed: no shard stands out in ${noun}.`,
    columns: [
      { heading: 'Cluster', label: 'redis_cluster' },
      { heading: 'Resource', label: 'resource' },
      SHARD,
      ...causeColumns(causes(ofCluster, resource), 150),
    ],
    hidden: ['Cluster', 'Resource'],
    sortBy: ['Share of excess'],
  });
  const ratios = ratioGraph(
    {
      title: 'Ratio by shard',
      description: `Each shard's ${noun} over the median of the others: 1 is even, and the dashed line is 20% above. A shard that is past the line now is red. On an idle cluster a high ratio can mean very little, so check the excess.`,
    },
    byShard(ratio(ofCluster, resource)),
  );
  const shards = table({
    title: 'Shards now',
    description: `The highest ratio first. ${shardHint}`,
    columns: [
      SHARD,
      { heading: 'Node', label: 'redis_node' },
      {
        heading: 'Ratio',
        expr: `topk by (shard) (1, max by (shard, redis_node) (${ratio(ofCluster, resource)}))`,
        look: RATIO_BAR,
      },
      ...shardColumns,
    ],
    sortBy: ['Ratio'],
  });
  return [
    { height: 4, panels: summary(resource), widths: [5, 9, 5, 5] },
    { height: 5, panels: [causeTable] },
    { height: 9, panels: [ratios, shards] },
  ];
}

const MOST_ROWS = 20;

type Figure = [heading: string, metric: MetricName, look: Look];

/** The cluster's top keys, tags or commands by the first figure, each with its shard. */
export function topTable(
  text: PanelText,
  nodes: 'primary' | 'all',
  names: Column[],
  [first, ...others]: [Figure, ...Figure[]],
): Panel {
  const labels = names.flatMap((column) => ('label' in column ? [column.label] : []));
  const all = (metric: MetricName): string => viaNodes(nodes, ofCluster(metric), labels);
  // Two exporters may mask one name differently for a while, so each node's rows come from the one that has most.
  const chosen = `topk by (redis_node) (1, count by (instance, redis_node) (${ofCluster(first[1])}))`;
  const ofOneExporter = `(${ofCluster(first[1])} and on (instance, redis_node) ${chosen})`;
  const top = `topk(${MOST_ROWS}, ${viaNodes(nodes, ofOneExporter, labels)})`;
  return table({
    ...text,
    columns: [
      ...names,
      SHARD,
      { heading: first[0], expr: top, look: { ...first[2], ...(others.length > 0 && { 'custom.width': undefined }) } },
      ...others.map(([heading, metric, look]) => ({ heading, expr: lines(all(metric), `and ${top}`), look })),
    ],
    sortBy: [first[0]],
  });
}
