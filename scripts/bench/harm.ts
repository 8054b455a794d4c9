// Every command against every awkward keyspace, beside an unwatched control. HARM=text runs only the lines with that text.
import { sumOf } from '../../src/model/compare.js';
import { type Keyspace, type KeyspaceName, KEYSPACES, plantAwkward } from '../lab/awkward.js';
import { COMMANDS, type Harm, harmOf, startAwkwardCluster } from '../lab/harm.js';
import { mainServers, type ServerBuild } from '../lab/programs.js';
import type { Row } from './row.js';

const MOST_MS_OVER_CONTROL = 5;
const COUNTS = { evicted: 'keys evicted', oomErrors: 'OOM errors', idleTimesReset: 'idle times reset' } as const;

interface Result {
  control: Harm;
  watched: Harm[];
}

async function measure(build: ServerBuild, name: KeyspaceName): Promise<Result> {
  const { wearsOut, hasSlowKey }: Keyspace = KEYSPACES[name];
  const commands = Object.entries(COMMANDS);
  const harms: Harm[] = [];
  for (const inOneCluster of wearsOut ? commands.map((command) => [command]) : [commands]) {
    const cluster = await startAwkwardCluster(build);
    const traffic = await plantAwkward(cluster, name);
    for (const [command, run] of inOneCluster) {
      const harm = await harmOf(cluster, () => run(cluster));
      const { holdsMs, ...counts } = harm;
      const longest = holdsMs.slice(0, 3).map((hold) => hold.toFixed(1));
      console.error(`${build.name}, ${name}, ${command}: holds of ${longest.join(', ')} ms, ${JSON.stringify(counts)}`);
      harms.push(hasSlowKey && command !== 'unwatched' ? { ...harm, holdsMs: holdsMs.slice(1) } : harm);
    }
    await traffic.stop();
    await cluster.stop();
  }
  return { control: harms[0] as Harm, watched: harms.slice(1) };
}

const longestOf = (harms: Harm[]): number => Math.max(0, ...harms.map(({ holdsMs }) => holdsMs[0] ?? 0));
const overControl = ({ control, watched }: Result): number => longestOf(watched) - longestOf([control]);

export async function benchHarm(): Promise<Row[]> {
  const rows: Row[] = [];
  const all: Result[] = [];
  for (const name of Object.keys(KEYSPACES) as KeyspaceName[]) {
    const builds = mainServers().filter((build) => `${build.name}, ${name}`.includes(process.env['HARM'] ?? ''));
    const results: (Result & { build: ServerBuild })[] = [];
    for (const build of builds) results.push({ ...(await measure(build, name)), build });
    all.push(...results);
    const [worst] = results.sort((a, b) => overControl(b) - overControl(a));
    if (!worst) continue;
    rows.push({
      work: `Longest hold, ${name} (${worst.build.name})`,
      ours: longestOf(worst.watched),
      peer: longestOf([worst.control]),
      unit: 'ms',
      goal: `${MOST_MS_OVER_CONTROL} over`,
      met: overControl(worst) <= MOST_MS_OVER_CONTROL,
    });
  }
  for (const [field, words] of Object.entries(COUNTS) as [keyof typeof COUNTS, string][]) {
    const ours = sumOf(all, ({ watched }) => sumOf(watched, (harm) => harm[field]));
    const peer = sumOf(all, ({ control }) => control[field]);
    rows.push({ work: `In all runs, ${words}`, ours, peer, unit: '', goal: 'none', met: ours === 0 });
  }
  return rows;
}
