// A hot key on a node that pipelining clients saturate: npm run saturated -- [RUNS] [DEPTH] [SERVER]
// Without a server's name they take turns. It needs an idle machine.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PATIENT, runCli } from './lab/exporter.js';
import { driveEvenly, fillEvenly, plantKey } from './lab/plant.js';
import { Child, scratchFolder, stopAll, until } from './lab/process.js';
import { mainServers } from './lab/programs.js';
import { Cluster } from './lab/redis.js';
import type { Finding } from './lab/trials/judge.js';

const [runs = 10, depth = 16] = process.argv.slice(2, 4).map(Number);
const builds = mainServers().filter(({ name }) => name === (process.argv[4] ?? name));
const [KEYS, CALLS_IN_FLIGHT, VALUE_BYTES, HOT_SHARE] = [60_000, 480, 30, 0.2];
const PIPELINERS = fileURLToPath(new URL('lab/trials/pipeliners.ts', import.meta.url));

process.on('SIGINT', () => process.exit(130));
console.log('| Server | Hot key | Seconds | Named for CPU |\n|---|---|---|---|');
for (let run = 0; run < runs; run++) {
  const build = builds[run % builds.length];
  const cluster = await Cluster.start({ build, quiet: true });
  const node = cluster.primary(0);
  await fillEvenly(cluster, KEYS, VALUE_BYTES);
  // On each server, every other hot key is named like the ordinary ones.
  const hotKey = cluster.keyOn(0, Math.floor(run / builds.length) % 2 === 0 ? 'banner:' : 'user:777');
  await plantKey(cluster, hotKey, 'string', VALUE_BYTES);
  const ordinary = Array.from({ length: KEYS }, (_, n) => `user:${n}`);
  const keysFile = join(scratchFolder(), 'keys');
  const own = ordinary.filter((key) => cluster.ownerOf(key) === node && key !== hotKey);
  writeFileSync(keysFile, [hotKey, ...own].join('\n'));
  const background = driveEvenly(cluster, KEYS, 500);
  const args = [node.port, CALLS_IN_FLIGHT / depth, depth, keysFile, HOT_SHARE].map(String);
  const clients = new Child(process.execPath, ['--import', 'tsx', PIPELINERS, ...args]);
  await until('the clients to start', () => clients.stdout);
  const startedAt = performance.now();
  const { stdout } = await runCli(['diagnose', cluster.url, '--format', 'json', '--window', '2s', ...PATIENT]);
  const { findings } = JSON.parse(stdout) as { findings: Finding[] };
  const causes = findings.find(({ resource }) => resource === 'cpu')?.causes ?? [];
  const said = causes.map(({ cause, culprit, share }) => `${culprit || cause} ${Math.round(100 * share)}%`);
  console.log(
    `| ${build?.name} | ${hotKey} | ${Math.round((performance.now() - startedAt) / 1000)} | ${said.join(', ')} |`,
  );
  await background.stop();
  await stopAll();
}
