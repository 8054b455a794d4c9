// The runs behind docs/slot-moves.md: npm run slot-moves -- [safety|speed] [RUNS] [SERVER]
import { sumOf } from '../src/model/compare.js';
import { SLOT_COUNT } from '../src/model/keys/slot.js';
import { millisecondsOf } from './bench/measure.js';
import { reshard } from './lab/moves/reshard.js';
import { scriptFor } from './lab/moves/script.js';
import { Tap } from './lab/moves/tap.js';
import {
  DEFAULT_LOGIN,
  lockedCluster,
  type Outcome,
  readSlots,
  runTrial,
  slotOfTag,
  STEPS_LOGIN,
} from './lab/moves/trial.js';
import { Writer } from './lab/moves/writer.js';
import { fillEvenly } from './lab/plant.js';
import { availableServers, mainServers, type ServerBuild } from './lab/programs.js';
import type { Cluster } from './lab/redis.js';

const [part, runs = '20', only = ''] = process.argv.slice(2);
const TIMED_SLOTS = 2000;

const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);
const header = (...names: string[]): void => console.log(`\n| ${names.join(' | ')} |\n|${'---|'.repeat(names.length)}`);

async function loginsOf(cluster: Cluster): Promise<[method: string, login: NodeJS.ProcessEnv][]> {
  const help = String(await cluster.primary(0).call('CLUSTER', 'HELP'));
  const steps: [string, NodeJS.ProcessEnv] = ['steps', STEPS_LOGIN];
  return /MIGRATION|MIGRATESLOTS/.test(help) ? [['atomic', DEFAULT_LOGIN], steps] : [steps];
}

/** The same client, on 40 slots that `reshard` moves. */
async function errorsUnderReshard(cluster: Cluster, build: ServerBuild): Promise<number> {
  const tags = Array.from({ length: SLOT_COUNT }, (_, n) => `{${n}}`).filter((tag) => slotOfTag(tag) < 40);
  const writer = new Writer(cluster, tags);
  await reshard(cluster, build, 0, 1, 40);
  await writer.finish(new Map());
  return writer.errors.length;
}

async function safety(build: ServerBuild): Promise<void> {
  const cluster = await lockedCluster(build, { replicasOf: [0, 1, 2] });
  const [tap, clis] = [await Tap.start(cluster), availableServers()];
  const baseline = await errorsUnderReshard(cluster, build);
  for (const [method, login] of await loginsOf(cluster)) {
    const outcomes: Outcome[] = [];
    for (let seed = 1; seed <= Number(runs); seed++) {
      const outcome = await runTrial({ cluster, tap, cli: clis[seed % clis.length] as ServerBuild }, login, seed);
      const problems = [...outcome.faults, ...outcome.wrong, ...outcome.errors];
      for (const problem of problems.slice(0, 5)) console.error(`${build.name}, ${method}, seed ${seed}: ${problem}`);
      if (problems.length > 0) process.exitCode = 1;
      outcomes.push(outcome);
    }
    const total = (of: (outcome: Outcome) => number): number => sumOf(outcomes, of);
    const sent = (signal: string): number => total(({ signals }) => signals.filter((each) => each === signal).length);
    const work = [total(({ slots }) => slots), sent('SIGINT'), sent('SIGKILL'), total((each) => each.killsInOpenSlot)];
    const harm = (['wrong', 'errors', 'faults'] as const).map((kind) => total((each) => each[kind].length));
    row(
      build.name,
      method,
      outcomes.length,
      ...work,
      total(({ writes }) => writes),
      ...harm,
      baseline,
    );
  }
  tap.stop();
  await cluster.stop();
}

/** Moves the same slots to and fro, by each method in turn. */
async function speed(build: ServerBuild): Promise<void> {
  const cluster = await lockedCluster(build);
  await fillEvenly(cluster, 50 * SLOT_COUNT, 100);
  const slots = Array.from({ length: TIMED_SLOTS }, (_, slot) => slot);
  const seconds = async (work: () => Promise<unknown>): Promise<string> =>
    ((await millisecondsOf(work)) / 1000).toFixed(1);
  row(build.name, 'reshard', await seconds(() => reshard(cluster, build, 0, 1, TIMED_SLOTS)));
  for (const [method, login] of await loginsOf(cluster)) {
    const script = await scriptFor(cluster, slots, cluster.owners[0] === cluster.primary(0) ? 1 : 0, build);
    const run = async (): Promise<void> => {
      const { status, output } = await script.run(login);
      if (status !== 0) throw new Error(output);
    };
    row(build.name, method, await seconds(run));
    await readSlots(cluster);
  }
  await cluster.stop();
}

const builds = mainServers().filter(({ name }) => name.includes(only));
if (part !== 'speed') {
  header(
    'Server',
    'Method',
    'Runs',
    'Slots',
    'SIGINT',
    'SIGKILL',
    'Kills in an open slot',
    'Writes',
    'Lost',
    'Client errors',
    'Other faults',
    'Errors under `reshard`',
  );
  for (const build of builds) await safety(build);
}
if (part !== 'safety') {
  header('Server', 'Method', `Seconds for ${TIMED_SLOTS} slots`);
  for (const build of builds) await speed(build);
}
