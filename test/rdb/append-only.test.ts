import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { Child, scratchFolder, until } from '../../scripts/lab/process.js';
import { availableServers, program } from '../../scripts/lab/programs.js';
import { Server } from '../../scripts/lab/redis.js';

const write = (server: Server, from: number, to: number) =>
  server.call('EVAL', `redis.replicate_commands() for i = ${from}, ${to} do redis.call('SET', 'k' .. i, i) end`, 0);

async function rewrite(server: Server) {
  await server.call('BGREWRITEAOF');
  await until('the rewrite', async () => !(await server.info('aof_rewrite_in_progress')));
}

/** Since Redis 7 they are in a folder of their own. */
function appendOnlyFiles({ folder }: Server) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.includes('appendonly.aof')).map((name) => join(folder, name));
}

function copyOf(path: string, change = (contents: Buffer) => contents) {
  const copy = join(scratchFolder(), 'backup');
  writeFileSync(copy, change(readFileSync(path)));
  return copy;
}

const countKeys = async (path: string) =>
  JSON.parse((await runCli(['keys', path, '--format', 'json'])).stdout).total_keys;

async function expectRefusal(...paths: string[]) {
  const { status, stdout, stderr } = await runCli(['keys', ...paths]);
  expect([paths, status, stdout]).toEqual([paths, 2, '']);
  expect(stderr).toMatch(/^error: .*append-only file.*`redis-cli --rdb FILE`.*\n$/);
}

describe.each(availableServers())('append-only files of $name', (build) => {
  const start = (preamble: string) =>
    Server.start({ build, config: { appendonly: 'yes', appendfsync: 'always', 'aof-use-rdb-preamble': preamble } });

  test.for(['yes', 'no'])('with later writes are refused under any name (preamble: %s)', async (preamble) => {
    const server = await start(preamble);
    await write(server, 1, 1000);
    await rewrite(server);
    await write(server, 1001, 5000);
    const files = appendOnlyFiles(server);
    expect(files.length).toBeGreaterThan(0);
    const folders = readdirSync(server.folder).filter((name) => name === 'appendonlydir');
    const targets = [...files, server.folder, ...folders.map((name) => join(server.folder, name))];
    for (const path of [...targets, ...files.map((file) => copyOf(file, gzipSync))]) await expectRefusal(path);
    await server.kill();
  });

  test('give all keys while nothing follows the snapshot, and so does the fix that the refusal names', async () => {
    const server = await start('yes');
    await write(server, 1, 1000);
    await rewrite(server);
    const [base] = appendOnlyFiles(server).filter((path) => !/incr|manifest/.test(path));
    expect(await countKeys(base)).toBe(1000);

    await write(server, 1001, 5000);
    const spare = await start('yes');
    await spare.kill();
    cpSync(server.folder, spare.folder, { recursive: true });
    await spare.launch();
    await until('the spare to load', async () => (await spare.call('DBSIZE')) === 5000);
    const saved = join(scratchFolder(), 'saved.rdb');
    await new Child(program('redis-cli'), ['-p', `${spare.port}`, '--rdb', saved]).exited;
    expect(await countKeys(saved)).toBe(5000);
    await Promise.all([server.kill(), spare.kill()]);
  });
});

test('an ordinary snapshot that a manifest lists as its base is refused', async () => {
  const server = await Server.start();
  await server.call('SAVE');
  const base = join(server.folder, 'appendonly.aof');
  cpSync(join(server.folder, 'dump.rdb'), base);
  writeFileSync(`${base}.manifest`, 'file appendonly.aof seq 1 type b\nfile appendonly.aof.1.incr.aof seq 1 type i\n');
  writeFileSync(`${base}.1.incr.aof`, '*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n');
  await expectRefusal(base);
  await server.kill();
});
