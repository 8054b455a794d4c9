// Runs the exporter on a scenario and judges what it exports.
import { setTimeout as sleep } from 'node:timers/promises';
import { Exporter, type Scrape } from './exporter.js';
import type { ServerBuild } from './programs.js';
import { Cluster } from './redis.js';
import { type Expected, flagsFor, type Scenario, type ScenarioName, SCENARIOS } from './scenarios.js';

const PATIENCE_MS = 30_000;
const BALANCED_WATCH_MS = 4000;

export interface Score {
  /** Empty when all was right. */
  mistake: string;
  /** From the exporter's start to the right answer. */
  seconds: number;
  /** Of the first expected cause. */
  share?: number;
}

const describe = ({ cause, culprit }: Partial<Expected>): string => `${cause} ${culprit}`.trim();

/** The exported causes of the resources that the scenario is about, in the order of `expected`. */
function exported(scrape: Scrape, expected: Expected[]): { text: string; resource: string; share: number }[] {
  return [...new Set(expected.map(({ resource }) => resource))].flatMap((resource) =>
    scrape
      .all('cause_share', { resource })
      .sort((a, b) => b.value - a.value)
      .map(({ labels, value }) => ({ text: describe(labels), resource, share: value })),
  );
}

async function judge(exporter: Exporter, expected: Expected[], startedAt: number): Promise<Score> {
  const wanted = expected.map(describe);
  for (;;) {
    const scrape = await exporter.scrape();
    const seconds = (Date.now() - startedAt) / 1000;
    const found = exported(scrape, expected);
    const wrong =
      expected.length === 0
        ? scrape.all('cause_share').map(({ labels }) => describe(labels))
        : found.map(({ text }) => text);
    // Naming an innocent key is a mistake at any moment. A command's key may follow, and a rest may stay unexplained.
    const innocent = wrong.find(
      (text) => !wanted.some((right) => right.startsWith(text)) && (text !== 'unexplained' || wanted.length === 0),
    );
    if (innocent) return { mistake: `named ${innocent}`, seconds };
    const leading = found.filter(
      ({ resource }, at) =>
        found.slice(0, at).filter((f) => f.resource === resource).length <
        expected.filter((e) => e.resource === resource).length,
    );
    const isRight = leading.map(({ text }) => text).join() === wanted.join();
    if (isRight && (expected.length > 0 || seconds * 1000 > BALANCED_WATCH_MS))
      return { mistake: '', seconds, share: found[0]?.share };
    if (seconds * 1000 > PATIENCE_MS) {
      return {
        mistake: `gave ${found.map(({ text, share }) => `${text} ${share.toFixed(2)}`).join(', ') || 'no cause'}`,
        seconds,
      };
    }
    await sleep(200);
  }
}

/** Scores scenarios on one server build, and reuses one cluster wherever it can. */
export class Scorer {
  private ordinary?: Cluster;

  constructor(private readonly build: ServerBuild) {}

  async score(name: ScenarioName, flags: string[] = []): Promise<Score> {
    const scenario: Scenario = SCENARIOS[name];
    const { build } = this;
    const cluster = scenario.cluster
      ? await Cluster.start({ build, ...scenario.cluster })
      : (this.ordinary ??= await Cluster.start({ build }));
    for (const server of cluster.servers) await Promise.all([server.call('FLUSHALL'), server.call('SLOWLOG', 'RESET')]);
    const planted = await scenario.plant(cluster);
    const { expected, traffic } = planted;
    const startedAt = Date.now();
    const exporter = await Exporter.start(['--redis.addr', cluster.url, ...flagsFor(planted), ...flags]);
    try {
      return await judge(exporter, expected, startedAt);
    } finally {
      await Promise.all([exporter.stop(), traffic?.stop()]);
      if (scenario.cluster) await cluster.stop();
    }
  }

  async stop(): Promise<void> {
    await this.ordinary?.stop();
  }
}
