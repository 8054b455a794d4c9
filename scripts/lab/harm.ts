// What a node's other clients suffer while one of our commands looks at it.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseProcessCpu } from '../../src/redis/info.js';
import { coldKeys } from './awkward.js';
import { Exporter, runCli } from './exporter.js';
import type { ServerBuild } from './programs.js';
import { Cluster, type Server } from './redis.js';
import { SCENARIO_FLAGS, SCENARIO_FLOORS } from './scenarios.js';

const WATCH_MS = 8000;

export interface Harm {
  /** The server's CPU time while another client waited for a reply, longest first. */
  holdsMs: number[];
  evicted: number;
  oomErrors: number;
  idleTimesReset: number;
}

async function run(args: string[]): Promise<void> {
  const { status, stderr } = await runCli(args);
  if (status !== 0 && status !== 1) throw new Error(`${args[0]} failed: ${stderr}`);
}

/** Default flags, but for the floor and window that suit a small cluster. */
export const COMMANDS = {
  unwatched: () => sleep(WATCH_MS / 2),
  async serve({ url }) {
    const exporter = await Exporter.start(['--redis.addr', url, ...SCENARIO_FLAGS]);
    await exporter.scrapeUntil('searches for memory and load', (s) => s.all('search_progress_ratio').length > 1);
    await sleep(WATCH_MS);
    exporter.child.signal('SIGTERM');
    await exporter.child.exited;
  },
  diagnose: ({ url }) => run(['diagnose', url, '--window', '1s', ...SCENARIO_FLOORS]),
  keys: ({ url }) => run(['keys', url]),
  plan: ({ url }) => run(['plan', url]),
} satisfies Record<string, (cluster: Cluster) => Promise<unknown>>;

export function startAwkwardCluster(build: ServerBuild): Promise<Cluster> {
  // Redis 6.2 permits DEBUG without being asked, and does not know the directive.
  const config: Record<string, string> = build.name === 'redis-6.2' ? {} : { 'enable-debug-command': 'local' };
  return Cluster.start({ build, config, quiet: true });
}

async function oomErrorsOf(node: Server): Promise<number> {
  return Number(/errorstat_OOM:count=(\d+)/.exec(await node.client.info('errorstats'))?.[1] ?? 0);
}

async function idleTimesOf(node: Server, keys: string[]): Promise<number[]> {
  return Promise.all(keys.map(async (key) => Number((await node.call('OBJECT', 'IDLETIME', key)) ?? Infinity)));
}

async function holdsDuring(node: Server, work: Promise<unknown>): Promise<number[]> {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  done.catch(() => {});
  const holds: number[] = [];
  for (let last = Infinity; !isDone;) {
    const askedAt = performance.now();
    const now = parseProcessCpu(await node.client.info('cpu')) ?? NaN;
    // The clock also counts other threads, and calls made while this client was not asking.
    const hold = Math.min((now - last) * 1000, performance.now() - askedAt);
    if (hold > 0.5) holds.push(hold);
    last = now;
  }
  await done;
  return holds.sort((a, b) => b - a);
}

/** Timing the holds keeps a core busy, so it can be left out. */
export async function harmOf(cluster: Cluster, work: () => Promise<unknown>, timesHolds = true): Promise<Harm> {
  const [node, cold] = [cluster.primary(0), coldKeys(cluster)];
  // Idle times count whole seconds, so a reset shows only on a key that has been idle for a few.
  await sleep(Math.max(0, 3 - Math.min(...(await idleTimesOf(node, cold)))) * 1000);
  const [idle, evicted, oomErrors] = [
    await idleTimesOf(node, cold),
    await node.info('evicted_keys'),
    await oomErrorsOf(node),
  ];
  const startedAt = performance.now();
  const holdsMs = await (timesHolds ? holdsDuring(node, work()) : work().then(() => []));
  const seconds = (performance.now() - startedAt) / 1000;
  const idleAfter = await idleTimesOf(node, cold);
  return {
    holdsMs,
    evicted: (await node.info('evicted_keys')) - evicted,
    oomErrors: (await oomErrorsOf(node)) - oomErrors,
    idleTimesReset: idleAfter.filter((after, index) => after < (idle[index] ?? 0) + seconds - 2).length,
  };
}
