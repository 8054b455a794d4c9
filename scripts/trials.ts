// The blind trial of docs/scoreboard.md: npm run trials -- [FIRST_SEED] [COUNT] [AT_ONCE]
// It prints each miss, and then the table. `npm run trials -- 17 1` shows all of one seed.
import { fileURLToPath } from 'node:url';
import { Child, stopAll } from './lab/process.js';
import { runTrial, type Trial } from './lab/trials/trial.js';

const [first = 1000, count = 200, atOnce = 4] = process.argv.slice(2).map(Number);
const MOST_POINTS = { memory: 10, cpu: 20, bandwidth: 20, connections: 10 };

const isClose = ({ errors }: Trial): boolean => errors.every(({ resource, points }) => points <= MOST_POINTS[resource]);

/** Each has a process of its own, so that planting one does not hold up the traffic of another. */
async function runApart(seed: number): Promise<Trial> {
  const child = new Child(process.execPath, ['--import', 'tsx', fileURLToPath(import.meta.url), `${seed}`, '1']);
  if ((await child.exited) !== 0) throw new Error(`Seed ${seed} failed: ${child.stderr}`);
  const trial = JSON.parse(child.stdout) as Trial;
  const lacksClient = trial.countsClients && trial.isClientRight === false;
  if ([...trial.innocents, ...trial.bystanders].length > 0 || !trial.isTopRight || !isClose(trial) || lacksClient)
    console.error(JSON.stringify(trial));
  return trial;
}

function row(name: string, trials: Trial[]): string {
  const counts = [
    trials,
    trials.filter(({ isTopRight }) => isTopRight),
    trials.filter(isClose),
    trials.filter(({ innocents }) => innocents.length > 0),
  ];
  return `| ${name} | ${counts.map(({ length }) => length).join(' | ')} |`;
}

if (count === 1) console.log(JSON.stringify(await runTrial(first), undefined, 2));
else {
  const [seeds, trials] = [Array.from({ length: count }, (_, n) => first + n).values(), [] as Trial[]];
  const work = async (): Promise<void> => {
    for (const seed of seeds) trials.push(await runApart(seed));
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  const kindOf = ({ kinds: [kind, second] }: Trial): string => (second ? 'two causes' : (kind ?? 'balanced'));
  console.log('| Kind | Trials | Top culprit right | Shares close | With an innocent name |\n|---|---|---|---|---|');
  for (const kind of [...new Set(trials.map(kindOf))].sort())
    console.log(
      row(
        kind,
        trials.filter((trial) => kindOf(trial) === kind),
      ),
    );
  console.log(row('**All**', trials));
  const loads = trials.filter(({ countsClients, isClientRight }) => countsClients && isClientRight !== undefined);
  const [right, wrong] = [loads.filter((it) => it.isClientRight), trials.filter((it) => it.bystanders.length > 0)];
  console.log(`\nClient named first: ${right.length} of ${loads.length}. Trials with a bystander: ${wrong.length}.`);
}
await stopAll();
