// One blind trial: draw a workload from a seed, let `diagnose` explain it, and then take each cause away to see its true share.
import { byResource } from '../../../src/model/resources.js';
import { PATIENT, runCli } from '../exporter.js';
import { MiB } from '../plant.js';
import { ifCounted } from '../scenarios/parts.js';
import { LOW_CPU_FLOOR, SCENARIO_FLOORS } from '../scenarios.js';
import { KEY_KINDS, type Plant } from './causes.js';
import { type Finding, judgeTrial, type Removed, type Verdict } from './judge.js';
import { OTHER_KINDS } from './other-causes.js';
import { Stage } from './stage.js';
import { excessOf } from './truth.js';

const KINDS = { ...KEY_KINDS, ...OTHER_KINDS };
type KindName = keyof typeof KINDS;

export interface Trial extends Verdict {
  /** Its server counts the calls and bytes of each connection. */
  countsClients: boolean;
  seed: number;
  drawn: string;
  kinds: KindName[];
  /** Of `diagnose`. */
  seconds: number;
}

export async function runTrial(seed: number, flags: string[] = []): Promise<Trial> {
  const stage = new Stage(seed);
  const { traffic, drawn } = await stage.start();
  const { dice, cluster } = stage;
  const plants: Plant[] = [];
  try {
    const shard = dice.whole(0, cluster.primaries.length - 1);
    const server = cluster.primary(shard);
    const kinds = Array.from({ length: dice.pick([0, 1, 1, 1, 1, 2, 2]) }, () =>
      dice.pick(Object.keys(KINDS) as KindName[]),
    );
    const used = await server.info('used_memory');
    for (const kind of kinds) {
      const [bytes, bytesPerSecond] = [Math.max(4 * MiB, used * dice.scale(0.4, 2)), dice.scale(2.5, 8) * MiB];
      plants.push(await KINDS[kind]({ stage, server, bytes, bytesPerSecond }));
    }
    const whole = await excessOf(cluster, shard);
    // Trials share the cores, so a planted load may not reach the default floor.
    const floor = plants.some(({ resource }) => resource === 'cpu') ? LOW_CPU_FLOOR : [];
    const startedAt = performance.now();
    const args = [
      'diagnose',
      cluster.url,
      '--format',
      'json',
      '--window',
      '3s',
      ...SCENARIO_FLOORS,
      ...floor,
      ...PATIENT,
      ...flags,
    ];
    const { stdout, stderr } = await runCli(args);
    // No answer is a miss like any other.
    if (!stdout) console.error(stderr);
    const seconds = (performance.now() - startedAt) / 1000;
    const removed: Removed[] = [];
    let left = whole;
    for (const plant of plants) {
      await plant.remove();
      const [before, after] = [left, (left = await excessOf(cluster, shard))];
      removed.push({ ...plant, shares: byResource((it) => Math.min(1, (before[it] - after[it]) / whole[it])) });
    }
    const { findings = [] } = JSON.parse(stdout || '{}') as { findings?: Finding[] };
    const countsClients = (await ifCounted(cluster, 'yes')) !== undefined;
    return {
      seed,
      countsClients,
      drawn,
      kinds,
      seconds,
      ...judgeTrial(findings, `${cluster.owners.lastIndexOf(server)}`, removed),
    };
  } finally {
    await Promise.all([traffic.stop(), ...plants.map((plant) => plant.remove())]);
    await cluster.stop();
  }
}
