// Moments that real exporters pass through too quickly to catch, as series for promtool.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, expect } from 'vitest';
import { stringify } from 'yaml';
import { scratchFolder } from '../../scripts/lab/process.js';
import { program } from '../../scripts/lab/programs.js';
import { panelOf } from './boards.js';
import { interpolate } from './datasource.js';

const of = (instance, name, labels = '') =>
  `redis_skew_${name}{job="j",instance="${instance}",redis_cluster="c",${labels}}`;
const FINDING = 'shard="5460",redis_node="n1",resource="memory"';
const UP = { [of('a', 'cluster_up')]: '1x10' };
const SEARCHING = { [of('a', 'search_progress_ratio', `${FINDING},state="searching"`)]: '0.4x10' };

/** Runs a memory panel's query at minute 10, on series with a value each minute. */
function expectPanel(title, series, samples, wrap = (expr) => expr) {
  const view = { variables: { redis_cluster: 'c' }, rangeSeconds: 510, stepSeconds: 60 };
  const check = {
    expr: wrap(interpolate(panelOf('memory', title).targets[0].expr, view)),
    eval_time: '10m',
    exp_samples: Object.entries(samples).map(([labels, value]) => ({ labels: `{${labels}}`, value })),
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const file = join(scratchFolder(), 'test.yml');
  writeFileSync(file, stringify({ tests: [{ interval: '1m', input_series: input, promql_expr_test: [check] }] }));
  const { status, stdout, stderr } = spawnSync(program('promtool'), ['test', 'rules', file], { encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

const rowsByCause = (expr) => `count by (cause) (${expr})`;

test('the causes come from the exporter that has got furthest', () => {
  const series = {
    ...UP,
    ...SEARCHING,
    [of('a', 'cause_share', `${FINDING},cause="unexplained"`)]: '1x10',
    [of('b', 'search_progress_ratio', `${FINDING},state="finished"`)]: '1x10',
    [of('b', 'cause_share', `${FINDING},cause="big_key",culprit="mylist"`)]: '0.97x10',
  };
  expectPanel('Causes', series, { 'cause="big_key"': 1 }, rowsByCause);
});

test('the table of causes is empty only if there is data and no skew', () => {
  expectPanel('Causes', UP, {});
  expectPanel('Causes', { ...UP, ...SEARCHING }, { 'cause="no_cause_yet"': 1 }, rowsByCause);
  expectPanel('Causes', {}, { 'cause="no_data"': 1 }, rowsByCause);
});

test('a failed search keeps the remedy of its culprit, and points to the log for the rest', () => {
  const series = {
    ...UP,
    [of('a', 'search_progress_ratio', `${FINDING},state="failed"`)]: '1x10',
    [of('a', 'cause_share', `${FINDING},cause="big_key",culprit="mylist"`)]: '0.4x10',
    [of('a', 'cause_info', `${FINDING},cause="big_key",culprit="mylist",advice="Split it."`)]: '1x10',
    [of('a', 'cause_share', `${FINDING},cause="unexplained"`)]: '0.6x10',
  };
  const rows = { 'remedy="Split it.",state="failed"': 0.4, 'remedy="search_failed",state="failed"': 0.6 };
  expectPanel('Causes', series, rows, (expr) => `max by (remedy, state) (${expr})`);
  expectPanel('Causes', {}, { 'remedy="no_data"': 1 }, (expr) => `count by (remedy) (${expr})`);
});

test('a join holds while two exporters put a node in different shards', () => {
  const series = {
    [of('a', 'node_keys', 'redis_node="n1"')]: '7x10',
    [of('b', 'node_keys', 'redis_node="n1"')]: '7x10',
    [of('a', 'node_info', 'redis_node="n1",role="primary",shard="5460"')]: '1x10',
    [of('b', 'node_info', 'redis_node="n1",role="primary",shard="5459"')]: '1x10',
  };
  expectPanel('Keys by shard', series, { '': 7 }, (expr) => `sum(${expr})`);
});

test.each([
  ['the last time that it was under', '2x2 1x3 2x3', 4],
  ['the start of the time range', '2x10', 8],
])('the time over the line counts from %s', (_, ratios, minutes) => {
  expectPanel(
    'Over the line for',
    { ...SEARCHING, [of('a', 'ratio', FINDING)]: ratios },
    { 'shard="5460"': minutes * 60 },
  );
});

test.each([
  ['Balanced', { [of('b', 'cluster_up')]: '0x10' }],
  ['Refilling', { [of('a', 'shard_refilling')]: '1x10' }],
  ['Resharding', { [of('a', 'cluster_resharding')]: '1x10' }],
  ['Node down', { [of('a', 'node_up', 'redis_node="n1"')]: '0x10' }],
  ['Skewed', { [of('a', 'node_up', 'redis_node="n2"')]: '0x10', ...SEARCHING }],
])('the state is %s', (state, series) => {
  const [{ options }] = panelOf('memory', 'State').fieldConfig.defaults.mappings;
  const value = Number(Object.keys(options).find((key) => options[key].text === state));
  expectPanel('State', { ...UP, ...series }, { 'redis_cluster="c"': value });
});
