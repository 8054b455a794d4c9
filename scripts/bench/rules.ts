// Times one evaluation of the rule group in a real Prometheus that holds an hour of history of a large fleet.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { ALL_RESOURCES, RESOURCES, SKEW_RESOURCES } from '../../src/model/resources.js';
import { BY_CAUSE } from '../../src/output/advice/by-cause.js';
import { RECORDED } from '../../src/output/rules/promql.js';
import { query } from '../lab/monitoring.js';
import { Child, freePort, scratchFolder, until } from '../lab/process.js';
import { program, ROOT } from '../lab/programs.js';
import { type Row, underLimit } from './row.js';

const [CLUSTERS, SHARDS_EACH, SKEWED_CLUSTERS] = [50, 20, 10];
const SCRAPE_SECONDS = 15;
const EVALUATIONS = 3;

type Series = [name: string, labels: Record<string, string>, value: number];

function shardSeries(cluster: Record<string, string>, index: number, skewed: boolean): Series[] {
  const shard = { ...cluster, shard: `${index}` };
  const nodeOf = (port: number): Record<string, string> => ({ instance: 'a', redis_node: `10.0.0.${index}:${port}` });
  const primary = { ...shard, ...nodeOf(6379) };
  const ratio = skewed ? 1.7 : 1;
  const series: Series[] = [
    ...ALL_RESOURCES.map((resource): Series => [
      'redis_skew_ratio',
      { ...primary, resource },
      resource === 'memory' ? ratio : 0,
    ]),
    ...SKEW_RESOURCES.map((resource) => RESOURCES[resource].metrics).flatMap(({ value, excess }): Series[] => [
      [value, primary, ratio * 1e9],
      [excess, primary, (ratio - 1) * 1e9],
    ]),
    ['redis_skew_shard_fullness_ratio', primary, ratio / 3],
  ];
  for (const [offset, role] of ['primary', 'replica'].entries()) {
    const node = { ...cluster, ...nodeOf(6379 + offset) };
    series.push(
      ['redis_skew_node_up', node, 1],
      ['redis_skew_node_info', { ...node, ...shard, role }, 1],
      ['redis_skew_node_evicted_keys_total', node, 0],
      ['redis_skew_node_oom_errors_total', node, 0],
    );
  }
  if (!skewed) return series;
  const finding = { ...primary, resource: 'memory' };
  const cause = { ...finding, cause: 'big_key', culprit: 'mylist' };
  return [
    ...series,
    ['redis_skew_search_progress_ratio', { ...finding, state: 'finished' }, 1],
    ['redis_skew_cause_share', cause, 0.97],
    ['redis_skew_cause_info', { ...cause, claim: 'The list `mylist` explains', advice: BY_CAUSE.big_key.remedy }, 1],
    // What the rules would have recorded in that hour.
    [RECORDED.over, { ...shard, alert: 'RedisSkewMemory' }, ratio],
  ];
}

function fleet(): Series[] {
  return Array.from({ length: CLUSTERS }, (_, number): Series[] => {
    const cluster = { job: 'redis-skew', redis_cluster: `cluster-${number}` };
    return [
      ['redis_skew_cluster_up', { ...cluster, instance: 'a' }, 1],
      ['redis_skew_cluster_resharding', { ...cluster, instance: 'a' }, 0],
      ...Array.from({ length: SHARDS_EACH }, (__, index) =>
        shardSeries(cluster, index, index === 0 && number < SKEWED_CLUSTERS),
      ).flat(),
    ];
  }).flat();
}

/** The history ends now. Prometheus takes its last samples as current for 5 minutes, which is time enough. */
function backfill(folder: string): void {
  const now = Math.floor(Date.now() / 1000);
  const times = Array.from({ length: 3600 / SCRAPE_SECONDS + 1 }, (_, index) => now - 3600 + index * SCRAPE_SECONDS);
  const file = openSync(join(folder, 'history.txt'), 'w');
  for (const [name, labels, value] of fleet()) {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
    writeSync(file, times.map((time) => `${name}{${pairs.join(',')}} ${value} ${time}\n`).join(''));
  }
  writeSync(file, '# EOF\n');
  closeSync(file);
  const args = ['tsdb', 'create-blocks-from', 'openmetrics', 'history.txt', 'data'];
  execFileSync(program('promtool'), args, { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
}

interface GroupState {
  lastEvaluation: string;
  evaluationTime: number;
  rules: { health: string }[];
}

/** Waits for several evaluations, and gives the seconds that each took. */
async function evaluationTimes(address: string): Promise<number[]> {
  const times = new Map<string, number>();
  const collect = async (): Promise<boolean> => {
    const reply = (await (await fetch(`http://${address}/api/v1/rules`)).json()) as { data: { groups: GroupState[] } };
    const [group] = reply.data.groups;
    if (group?.evaluationTime && group.rules.every(({ health }) => health === 'ok')) {
      times.set(group.lastEvaluation, group.evaluationTime);
    }
    return times.size >= EVALUATIONS;
  };
  await until('the rules to be evaluated', collect, 120_000);
  return [...times.values()];
}

export async function benchRules(): Promise<Row[]> {
  const folder = scratchFolder();
  backfill(folder);
  writeFileSync(join(folder, 'config.yml'), stringify({ rule_files: [join(ROOT, 'alerts', 'redis-skew.rules.yml')] }));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=config.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  const prometheus = new Child(program('prometheus'), flags, { cwd: folder });
  try {
    const seconds = Math.max(...(await evaluationTimes(address)));
    const firing = (await query(address, 'ALERTS{alertstate="firing"}')).length;
    if (firing !== SKEWED_CLUSTERS) throw new Error(`${firing} alerts fire, not ${SKEWED_CLUSTERS}`);
    const work = `Evaluate the rules on ${CLUSTERS * SHARDS_EACH} shards, ${firing} alerts firing (slowest of ${EVALUATIONS})`;
    return [underLimit(work, seconds, 's', 1)];
  } finally {
    await prometheus.kill();
  }
}
