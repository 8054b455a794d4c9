import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parser } from '@prometheus-io/lezer-promql';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../../scripts/lab/exporter.js';
import { scratchFolder } from '../../scripts/lab/process.js';
import { parseDuration } from '../../src/config/units.js';
import { DEFAULT_LIMITS } from '../../src/model/limits.js';
import { CATALOGUE } from '../../src/output/metrics/catalogue.js';
import { buildRuleGroup } from '../../src/output/rules/build.js';
import { duration } from '../../src/output/rules/promql.js';
import { renderRules } from '../../src/output/rules/render.js';
import { run } from './promtool.js';

const COMMITTED = readFileSync('alerts/redis-skew.rules.yml', 'utf8');
const alertsOf = (text: string) => parse(text).groups[0].rules.filter((rule) => rule.alert);

test('the committed file is what the command prints (else run `npm run generate`)', async () => {
  expect(await runCli(['rules'])).toEqual({ status: 0, stdout: COMMITTED, stderr: '' });
});

test('the committed file is under 25 KB', () => {
  expect(Buffer.byteLength(COMMITTED)).toBeLessThan(25_000);
});

test('the alerts have the names and severities that users rely on', () => {
  expect(Object.fromEntries(alertsOf(COMMITTED).map(({ alert, labels }) => [alert, labels.severity]))).toEqual({
    RedisSkewMemory: 'warning',
    RedisSkewCPU: 'warning',
    RedisSkewBandwidth: 'warning',
    RedisSkewConnections: 'warning',
    RedisSkewShardFilling: 'warning',
    RedisSkewCrowded: 'warning',
    RedisSkewShardFull: 'critical',
    RedisSkewShardSaturated: 'critical',
    RedisSkewBlind: 'warning',
  });
});

test('every metric in the rules and their manuals is in the catalogue, with the labels that are asked for', () => {
  const manuals = ['docs/alerts.md', ...readdirSync('alerts/runbooks').map((name) => `alerts/runbooks/${name}`)];
  const text = COMMITTED + manuals.map((file) => readFileSync(file, 'utf8')).join('');
  const uses = [...text.matchAll(/\b(redis_skew_\w+)(?:\{([^}]*)\})?/g)];
  expect(uses.length).toBeGreaterThan(50);
  for (const [, name, matchers = ''] of uses) {
    expect(Object.keys(CATALOGUE)).toContain(name);
    for (const label of matchers.match(/\w+(?=!?=)/g) ?? [])
      expect([...CATALOGUE[name].labels, 'instance'], name).toContain(label);
  }
});

test('every alert has a runbook with meaning, impact, diagnosis and fix', () => {
  for (const { alert, annotations } of alertsOf(COMMITTED)) {
    expect(existsSync(annotations.runbook_url), alert).toBe(true);
    const headings = readFileSync(annotations.runbook_url, 'utf8').match(/^##? [A-Z]\w+$/gm);
    expect(headings).toEqual([`# ${alert}`, '## Meaning', '## Impact', '## Diagnosis', '## Fix']);
    expect(annotations).not.toHaveProperty('dashboard_url');
  }
});

test('flags set the limits, the windows and the links', async () => {
  const { stdout } = await runCli([
    'rules',
    ...'--sustain=30m --threshold=1.3 --floor.memory=1GB --floor.cpu=0.2 --floor.bandwidth=4KiB'.split(' '),
    '--runbook-url=http://localhost/runbooks/',
    '--grafana-url=http://localhost/grafana',
  ]);
  const wanted = ['> 1.3\n', '> 1.15\n', 'bytes > 1000000000', 'bytes > 500000000', 'cores > 0.2', 'second > 4096'];
  for (const text of [...wanted, 'interval: 30s', '[40m:30s]', '[2h:30s]', 'for: 10m']) expect(stdout).toContain(text);
  expect(stdout).not.toContain('> 1.2');
  expect(alertsOf(stdout)[1].annotations).toMatchObject({
    runbook_url: 'http://localhost/runbooks/RedisSkewCPU.md',
    dashboard_url: expect.stringMatching(/^http:\/\/localhost\/grafana\/d\/redis-skew-cpu\{\{/),
  });
});

test.each([
  ['--sustain=9s', 'from 10s to 1d'],
  ['--sustain=15', 'with a unit'],
  ['--threshold=20%', 'a ratio above 1'],
  ['--grafana-url=localhost:3000', '--grafana-url is no base'],
  ['--grafana-url=http://admin:hunter2@localhost', '--grafana-url is no base'],
  ['--runbook-url=http://localhost/?page={{.}}', '--runbook-url is no base'],
])('%s is refused', async (flag, message) => {
  const { status, stdout, stderr } = await runCli(['rules', flag]);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('hunter2');
});

test('promtool accepts the rules at odd sustain times', async () => {
  const files = ['10s', '10s1ms', '90s', '7m', '1h', '1d'].map((sustain) => {
    const file = join(scratchFolder(), 'rules.yml');
    writeFileSync(file, renderRules({ sustainMs: parseDuration(sustain), limits: DEFAULT_LIMITS }));
    return file;
  });
  expect(await run('promtool', ['check', 'rules', '--lint-fatal', ...files])).toMatchObject({ status: 0 });
});

test('any sustain time gives valid queries that wait about that long', () => {
  const waitsThatLong = (sustainMs: number) => {
    const { rules, interval } = buildRuleGroup({ sustainMs, limits: DEFAULT_LIMITS });
    for (const { expr } of rules) expect(() => parser.configure({ strict: true }).parse(expr)).not.toThrow();
    const { expr } = rules.find((rule) => rule.record === 'shard:redis_skew:warning');
    const [, window, step, count] = /\[(\w+):(\w+)\]\) >= (\d+)/.exec(expr);
    expect((parseDuration(step) * Number(count)) / sustainMs).toBeCloseTo(1, 1);
    expect(parseDuration(window) / sustainMs).toBeCloseTo(4 / 3, 1);
    expect(parseDuration(interval)).toBeLessThanOrEqual(Math.min(sustainMs / 10, 120_000));
  };
  fc.assert(fc.property(fc.integer({ min: 10_000, max: 86_400_000 }), waitsThatLong), { numRuns: 20 });
});

test('a duration reads back as itself', () => {
  fc.assert(fc.property(fc.integer({ min: 1 }), (ms) => parseDuration(duration(ms)) === ms));
});
