import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parser } from '@prometheus-io/lezer-promql';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { dashboardFiles } from '../../grafana/generate.js';
import { ROOT } from '../../scripts/lab/programs.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
import { boards, committedFiles } from './boards.js';
import { interpolate } from './datasource.js';
import { fieldOptions, grafana } from './grafana-data.js';

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const ALERT_SERIES = ['ALERTS', 'ALERTS_FOR_STATE'];
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function nodesOf(expr, type) {
  const variables = { job: '$job', instance: '$instance', redis_cluster: '$redis_cluster' };
  const text = interpolate(expr, { variables, rangeSeconds: 3600, stepSeconds: 15 });
  const found = [];
  const cursor = parser.parse(text).cursor();
  while (cursor.next()) if (cursor.name === type) found.push(text.slice(cursor.from, cursor.to));
  return found;
}

test('the committed dashboards are the generated ones', () => {
  expect(committedFiles).toEqual(dashboardFiles());
  expect(Object.keys(boards).toSorted()).toEqual(['bandwidth', 'connections', 'cpu', 'memory', 'overview']);
});

test('@grafana/data stays out of the main install', () => {
  expect(read('package-lock.json')).not.toMatch(/@grafana\/(data|ui)"/);
});

test('provisioning gives a default Prometheus and a folder of dashboards', () => {
  expect(parse(read('grafana/provisioning/datasources/prometheus.yml')).datasources).toMatchObject([
    { type: 'prometheus', url: 'http://prometheus:9090', isDefault: true },
  ]);
  expect(parse(read('grafana/provisioning/dashboards/redis-skew.yml')).providers).toMatchObject([
    { type: 'file', options: { path: '/var/lib/grafana/dashboards' } },
  ]);
});

describe.each(Object.entries(boards))('the %s dashboard', (name, board) => {
  const { panels } = board;
  const targets = panels.flatMap((panel) => panel.targets);
  const expressions = [...targets, ...board.annotations.list].map(({ expr }) => expr);
  const selectors = expressions.flatMap((expr) => nodesOf(expr, 'VectorSelector'));
  const metricOf = (selector) => selector.split('{')[0];

  test('has one data source variable, which everything uses', () => {
    const [datasource, ...variables] = board.templating.list;
    expect(datasource).toMatchObject({ name: 'datasource', type: 'datasource', query: 'prometheus' });
    for (const user of [...variables, ...panels, ...targets, ...board.annotations.list])
      expect(user.datasource).toEqual(DATASOURCE);
  });

  test('has job and instance variables that take many values, and a cluster variable', () => {
    const many = { multi: true, includeAll: true, allValue: '.+', refresh: 2 };
    expect(board.templating.list.slice(1)).toMatchObject([
      { name: 'job', ...many },
      { name: 'instance', ...many },
      { name: 'redis_cluster', multi: name === 'overview' },
    ]);
  });

  test('has valid PromQL, filtered by the variables in every selector', () => {
    for (const expr of expressions) expect(nodesOf(expr, '⚠'), expr).toEqual([]);
    expect(selectors.length).toBeGreaterThan(panels.length);
    for (const selector of selectors) {
      expect(selector).toContain('job=~"$job"');
      expect(selector).toContain(
        name === 'overview' ? 'redis_cluster=~"$redis_cluster' : 'redis_cluster="$redis_cluster"',
      );
      expect(selector.includes('instance=~"$instance"'), selector).toBe(!ALERT_SERIES.includes(metricOf(selector)));
    }
  });

  test('names only metrics and labels of the catalogue, and no recording rule', () => {
    const variableSelectors = board.templating.list.slice(1).map(({ query }) => /\((.+), \w+\)/.exec(query)[1]);
    for (const selector of [...selectors, ...variableSelectors].filter(
      (one) => !ALERT_SERIES.includes(metricOf(one)),
    )) {
      expect(Object.keys(CATALOGUE)).toContain(metricOf(selector));
      const known = ['job', 'instance', ...CATALOGUE[metricOf(selector)].labels];
      expect(known).toEqual(expect.arrayContaining(nodesOf(selector, 'LabelName')));
    }
  });

  test('takes the rate of every counter over $__rate_interval, and of nothing else', () => {
    const rated = expressions.flatMap((expr) => [...expr.matchAll(/\brate\((\w+)\{[^}]*\}\[\$__rate_interval\]\)/g)]);
    const counters = selectors.map(metricOf).filter((metric) => CATALOGUE[metric]?.type === 'counter');
    expect(rated.map(([, metric]) => metric)).toEqual(counters);
    expect(expressions.join().match(/rate\(/g) ?? []).toHaveLength(counters.length);
  });

  test('gives each panel an id, a title, a description and a place of its own', () => {
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
    expect(new Set(panels.map(({ title }) => title)).size).toBe(panels.length);
    for (const { title, description } of panels) expect(description.length, title).toBeGreaterThan(60);
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, cell) => (y + Math.floor(cell / w)) * 24 + x + (cell % w)),
    );
    expect(cells.toSorted((a, b) => a - b)).toEqual(cells.map((_, index) => index));
  });

  test('uses only units, transformations and field options that Grafana knows', () => {
    const units = grafana.getValueFormats().flatMap(({ submenu }) => submenu.map(({ value }) => value));
    for (const { fieldConfig, transformations = [] } of panels) {
      const properties = fieldConfig.overrides.flatMap((override) => override.properties);
      const used = [
        fieldConfig.defaults.unit,
        ...properties.filter(({ id }) => id === 'unit').map(({ value }) => value),
      ];
      expect(units).toEqual(expect.arrayContaining(used));
      expect(properties.filter(({ id }) => !fieldOptions.getIfExists(id))).toEqual([]);
      expect(transformations.filter(({ id }) => !grafana.standardTransformersRegistry.getIfExists(id))).toEqual([]);
    }
  });

  test('links to the three other dashboards', () => {
    const others = Object.keys(boards).filter((other) => other !== name);
    expect(board.links.map(({ url }) => /^\/d\/redis-skew-(\w+)/.exec(url)[1]).toSorted()).toEqual(others.toSorted());
  });
});

test("each ratio in the overview links to its resource's dashboard for that cluster", () => {
  const linked = boards.overview.panels[0].fieldConfig.overrides.flatMap(({ matcher, properties }) =>
    properties.filter(({ id }) => id === 'links').map(({ value }) => [matcher.options, value[0].url.split('&')[0]]),
  );
  const url = (board) => `/d/${board.uid}?var-redis_cluster=\${__data.fields.Cluster:percentencode}`;
  expect(linked).toEqual([
    ['Memory', url(boards.memory)],
    ['CPU', url(boards.cpu)],
    ['Bandwidth', url(boards.bandwidth)],
    ['Connections', url(boards.connections)],
  ]);
});
