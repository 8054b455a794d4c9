import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const running = new Set<Child>();
const folders = new Set<string>();

/** A program that ends when we do, with its output kept for assertions and error messages. */
export class Child {
  stdout = '';
  stderr = '';
  /** Resolves to the exit status, or null after a signal. */
  readonly exited: Promise<number | null>;
  readonly process: ChildProcess;

  constructor(command: string, args: string[], options: { env?: NodeJS.ProcessEnv; cwd?: string } = {}) {
    const env = { ...process.env, ...options.env };
    this.process = spawn(command, args, { cwd: options.cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.process.stdout?.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.process.stderr?.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    running.add(this);
    this.exited = once(this.process, 'close').then(([status]) => {
      running.delete(this);
      return status as number | null;
    });
  }

  get alive(): boolean {
    return running.has(this);
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exited;
  }

  /** CPU time of the threads that are alive, to the nanosecond. Linux only. */
  cpuSeconds(): number {
    const tasks = `/proc/${this.process.pid}/task`;
    const nanoseconds = readdirSync(tasks).map((id) =>
      Number.parseInt(readFileSync(`${tasks}/${id}/schedstat`, 'utf8')),
    );
    return nanoseconds.reduce((sum, each) => sum + each) / 1e9;
  }

  /** Resident memory now (`VmRSS`) or at its peak (`VmHWM`). Linux only. */
  memoryMiB(field: 'VmRSS' | 'VmHWM' = 'VmHWM'): number {
    const status = readFileSync(`/proc/${this.process.pid}/status`, 'utf8');
    return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
  }
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'redis-skew-'));
  folders.add(folder);
  return folder;
}

function removeFolders(): void {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  folders.clear();
}

export async function stopAll(): Promise<void> {
  await Promise.all([...running].map((child) => child.kill()));
  removeFolders();
}

process.on('exit', () => {
  for (const child of running) child.signal('SIGKILL');
  removeFolders();
});

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

const handedOut = new Set<number>();
/** Test workers never draw each other's ports, which look free until they are bound. A bus port keeps its lane. */
const LANES = 8;
const LANE = Number(process.env['VITEST_POOL_ID'] ?? 0) % LANES;

/** Below the ephemeral range, and with port + 10000 free too, which a cluster node takes for its bus. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = 11_000 + LANES * randomInt(10_000 / LANES) + LANE;
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if ((await isFree(port)) && (await isFree(port + 10_000))) return port;
  }
}

/** Polls until `check` gives something truthy. A throw counts as not yet. */
export async function until<T>(
  what: string,
  check: () => T | Promise<T>,
  timeoutMs = 30_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const startedAt = Date.now();
  let cause: unknown;
  while (Date.now() - startedAt < timeoutMs) {
    try {
      const result = await check();
      if (result) return result as Exclude<NonNullable<T>, false>;
    } catch (error) {
      cause = error;
    }
    // Scraping ten times a second through a long wait would take more CPU than what is tested.
    await sleep(Math.min(600, 100 + (Date.now() - startedAt) / 4));
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}
