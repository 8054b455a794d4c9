// What every dashboard has around its panels: variables, links and alert annotations.
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { byResource, RESOURCES, SKEW_RESOURCES, type SkewResource } from '../src/model/resources.js';
import { DATASOURCE, type Panel } from './panels.js';
import { ANY_CLUSTER, firingAlerts, ONE_CLUSTER } from './promql.js';

export type BoardName = 'overview' | SkewResource;

const TITLES: Record<BoardName, string> = {
  overview: 'Overview',
  ...byResource((resource) => RESOURCES[resource].title),
};
const GRID_WIDTH = 24;
/** That of Grafana 10.0. Later versions migrate from it. */
const SCHEMA_VERSION = 38;

const uidOf = (name: string): string => `redis-skew-${name}`;

/** A link from a table cell or a line. Both arguments may be Grafana variables. */
export function linkToBoard(name: string, clusterVariable: string): { title: string; url: string } {
  const kept = ['datasource', 'job', 'instance'].map((variable) => `\${${variable}:queryparam}`).join('&');
  return {
    title: `Open the ${name} dashboard`,
    url: `/d/${uidOf(name)}?var-redis_cluster=\${${clusterVariable}:percentencode}&${kept}&\${__url_time_range}`,
  };
}

function labelVariable(name: string, label: string, matchers: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(name)
    .label(label)
    .datasource(DATASOURCE)
    .query(`label_values(redis_skew_cluster_up${matchers}, ${name})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc);
}

const multiple = (variable: dashboard.QueryVariableBuilder): dashboard.QueryVariableBuilder =>
  variable.multi(true).includeAll(true).allValue('.+').current({ text: 'All', value: '$__all' });

function linkInHeader(name: BoardName): dashboard.DashboardLinkBuilder {
  // The overview opens on all clusters, so it takes the data source alone.
  const isOverview = name === 'overview';
  return new dashboard.DashboardLinkBuilder(TITLES[name])
    .type(dashboard.DashboardLinkType.Link)
    .icon('dashboard')
    .url(`/d/${uidOf(name)}${isOverview ? '?${datasource:queryparam}' : ''}`)
    .includeVars(!isOverview)
    .keepTime(true);
}

export interface Row {
  height: number;
  panels: Panel[];
  /** Out of 24. By default the panels share the row evenly. */
  widths?: number[];
}

export function board(name: BoardName, description: string, rows: Row[]): dashboard.Dashboard {
  const isOverview = name === 'overview';
  const cluster = labelVariable('redis_cluster', 'Redis cluster', '{job=~"$job", instance=~"$instance"}');
  const builder = new dashboard.DashboardBuilder(`Redis skew / ${TITLES[name]}`)
    .uid(uidOf(name))
    .description(description)
    .tags(['redis', 'redis-skew'])
    .readonly()
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .time({ from: 'now-3h', to: 'now' })
    .refresh('1m')
    .links((['overview', ...SKEW_RESOURCES] as const).filter((other) => other !== name).map(linkInHeader))
    .variables([
      new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
      multiple(labelVariable('job', 'Job', '')),
      multiple(labelVariable('instance', 'Instance', '{job=~"$job"}')),
      isOverview ? multiple(cluster) : cluster,
    ])
    .annotation(
      new dashboard.AnnotationQueryBuilder()
        .name('Alerts')
        .datasource(DATASOURCE)
        .enable(true)
        .iconColor('orange')
        .expr(firingAlerts(isOverview ? ANY_CLUSTER : ONE_CLUSTER))
        .titleFormat('{{alertname}}')
        .tagKeys('redis_cluster,shard,severity'),
    );
  let id = 0;
  for (const { height, panels, widths } of rows) {
    for (const [index, panel] of panels.entries()) {
      builder.withPanel(
        panel
          .id(++id)
          .height(height)
          .span(widths?.[index] ?? GRID_WIDTH / panels.length),
      );
    }
  }
  return { ...builder.build(), schemaVersion: SCHEMA_VERSION };
}
