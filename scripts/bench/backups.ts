// `keys FILE.rdb` beside redis-check-rdb, both as whole processes, on backups that a real server wrote.
import { appendFileSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc64 } from '../../src/rdb/crc64.js';
import { startCli } from '../lab/exporter.js';
import { Child, scratchFolder } from '../lab/process.js';
import { program } from '../lab/programs.js';
import { Server } from '../lab/redis.js';
import { besidePeer, type Row, underLimit } from './row.js';

interface Workload {
  name: string;
  keys: number;
  /** Lua that writes key number `i`. */
  write: string;
}

const SMALL_STRINGS: Workload = {
  name: 'small strings',
  keys: 2_590_000,
  write: `redis.call('SET', kinds[i % 5 + 1] .. i, text(i, 8 + i % 24))`,
};
const OWN_TAGS: Workload = {
  name: 'a tag and prefix for each key',
  keys: 2_590_000,
  write: `redis.call('SET', 'u' .. i .. ':{' .. i .. '}', text(i, 8 + i % 24))`,
};
const MIXED: Workload = {
  name: 'mixed collections',
  keys: 200_000,
  write: `
    local key, kind, args = kinds[i % 5 + 1] .. i, i % 7, {}
    local size = i % 997 == 0 and 3000 or 1 + i % 40
    for n = 1, size do
      if kind == 0 or kind == 1 then args[#args + 1] = n end
      args[#args + 1] = kind == 2 and i + n or text(i + n, 6 + n % 20)
    end
    if kind == 5 then for n = 1, size do redis.call('XADD', key, '*', 'event', args[n]) end
    elseif kind == 6 then redis.call('SET', key, table.concat(args), 'EX', 86400)
    else redis.call(({ 'HSET', 'ZADD', 'SADD', 'SADD', 'RPUSH' })[kind + 1], key, unpack(args)) end`,
};

/** Where this is set, Node parses the certificates before it runs any program. */
const PLAIN_NODE = { NODE_EXTRA_CA_CERTS: undefined };
const RUNS = 5;
const RSS_LIMIT_MIB = 150;

async function writeBackup({ keys, write }: Workload): Promise<string> {
  const server = await Server.start();
  const script = `
    local kinds = { 'user:', 'cart:', 'session:', 'app:feed:', 'order:' }
    local function text(seed, length) return redis.sha1hex(seed):sub(1, length) end
    for i = tonumber(ARGV[1]), tonumber(ARGV[2]) do ${write} end`;
  for (let done = 0; done < keys; done += 10_000) await server.call('EVAL', script, 0, done + 1, done + 10_000);
  await server.call('SAVE');
  await server.kill();
  const path = join(scratchFolder(), 'backup.rdb');
  renameSync(join(server.folder, 'dump.rdb'), path);
  return path;
}

/** The records repeated, since a server would need gigabytes to hold that many. Neither reader minds the repeats. */
function repeated(path: string, times: number): string {
  const file = readFileSync(path);
  const copy = `${path}.large`;
  let crc = 0n;
  const records = Array.from({ length: times }, () => file.subarray(9, -9));
  for (const piece of [file.subarray(0, 9), ...records, file.subarray(-9, -8)]) {
    crc = crc64(crc, new DataView(piece.buffer, piece.byteOffset), piece.length);
    appendFileSync(copy, piece);
  }
  appendFileSync(copy, Buffer.from(crc.toString(16).padStart(16, '0'), 'hex').reverse());
  return copy;
}

interface Cost {
  wall: number;
  cpu: number;
  rss: number;
}

/** Of all our children that have ended. */
function childCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

async function measure(start: () => Child, expected: string): Promise<Cost> {
  const [cpuBefore, startedAt] = [childCpuSeconds(), performance.now()];
  const child = start();
  let rss = 0;
  while (child.alive) {
    // The process leaves /proc a moment before its pipes close.
    if (child.process.exitCode === null) rss = child.memoryMiB() || rss;
    await Promise.race([child.exited, sleep(20)]);
  }
  const wall = (performance.now() - startedAt) / 1000;
  if (!child.stdout.includes(expected)) throw new Error(`Expected ${expected} in: ${child.stdout}${child.stderr}`);
  return { wall, cpu: childCpuSeconds() - cpuBefore, rss };
}

/** The best times of alternating runs, and the highest memory. */
async function race(path: string, keys: number, runs: number): Promise<{ ours: Cost; peer: Cost }> {
  const [ours, peer]: [Cost[], Cost[]] = [[], []];
  for (let run = 0; run < runs; run++) {
    ours.push(await measure(() => startCli(['keys', path, '--format', 'json'], PLAIN_NODE), `"total_keys": ${keys},`));
    peer.push(await measure(() => new Child(program('redis-check-rdb'), [path]), `${keys} keys read`));
  }
  const summary = (costs: Cost[]): Cost => ({
    wall: Math.min(...costs.map(({ wall }) => wall)),
    cpu: Math.min(...costs.map(({ cpu }) => cpu)),
    rss: Math.max(...costs.map(({ rss }) => rss)),
  });
  return { ours: summary(ours), peer: summary(peer) };
}

export async function benchBackups(options: { large: boolean }): Promise<Row[]> {
  const rows: Row[] = [];
  const compare = async (name: string, path: string, keys: number, runs: number): Promise<number> => {
    const work = `keys FILE.rdb, ${name}, ${Math.round(statSync(path).size / 1e6)} MB`;
    const { ours, peer } = await race(path, keys, runs);
    rows.push(
      besidePeer(`${work}: wall`, ours.wall, peer.wall, 's', 2),
      besidePeer(`${work}: CPU`, ours.cpu, peer.cpu, 's', 2),
      underLimit(`${work}: RSS`, ours.rss, 'MiB', RSS_LIMIT_MIB),
    );
    return ours.wall;
  };
  for (const workload of [SMALL_STRINGS, MIXED, OWN_TAGS]) {
    const { name, keys } = workload;
    const path = await writeBackup(workload);
    const wall = await compare(name, path, keys, RUNS);
    if (options.large && workload !== MIXED) {
      const large = repeated(path, 10);
      const largeWall = await compare(`${name}, ten times`, large, 10 * keys, 1);
      rows.push(besidePeer(`keys FILE.rdb, ${name}: a tenth of ten times, beside once`, largeWall / 10, wall, 's', 1));
      rmSync(large);
    }
    rmSync(path);
  }
  return rows;
}
