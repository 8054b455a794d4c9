// Each run gets a small heap, so that holding the names would end it.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { scratchFolder } from '../../scripts/lab/process.js';
import { Server } from '../../scripts/lab/redis.js';
import { Census } from '../../src/model/keys/census.js';
import { slotOf } from '../../src/model/keys/slot.js';
import { backupOf, bytes, handWritten, read } from './helpers.js';

const MiB = 2 ** 20;
const keys = (...args: string[]) => runCli(['keys', ...args], { NODE_OPTIONS: '--max-old-space-size=64' });

function save(contents: Buffer) {
  const path = join(scratchFolder(), 'backup');
  writeFileSync(path, contents);
  return path;
}

async function backupWith(names: Buffer[]) {
  const server = await Server.start();
  for (const name of names) await server.call('SET', name, 'v');
  const backup = await backupOf(server);
  await server.kill();
  return backup;
}

test('names of a megabyte are listed in short, each with its own slot and length', async () => {
  const head = randomBytes(MiB).map((byte) => byte | 0x80);
  const names = Array.from({ length: 80 }, (_, index) => Buffer.concat([head, Buffer.from(`{${index % 40}}${index}`)]));
  const path = save(await backupWith(names));
  const [json, csv, text] = await Promise.all(
    ['json', 'csv', 'text'].map(async (format) => (await keys(path, '--top', '100000', '--format', format)).stdout),
  );
  const report: { keys: { key: string; slot: number; name_bytes: number }[]; hash_tags: unknown[] } = JSON.parse(json);
  expect(new Set(report.keys.map(({ key }) => key)).size).toBe(80);
  expect(report.keys.map(({ slot, name_bytes }) => `${slot} ${name_bytes}`).sort()).toEqual(
    names.map((name) => `${slotOf(name)} ${name.length}`).sort(),
  );
  expect(report.hash_tags).toHaveLength(40);
  expect(csv.match(/name_cut,$/gm)).toHaveLength(80);
  expect(text.match(/MiB .*…[\da-f]{16}$/gm)).toHaveLength(80);
  expect(Math.max(json.length, csv.length, text.length)).toBeLessThan(100_000);
});

test('names that unpack out of all proportion are refused, in one file or over many', async () => {
  const path = save(await backupWith([Buffer.alloc(30 * MiB, 'ab')]));
  expect((await keys(path)).stdout).toMatch(/^1 key, /);
  const { status, stderr } = await keys(...Array.from({ length: 60 }, () => path));
  expect([status, stderr]).toEqual([2, expect.stringMatching(/long key names .* Run `keys` on the server’s URL/)]);
});

test('long repeats in a compressed name come out as they went in', async () => {
  const names = [1, 2, 3, 7, 200, 300].map((period) => Buffer.alloc(5000, randomBytes(period)));
  const found = read(await backupWith(names)).keys.map(({ key }) => key);
  expect(found.sort()).toEqual(names.map((name) => name.toString('latin1')).sort());
});

const largeKeys = Array.from({ length: 600 }, (_, index) => bytes(0, `key:${index}`, 'v'.repeat(60)));

test.for<[string, Buffer[], Buffer, RegExp]>([
  ['zeros', [], bytes(0), /same key occurs again and again, first at byte 15 /],
  ['zeros after real keys', largeKeys, bytes(0), /same key occurs again/],
  ['one small key after real keys', largeKeys, bytes(0, 'a', 'b'), /repeats itself/],
  ['empty properties', [], bytes(250, '', ''), /repeats itself/],
])('gzipped %s without end are refused as damage', async ([, start, repeated, message]) => {
  const path = save(gzipSync(handWritten('REDIS0009', ...start, Buffer.alloc(60 * MiB, repeated))));
  const { status, stderr } = await keys(path);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('the census keeps long names whole while there is room, and lists a key that it sees twice once', () => {
  const census = new Census(100_000);
  for (const round of [1, 2]) {
    for (let index = 0; index < 2000; index++) census.add(Buffer.alloc(10_000, `${index}:`), 0, 10_000, round);
  }
  const { keys: kept } = census.result();
  expect(kept).toHaveLength(2000);
  expect(kept.filter(({ key }) => key.length === 10_000)).toHaveLength(Math.floor((8 * MiB) / 10_000));
  expect(kept.every(({ key, wholeName }) => (wholeName?.bytes ?? key.length) === 10_000)).toBe(true);
});
