// Runs the exporter on a scenario, until what it exports can be judged.
import { setTimeout as sleep } from 'node:timers/promises';
import { Exporter, PATIENT } from './exporter.js';
import { type Answer, answerIn, judge, type Score, type Truth } from './judge.js';
import type { ServerBuild } from './programs.js';
import { Cluster } from './redis.js';
import { flagsFor, LOW_CPU_FLOOR, type Planted, type Scenario, type ScenarioName, SCENARIOS } from './scenarios.js';

const SCRAPE_EVERY_MS = 200;

async function watch(exporter: Exporter, truth: Truth, startedAt: number): Promise<Score> {
  const answers: Answer[] = [];
  for (;;) {
    answers.push(answerIn(await exporter.scrape(), (performance.now() - startedAt) / 1000));
    const score = judge(answers, truth);
    if (score) return score;
    await sleep(SCRAPE_EVERY_MS);
  }
}

/** A shared machine may give a planted load too little of a core to reach the default floor. */
async function floorsOnSharedMachine(cluster: Cluster, { expected }: Planted): Promise<string[]> {
  if (expected.some(({ resource }) => resource === 'cpu')) return LOW_CPU_FLOOR;
  // Valkey 9 reports the time for which it was active, which includes waiting for a core that others hold.
  return (await cluster.primary(0).info('used_active_time_main_thread')) > 0 ? ['--floor.cpu', '1'] : [];
}

/** Scores scenarios on one server build, and reuses one cluster wherever it can. */
export class Scorer {
  private ordinary?: Cluster;

  constructor(
    private readonly build: ServerBuild,
    private readonly options: { isMachineShared?: boolean } = {},
  ) {}

  async score(name: ScenarioName): Promise<Score> {
    const scenario: Scenario = SCENARIOS[name];
    const options = { build: this.build, quiet: true };
    const cluster = scenario.cluster
      ? await Cluster.start({ ...options, ...scenario.cluster })
      : (this.ordinary ??= await Cluster.start(options));
    for (const server of cluster.servers) await Promise.all([server.call('FLUSHALL'), server.call('SLOWLOG', 'RESET')]);
    const planted = await scenario.plant(cluster);
    const floors = this.options.isMachineShared ? await floorsOnSharedMachine(cluster, planted) : [];
    const shard = `${cluster.owners.lastIndexOf(cluster.primary(0))}`;
    const startedAt = performance.now();
    const exporter = await Exporter.start(['--redis.addr', cluster.url, ...PATIENT, ...flagsFor(planted), ...floors]);
    try {
      return await watch(exporter, { ...planted, shard }, startedAt);
    } finally {
      await Promise.all([exporter.stop(), planted.traffic?.stop()]);
      if (scenario.cluster) await cluster.stop();
    }
  }

  async stop(): Promise<void> {
    await this.ordinary?.stop();
  }
}
