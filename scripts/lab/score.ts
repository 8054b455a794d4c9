// Runs the exporter on a scenario, until what it exports can be judged.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/model/errors.js';
import { DEFAULT_LIMITS } from '../../src/model/limits.js';
import { aclBlock, aclOfVersion, grant, optionalGrant, urlAsSkew } from './acl.js';
import { Exporter, PATIENT, type Scrape } from './exporter.js';
import { type Answer, answerIn, judge, type Score, type Truth } from './judge.js';
import type { ServerBuild } from './programs.js';
import { Cluster } from './redis.js';
import {
  LOW_CPU_FLOOR,
  type Planted,
  type Scenario,
  SCENARIO_FLAGS,
  type ScenarioName,
  SCENARIOS,
} from './scenarios.js';

const SCRAPE_EVERY_MS = 400;

async function watch(exporter: Exporter, truth: Truth, startedAt: number): Promise<Score> {
  const answers: Answer[] = [];
  for (;;) {
    const scrape = await exporter.scrape();
    answers.push(answerIn(scrape, (performance.now() - startedAt) / 1000));
    const score = judge(answers, truth);
    if (score?.mistake)
      console.error(scrape.text.match(/^redis_skew_(ratio|search|shard_ref|command|\w+_excess).*/gm)?.join('\n'));
    if (score) return score;
    await sleep(SCRAPE_EVERY_MS);
  }
}

/** Gives what went wrong. CPU depends on the machine, so the calls stand for it. */
async function tryAdvice(exporter: Exporter, { followAdvice, expected: [first] }: Planted): Promise<string> {
  if (!followAdvice || !first) return '';
  const labels = { resource: first.resource === 'cpu' ? 'commands' : first.resource, shard: '5460' };
  const isEven = (scrape: Scrape): boolean => (scrape.value('ratio', labels) ?? Infinity) < DEFAULT_LIMITS.threshold;
  return followAdvice()
    .then(() => exporter.scrapeUntil('the skew to end', isEven, 60_000))
    .then(
      () => '',
      (error: unknown) => `after its advice: ${messageOf(error)}`,
    );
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
    for (const server of cluster.primaries)
      await Promise.all([server.call('FLUSHALL'), server.call('SLOWLOG', 'RESET')]);
    await this.createAccount(cluster, scenario);
    const planted = await scenario.plant(cluster);
    const floors = this.options.isMachineShared ? await floorsOnSharedMachine(cluster, planted) : [];
    const shard = `${cluster.owners.lastIndexOf(cluster.primary(0))}`;
    const startedAt = performance.now();
    const exporter = await Exporter.start([
      '--redis.addr',
      urlAsSkew(cluster),
      ...PATIENT,
      ...SCENARIO_FLAGS,
      ...floors,
    ]);
    try {
      const score = await watch(exporter, { ...planted, shard }, startedAt);
      return score.mistake ? score : { ...score, mistake: await tryAdvice(exporter, planted) };
    } finally {
      await Promise.all([exporter.stop(), planted.traffic?.stop()]);
      if (scenario.cluster) await cluster.stop();
    }
  }

  /** The documented one, which can neither read a value nor run MONITOR. */
  private createAccount(cluster: Cluster, { needsSlowLog, cluster: options }: Scenario): Promise<void> {
    // The line of the oldest server works on all.
    const name = options?.builds ? 'redis-6.2' : this.build.name;
    const optional = [...(name === 'redis-8.8' ? ['hotkeys'] : []), ...(needsSlowLog ? ['slowlog'] : [])];
    return grant(cluster, aclBlock('ratios'), aclBlock('common'), aclOfVersion(name), ...optional.map(optionalGrant));
  }

  async stop(): Promise<void> {
    await this.ordinary?.stop();
  }
}
