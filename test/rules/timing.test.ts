import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { type Case, CASES, MINUTES } from './cases.js';
import { inputSeries, testRules } from './promtool.js';
import { labelled, selector } from './scrapes.js';

// Annotations do not bear on when an alert fires, and writing them at every step takes most of promtool's time.
const RULES = stringify(
  parse(readFileSync('alerts/redis-skew.rules.yml', 'utf8'), (key, value) =>
    key === 'annotations' ? undefined : value,
  ),
);
// All cases share one run of promtool, each as a job of its own.
const cases = Object.entries(CASES).map(([name, history], index) => ({ name, job: `case-${index}`, ...history }));

/** Queries that give a series only when the case went wrong. */
function faults({ job, fires = [] }: Case): string[] {
  const alerts = (labels = {}) => selector('ALERTS', { job, alertstate: 'firing', ...labels });
  const history = `[${MINUTES}m:15s]`;
  const episodes = `count(count_over_time(${alerts()}[${MINUTES}m]))`;
  return [
    `(${episodes} or vector(0)) != ${fires.length}`,
    ...fires.flatMap(({ alert, shard = '', starts, ends = [MINUTES, MINUTES] }) => {
      const firing = alerts({ alertname: alert, shard });
      const [first, last] = ['min', 'max'].map((end) => `${end}_over_time(timestamp(${firing})${history}) / 60`);
      const outside = (minute, [earliest, latest]) => `${minute} < ${earliest} or ${minute} > ${latest}`;
      return [
        `absent_over_time(${firing}[${MINUTES}m])`,
        outside(first, starts),
        outside(last, ends),
        `count_over_time(${firing}${history}) != 4 * (${last} - ${first}) + 1`,
      ];
    }),
  ];
}

describe.each([15, 60])('with a scrape every %i s', (seconds) => {
  let complaints: string[];

  beforeAll(async () => {
    const scrapes = Array.from({ length: (MINUTES * 60) / seconds + 1 }, (_, index) =>
      cases.flatMap(({ job, scrape }) =>
        labelled({ job, instance: 'exporter', redis_cluster: 'orders' }, scrape((index * seconds) / 60)),
      ),
    );
    const output = await testRules(RULES, '15s', {
      interval: `${seconds}s`,
      input_series: inputSeries(scrapes),
      promql_expr_test: cases.flatMap(faults).map((expr) => ({ expr, eval_time: `${MINUTES}m`, exp_samples: [] })),
    });
    complaints = output.split(/(?=expr: )/).filter(Boolean);
  });

  test.each(cases)('$name', ({ job }) => {
    expect(complaints.filter((text) => text.includes(`job=\\"${job}\\"`))).toEqual([]);
  });

  test('promtool has no complaint at all', () => {
    expect(complaints).toEqual([]);
  });
});
