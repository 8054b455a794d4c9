// `redis-cli --cluster reshard`, which the script of a plan is measured against.
import { Child } from '../process.js';
import type { ServerBuild } from '../programs.js';
import type { Cluster } from '../redis.js';
import { cliOf } from './script.js';
import { DEFAULT_LOGIN, readSlots } from './trial.js';

/** Moves the lowest slots of one shard to another. */
export async function reshard(
  cluster: Cluster,
  cli: ServerBuild,
  from: number,
  to: number,
  slots: number,
): Promise<void> {
  const [source, target] = [cluster.primary(from), cluster.primary(to)];
  const route = ['--cluster-from', await source.id(), '--cluster-to', await target.id(), '--cluster-slots', `${slots}`];
  const child = new Child(cliOf(cli), ['--cluster', 'reshard', source.address, ...route, '--cluster-yes'], {
    env: DEFAULT_LOGIN,
  });
  if ((await child.exited) !== 0) throw new Error(`reshard failed: ${child.stdout.slice(-500)}${child.stderr}`);
  await readSlots(cluster);
}
