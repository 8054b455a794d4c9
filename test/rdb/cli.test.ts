import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { Child, scratchFolder } from '../../scripts/lab/process.js';
import { ROOT } from '../../scripts/lab/programs.js';
import { Server } from '../../scripts/lab/redis.js';
import { backupOf } from './helpers.js';

const folder = scratchFolder();
let even: Buffer;
let skewed: Buffer;

function save(name: string, contents: Buffer) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

const json = async (...args: string[]) => JSON.parse((await runCli(['keys', ...args, '--format', 'json'])).stdout);

beforeAll(async () => {
  const server = await Server.start();
  for (let index = 0; index < 200; index++) await server.call('SET', `cart:{item}${index}`, randomBytes(10_000));
  even = await backupOf(server);
  await server.call('RPUSH', 'mylist', ...Array.from({ length: 2000 }, () => randomBytes(1000)));
  skewed = await backupOf(server);
  await server.kill();
});

test('with a file for each shard, it names the big key and shows the skew', async () => {
  const files = [save('a.rdb', skewed), save('b.rdb', even), save('c.rdb', even)];
  expect(await json(...files, '--top', '1')).toMatchObject({
    total_keys: 601,
    keys: [{ key: 'mylist', type: 'list', encoding: 'quicklist', elements: 2000, slot: 5282, node: files[0] }],
    hash_tags: [{ tag: '{item}', keys: 600 }],
    prefixes: [{ prefix: 'cart:', keys: 600 }],
    nodes: [{ ratio: expect.closeTo(2, 0), checksummed: true }, { keys: 200 }, { keys: 200 }],
  });
});

test('piped text has 500 keys at most, and neither colour nor a progress bar', async () => {
  const { status, stdout, stderr } = await runCli(['keys', ...['a', 'b', 'c'].map((name) => save(name, skewed))]);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout.match(/ (mylist|cart:\{item\}\d+)$/gm)).toHaveLength(500);
  expect(stdout).not.toContain('\x1b');
});

test('a gzipped backup gives the same report', async () => {
  const plain = await json(save('dump', skewed));
  expect(await json(save('dump', gzipSync(skewed)))).toEqual(plain);
});

test('a backup may come through a pipe', async () => {
  const script = 'cat "$1" | "$2" "$3" keys /dev/stdin --format csv';
  for (const contents of [skewed, gzipSync(skewed)]) {
    const args = [save('piped', contents), process.execPath, join(ROOT, 'dist', 'main.js')];
    const shell = new Child('sh', ['-c', script, 'sh', ...args]);
    expect(await shell.exited).toBe(0);
    expect(shell.stdout).toMatch(/^key,type,.*\nmylist,list,quicklist,\d+,2000,5282,/);
  }
});

test.each<[string, () => string[], RegExp]>([
  ['a cut file', () => [save('ok', even), save('cut', even.subarray(0, 5000))], /cut: .*cut off.* at byte 5000\./],
  ['a cut gzip', () => [save('gz', gzipSync(even).subarray(0, -4))], /gzip: .* at byte \d+ of the unpacked data/],
  ['a gzip of something else', () => [save('gz', gzipSync(randomBytes(2e6)))], /not a Redis or Valkey backup/],
  ['a wrong checksum', () => [save('bad', Buffer.from(even).fill(1, even.length - 8))], /checksum at byte \d+/],
  ['a missing file', () => [join(folder, 'no\x1bfile')], /Cannot open .*no\\x1bfile \(ENOENT/],
  ['a folder', () => [folder], /is a folder/],
  ['a URL among files', () => [save('ok', even), 'redis://:secret@127.0.0.1:1'], /either one URL/],
  ['--node with a file', () => [save('ok', even), '--node', '127.0.0.1:1'], /for a live cluster/],
])('%s gives one sentence of error and no report', async (_, args, message) => {
  const { status, stdout, stderr } = await runCli(['keys', ...args()]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: [ -~’]+\n$/);
  expect(stderr).not.toContain('secret');
});
