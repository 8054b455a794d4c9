// Puts data and bounded traffic on a lab cluster.
import { setTimeout as sleep } from 'node:timers/promises';
import { slotOf } from '../../src/model/keys/slot.js';
import { type Command, Pipe } from './pipe.js';
import { Child } from './process.js';
import { program } from './programs.js';
import type { Cluster, Server } from './redis.js';

export type { Command } from './pipe.js';

export const MiB = 2 ** 20;
export const value = (bytes: number): string => 'v'.repeat(bytes);

/** Runs `count` commands, each on the server that owns its key. Strings in them are taken as latin1. */
export async function fill(
  target: Pick<Cluster, 'owners'>,
  count: number,
  commandOf: (n: number) => Command,
): Promise<void> {
  const pipes = new Map<Server, Pipe>();
  for (let n = 0; n < count; n++) {
    const command = commandOf(n);
    const key = Buffer.isBuffer(command[1]) ? command[1] : Buffer.from(`${command[1]}`, 'latin1');
    const server = target.owners[slotOf(key) % target.owners.length] as Server;
    const pipe = pipes.get(server) ?? new Pipe(server);
    pipes.set(server, pipe);
    if (pipe.add(command) > MiB) await pipe.flush();
  }
  for (const pipe of pipes.values()) await pipe.flush().then(() => pipe.close());
}

/** Ordinary keys, `user:0` and on, spread over all shards. */
export function fillEvenly(target: Pick<Cluster, 'owners'>, keys: number, valueBytes: number): Promise<void> {
  const text = value(valueBytes);
  return fill(target, keys, (n) => ['SET', `user:${n}`, text]);
}

/** Names that all lie on the first shard, without a tag. */
export function namesOnFirstShard(cluster: Cluster, prefix: string, count: number): string[] {
  const names: string[] = [];
  for (let n = 0; names.length < count; n++) {
    if (cluster.ownerOf(`${prefix}${n}`) === cluster.primary(0)) names.push(`${prefix}${n}`);
  }
  return names;
}

export type KeyType = 'string' | 'list' | 'hash' | 'set' | 'zset' | 'stream';

/** One key of about `bytes`, in elements of `elementBytes`. */
export function plantKey(
  target: Pick<Cluster, 'owners'>,
  key: string | Buffer,
  type: KeyType,
  bytes: number,
  elementBytes = 1000,
): Promise<void> {
  if (type === 'string') return fill(target, 1, () => ['SET', key, value(bytes)]);
  const text = value(elementBytes);
  const commands: Record<typeof type, (n: number) => Command> = {
    list: () => ['RPUSH', key, text],
    hash: (n) => ['HSET', key, n, text],
    set: (n) => ['SADD', key, `${n}${text}`],
    zset: (n) => ['ZADD', key, n, `${n}${text}`],
    stream: () => ['XADD', key, '*', 'f', text],
  };
  return fill(target, Math.round(bytes / elementBytes), commands[type]);
}

/** The reference case at about 1/400 of its size: even key counts, and the list `mylist` on shard 5460 for a ratio of 1.73. */
export async function plantReferenceCase(cluster: Cluster): Promise<void> {
  await fillEvenly(cluster, 30_000, 1000);
  await plantKey(cluster, 'mylist', 'list', 0.72 * (await cluster.primary(1).info('used_memory')), 2000);
}

export interface Traffic {
  stop(): Promise<void>;
}

export const together = (all: Traffic[]): Traffic => ({
  stop: () => Promise.all(all.map((traffic) => traffic.stop())).then(() => {}),
});

const TICK_MS = 10;
const LONGEST_TRAFFIC_SECONDS = 600;
/** How much of a stall is made up for. The rest is dropped, since a burst would look like skew. */
const [CATCH_UP_SECONDS, CATCH_UP_IN_STEP_SECONDS] = [0.25, 0.05];

export interface Flow {
  server: Server;
  perSecond: number;
  commandOf: (n: number) => Command;
  /** The name of its connection. */
  client?: string;
}

/** That of the even traffic, which is behind no skew. */
export const BYSTANDER = 'storefront';

const pipeFor = ({ server, client }: Flow): Pipe =>
  new Pipe(server, ['READONLY'], ...(client ? [['CLIENT', 'SETNAME', client]] : []));

function startFlows(flows: Flow[], catchUpSeconds: number, seconds = LONGEST_TRAFFIC_SECONDS): Traffic {
  const senders = flows.map((flow) => ({ ...flow, pipe: pipeFor(flow), sent: 0 }));
  let [stopped, lastTick, driven] = [false, performance.now(), 0];
  const endsAt = lastTick + seconds * 1000;
  const running = (async () => {
    while (!stopped && lastTick < endsAt && flows.some(({ server }) => server.child.alive)) {
      const now = performance.now();
      driven += Math.min(catchUpSeconds, (now - lastTick) / 1000);
      lastTick = now;
      for (const sender of senders) {
        while (sender.sent + 1 <= driven * sender.perSecond) sender.pipe.add(sender.commandOf(sender.sent++));
      }
      await Promise.all(senders.map(({ pipe }) => pipe.flush()));
      await sleep(TICK_MS, undefined, { ref: false });
    }
    await Promise.all(senders.map(({ pipe }) => pipe.close()));
  })().catch(() => {});
  return {
    stop() {
      stopped = true;
      return running;
    },
  };
}

/** Sends about `perSecond` commands a second to one server, until stopped or for `seconds`. */
export function drive(server: Server, perSecond: number, commandOf: Flow['commandOf'], seconds?: number): Traffic {
  return startFlows([{ server, perSecond, commandOf }], CATCH_UP_SECONDS, seconds);
}

/** Flows that wait for each other and never burst. A busy machine slows them all alike, so their proportions hold. */
export function driveInStep(flows: Flow[], seconds?: number): Traffic {
  return startFlows(flows, CATCH_UP_IN_STEP_SECONDS, seconds);
}

/** Calls that come at random moments, as those of many independent clients do. */
export function driveAtRandom(flows: Flow[], seconds = LONGEST_TRAFFIC_SECONDS): Traffic {
  const gap = ({ perSecond }: Flow): number => (-1000 * Math.log(1 - Math.random())) / perSecond;
  const startedAt = performance.now();
  const senders = flows.map((flow) => ({
    flow,
    pipe: pipeFor(flow),
    sent: 0,
    dueAt: startedAt + gap(flow),
  }));
  const stop = async (): Promise<void> => {
    clearInterval(timer);
    await Promise.allSettled(senders.map(({ pipe }) => pipe.close()));
  };
  const timer = setInterval(() => {
    const now = performance.now();
    if (now - startedAt > seconds * 1000) void stop();
    for (const sender of senders.filter(({ dueAt }) => dueAt <= now)) {
      sender.dueAt = Math.max(sender.dueAt, now - CATCH_UP_IN_STEP_SECONDS * 1000);
      for (; sender.dueAt <= now; sender.dueAt += gap(sender.flow))
        sender.pipe.add(sender.flow.commandOf(sender.sent++));
      sender.pipe.send().catch(() => {});
    }
  }, 1).unref();
  return { stop };
}

/** Reads every key that `fillEvenly` made equally often, `perSecondEach` times a second on the average shard. */
export function driveEvenly(cluster: Cluster, keys: number, perSecondEach: number, seconds?: number): Traffic {
  const names = Array.from({ length: keys }, (_, n) => `user:${n}`);
  const flows = cluster.primaries.map((server): Flow => {
    const own = names.filter((name) => cluster.ownerOf(name) === server);
    const perSecond = (perSecondEach * cluster.primaries.length * own.length) / keys;
    return { server, perSecond, client: BYSTANDER, commandOf: (n) => ['GET', own[(n * 7919) % own.length] ?? ''] };
  });
  return driveInStep(flows, seconds);
}

/** Unpipelined calls of one command, as fast as one client can, a bounded number of times. */
export function hammer(server: Server, command: string[], requests = 20_000_000): Traffic {
  const child = new Child(program('redis-benchmark'), [
    '-p',
    `${server.port}`,
    '-c',
    '1',
    '-n',
    `${requests}`,
    '-q',
    ...command,
  ]);
  return { stop: () => child.kill() };
}
