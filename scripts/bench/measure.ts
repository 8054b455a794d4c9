import { once } from 'node:events';
import { Agent, get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../src/model/compare.js';
import type { Child } from '../lab/process.js';
import type { Server } from '../lab/redis.js';

const IDLE_MS = 3000;
const agent = new Agent({ keepAlive: true });

/** Lighter than fetch, which would add its own time to every scrape. */
export async function download(url: string): Promise<string> {
  const [response] = (await once(get(url, { agent }), 'response')) as [IncomingMessage];
  return text(response);
}

export const quantile = (values: number[], at: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(at * values.length) - 1] ?? NaN;
export const mean = (values: number[]): number => sumOf(values, Number) / values.length;

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function timesOf(runs: number, work: () => unknown): Promise<number[]> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await millisecondsOf(work));
  return times;
}

export async function succeeded(child: Child, ...statuses: number[]): Promise<string> {
  if ([0, ...statuses].includes((await child.exited) ?? -1)) return child.stdout;
  throw new Error(`${child.process.spawnargs.join(' ')} failed: ${child.stderr}`);
}

export interface Cost {
  seconds: number;
  /** Of all the servers, beyond what they use when left alone. */
  cpuSeconds: number;
  bytes: number;
}

/** Learns what the servers use by themselves, and gives a function that measures what some work adds to that. */
export async function meter(
  servers: Server[],
  idleMs = IDLE_MS,
): Promise<(work: () => Promise<unknown>) => Promise<Cost>> {
  const bytes = async (): Promise<number> =>
    sumOf(
      await Promise.all(
        servers.flatMap((server) => [server.info('total_net_input_bytes'), server.info('total_net_output_bytes')]),
      ),
      Number,
    );
  const cpu = (): number => sumOf(servers, ({ child }) => child.cpuSeconds());
  const gross = async (work: () => Promise<unknown>): Promise<Cost> => {
    const [bytesBefore, cpuBefore] = [await bytes(), cpu()];
    const seconds = (await millisecondsOf(work)) / 1000;
    return { seconds, cpuSeconds: cpu() - cpuBefore, bytes: (await bytes()) - bytesBefore };
  };
  const idle = await gross(() => sleep(idleMs));
  return async (work) => {
    const cost = await gross(work);
    return { ...cost, cpuSeconds: cost.cpuSeconds - (idle.cpuSeconds * cost.seconds) / idle.seconds };
  };
}
