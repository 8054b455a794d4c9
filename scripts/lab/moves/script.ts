// Makes the script of a plan, and runs it as a terminal would.
import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { SizedShard } from '../../../src/model/plan.js';
import { moveScript } from '../../../src/output/move-script/script.js';
import { runCli } from '../exporter.js';
import { Child, scratchFolder } from '../process.js';
import { defaultServer, program, type ServerBuild } from '../programs.js';
import type { Cluster, Server } from '../redis.js';

/** The redis-cli or valkey-cli that comes with a server. */
export function cliOf({ name, path }: ServerBuild): string {
  if (path === defaultServer().path) return program('redis-cli');
  return join(dirname(path), name.startsWith('valkey') ? 'valkey-cli' : 'redis-cli');
}

export class MoveScript {
  private readonly folder = scratchFolder();
  readonly path = join(this.folder, 'moves.sh');
  /** Has a line with the arguments of each cli that the script has started. */
  readonly argumentsLog = join(this.folder, 'arguments');

  constructor(
    readonly text: string,
    cliBuild: ServerBuild,
  ) {
    const name = cliBuild.name.startsWith('valkey') ? 'valkey-cli' : 'redis-cli';
    const launcher = `#!/bin/sh\necho "$@" >>'${this.argumentsLog}'\nexec '${cliOf(cliBuild)}' "$@"\n`;
    writeFileSync(join(this.folder, name), launcher, { mode: 0o755 });
    writeFileSync(this.path, text);
  }

  static async plan(args: string[], cliBuild: ServerBuild, env?: NodeJS.ProcessEnv): Promise<MoveScript> {
    const { status, stdout, stderr } = await runCli(['plan', ...args, '--format', 'sh', '--scan.budget', '1'], env);
    if (status !== 0) throw new Error(`plan failed: ${stderr}`);
    return new MoveScript(stdout, cliBuild);
  }

  get slots(): number[] {
    const moves = this.text.match(/^(move \d|  \d).*/gm) ?? [];
    return [...moves.join(' ').matchAll(/ (\d+):\d+/g)].map(([, slot]) => Number(slot));
  }

  /** In a process group of its own, for `signalGroup`. */
  start(env: NodeJS.ProcessEnv = {}, command = ['bash', this.path]): Child {
    const PATH = `${this.folder}${delimiter}${process.env['PATH']}`;
    return new Child('setsid', command, { env: { PATH, TMPDIR: this.folder, ...env } });
  }

  async run(env?: NodeJS.ProcessEnv, command?: string[]): Promise<{ status: number | null; output: string }> {
    const child = this.start(env, command);
    return { status: await child.exited, output: child.stdout + child.stderr };
  }
}

/** The script that moves just these slots to the given shard, whatever a plan would choose. */
export async function scriptFor(
  cluster: Cluster,
  slots: number[],
  shard: number,
  cli: ServerBuild,
): Promise<MoveScript> {
  const sizes = { memory: 0, memoryAfter: 0, replicationMemory: 0, maxMemory: 0, slots: [] };
  const shards = await Promise.all(
    cluster.primaries.map(async (primary) => ({ node: primary.address, id: await primary.id(), ...sizes })),
  );
  const shardOf = (server?: Server): SizedShard => shards[cluster.primaries.indexOf(server as Server)] as SizedShard;
  const to = shardOf(cluster.primary(shard));
  const moves = slots.map((slot) => ({ slot, bytes: 1, largestKey: 1, from: shardOf(cluster.owners[slot]), to }));
  return new MoveScript(moveScript({ shards, moves }, {}), cli);
}

/** As Ctrl-C does, it reaches the script and all that it runs in the foreground. */
export function signalGroup({ process: { pid } }: Child, signal: NodeJS.Signals): void {
  if (pid !== undefined) process.kill(-pid, signal);
}
