// One run of a plan's script under writes, interrupted at seeded points and run again.
import { createHash } from 'node:crypto';
import { listSlots, slotOf } from '../../../src/model/keys/slot.js';
import { parseClusterNodes } from '../../../src/redis/cluster-nodes.js';
import { fill, value } from '../plant.js';
import type { ServerBuild } from '../programs.js';
import { Cluster, type ClusterOptions } from '../redis.js';
import { MoveScript, signalGroup } from './script.js';
import type { Tap } from './tap.js';
import { AWKWARD_NAMES, Writer } from './writer.js';

export const PASSWORD = 'hunter2 "é\\$#';
/** It lacks atomic migration and scripting, and so moves slots by the steps on every server. */
const STEPS_ACL =
  '+ping +info +select +migrate +restore-asking +cluster|nodes +cluster|info +cluster|setslot +cluster|getkeysinslot';
export const STEPS_LOGIN = { REDISCLI_USER: 'mover', REDISCLI_AUTH: `other ${PASSWORD}` };
export const DEFAULT_LOGIN = { REDISCLI_AUTH: PASSWORD };
const FIRST_CHANGE = /^CLUSTER (SETSLOT \d+ (IMPORTING|NODE)|MIGRATION IMPORT|MIGRATESLOTS)/;
const INTERRUPTIONS = 4;
/** Several slots' worth of steps, or an atomic migration and the wait for it. */
const LATEST_REQUEST = 30;

export interface Outcome {
  slots: number;
  writes: number;
  asks: number;
  signals: NodeJS.Signals[];
  /** How often a SIGKILL left a slot open for the next run. */
  killsInOpenSlot: number;
  wrong: string[];
  errors: string[];
  /** Anything else that went wrong: a slot left open or not moved, or a wrong exit status. */
  faults: string[];
}

export async function lockedCluster(build: ServerBuild, options: ClusterOptions = {}): Promise<Cluster> {
  const config = { requirepass: PASSWORD, masterauth: PASSWORD, 'cluster-require-full-coverage': 'yes' };
  const cluster = await Cluster.start({ build, config, client: { password: PASSWORD }, ...options });
  const rules = ['on', `>${STEPS_LOGIN.REDISCLI_AUTH}`, '~*', ...STEPS_ACL.split(' ')];
  for (const server of cluster.servers) await server.call('ACL', 'SETUSER', STEPS_LOGIN.REDISCLI_USER, ...rules);
  return cluster;
}

/** Brings `cluster.owners` up to date, and gives the slots that are open. */
export async function readSlots(cluster: Cluster): Promise<number[]> {
  const open = new Set<number>();
  for (const primary of cluster.primaries) {
    const lines = parseClusterNodes(String(await primary.call('CLUSTER', 'NODES')));
    const own = lines.find(({ flags }) => flags.includes('myself') && flags.includes('master'));
    for (const slot of listSlots(own?.slots ?? [])) cluster.owners[slot] = primary;
    for (const { slot } of own?.markers ?? []) open.add(slot);
  }
  return [...open];
}

/** Empties the cluster and fills 60 hash tags of one shard. */
export async function plantTags(
  cluster: Cluster,
  shard = 0,
): Promise<{ tags: string[]; planted: Map<string, string> }> {
  for (const primary of cluster.primaries) await primary.call('FLUSHALL');
  await readSlots(cluster);
  const tags = Array.from({ length: 60 }, (_, n) => cluster.keyOn(shard, `{tenant${n}-`, '}'));
  const keys = tags.flatMap((tag) => [
    `${tag}${'long\xff'.repeat(1000)}`,
    ...Array.from({ length: 110 }, (_, n) => `${tag}${n}${AWKWARD_NAMES[n % AWKWARD_NAMES.length]}`),
  ]);
  await fill(cluster, keys.length, (n) => ['SET', keys[n] as string, value(800)]);
  return { tags, planted: new Map(keys.map((key) => [key, value(800)])) };
}

export const slotOfTag = (tag: string): number => slotOf(Buffer.from(tag, 'latin1'));

export async function runTrial(
  { cluster, tap, cli }: { cluster: Cluster; tap: Tap; cli: ServerBuild },
  login: NodeJS.ProcessEnv,
  seed: number,
): Promise<Outcome> {
  const { tags, planted } = await plantTags(cluster, seed % cluster.primaries.length);
  const script = await MoveScript.plan(tap.planArguments, cli, { REDIS_PASSWORD: PASSWORD });
  const { slots } = script;
  const ownersBefore = [...cluster.owners];
  const writer = new Writer(
    cluster,
    tags.filter((tag) => slots.includes(slotOfTag(tag))),
  );
  const draws = createHash('sha256').update(`${seed}`).digest();
  const [signals, faults]: [NodeJS.Signals[], string[]] = [[], []];
  let killsInOpenSlot = 0;
  for (let round = 0; round <= INTERRUPTIONS; round++) {
    const signal = (seed + round) % 2 === 0 ? 'SIGKILL' : 'SIGINT';
    let [countdown, isCounting, isSignalled] = [draws.readUInt16BE(round * 2) % LATEST_REQUEST, false, false];
    const child = script.start(login);
    tap.onRequest = (text) => {
      isCounting ||= round < INTERRUPTIONS && FIRST_CHANGE.test(text);
      if (!isCounting || countdown-- !== 0) return;
      signalGroup(child, signal);
      signals.push(signal);
      isSignalled = true;
    };
    const status = await child.exited;
    tap.onRequest = undefined;
    const open = await readSlots(cluster);
    if (isSignalled && signal === 'SIGKILL') killsInOpenSlot += Number(open.length > 0);
    else if (open.length > 0) faults.push(`Run ${round} left open: ${open.join()}`);
    const isStopped = isSignalled && (signal === 'SIGKILL' || child.stderr.includes('Stopped.'));
    if (status === 0) break;
    if (!isStopped) faults.push(`Run ${round} failed: ${child.stdout}${child.stderr}`);
  }
  await writer.finish(planted);
  const unmoved = slots.filter((slot) => cluster.owners[slot] === ownersBefore[slot]);
  if (unmoved.length > 0) faults.push(`Not moved: ${unmoved.join()}`);
  const { writes, asks, wrong, errors } = writer;
  return { slots: slots.length, writes, asks, signals, killsInOpenSlot, wrong, errors, faults };
}
