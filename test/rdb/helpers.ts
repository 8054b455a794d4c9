import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Server } from '../../scripts/lab/redis.js';
import { buildKeysReport } from '../../src/model/keys-report.js';
import { Census } from '../../src/model/keys/census.js';
import { readBackup } from '../../src/rdb/reader.js';

export async function backupOf(server: Server) {
  await server.call('SAVE');
  return readFileSync(join(server.folder, 'dump.rdb'));
}

/** Reads a backup that arrives at most `step` bytes at a time. */
export function read(file: Buffer, step = Infinity, top = 10_000) {
  let served = 0;
  const source = (target: Buffer, start: number) => {
    const count = file.copy(target, start, served, Math.min(served + step, file.length));
    served += count;
    return count;
  };
  const census = new Census(top);
  const totals = readBackup(source, 'test.rdb', census);
  return buildKeysReport(census.result(), [totals]);
}

/** Bytes from numbers, buffers, and short strings, which get their length in front. */
export function bytes(...parts: (number | string | Buffer)[]) {
  const encode = (part: number | string | Buffer) =>
    typeof part === 'string' ? [part.length, ...Buffer.from(part)] : typeof part === 'number' ? [part] : part;
  return Buffer.concat(parts.map((part) => Buffer.from(encode(part))));
}

/** A backup without a checksum, for what no server here can be made to write. */
export const handWritten = (header: string, ...parts: (number | string | Buffer)[]) =>
  bytes(Buffer.from(header), ...parts, 0xff, Buffer.alloc(8));

export async function hasCommand(server: Server, command: string) {
  return ((await server.call('COMMAND', 'INFO', command)) as unknown[])[0] !== null;
}

/** Every type that the server has, under `prefix`, with `size` elements of about `length` bytes. */
export async function writeEveryType(server: Server, prefix: string, size: number, length: number) {
  const each = (name: string, lua: string) => {
    const value = `local v = (i .. '-' .. string.rep(redis.sha1hex(i), 30)):sub(1, ${length})`;
    return server.call('EVAL', `local k = KEYS[1] for i = 1, ${size} do ${value} ${lua} end`, 1, prefix + name);
  };
  await server.call('SET', `${prefix}string`, 'x'.repeat(size * length));
  await each('list', `redis.call('RPUSH', k, v)`);
  await each('set', `redis.call('SADD', k, v)`);
  await each('integers', `redis.call('SADD', k, i * 37 - 100)`);
  await each('zset', `redis.call('ZADD', k, i / 3, v)`);
  await each('hash', `redis.call('HSET', k, 'field' .. i, v)`);
  for (const [name, id] of [
    ['slow-stream', `string.format('%d-0', 1700000000000 + i * 1000)`],
    ['busy-stream', `'1700000000000-' .. i`],
  ] as const) {
    await each(name, `redis.call('XADD', k, ${id}, 'event', v)`);
    await server.call('XGROUP', 'CREATE', prefix + name, 'idle', '$');
    await server.call('XGROUP', 'CREATE', prefix + name, 'workers', 0);
    for (const consumer of ['ann', 'bob']) {
      await server.call('XREADGROUP', 'GROUP', 'workers', consumer, 'COUNT', size >> 2, 'STREAMS', prefix + name, '>');
    }
    await server.call('XDEL', prefix + name, `1700000000000-${size}`);
  }
  await each('plain-stream', `redis.call('XADD', k, i .. '-1', 'event', v)`);
  if (await hasCommand(server, 'HEXPIRE')) {
    const expire = `if i % 3 > 0 then redis.call('HEXPIRE', k, 9000 + i, 'FIELDS', 1, 'field' .. i) end`;
    await each('expiring-fields', `redis.call('HSET', k, 'field' .. i, v) ${expire}`);
  }
  if (await hasCommand(server, 'XNACK')) {
    await server.call('XNACK', `${prefix}busy-stream`, 'workers', 'FAIL', 'IDS', 1, '1700000000000-1');
    await each('idempotent-stream', `redis.call('XADD', k, 'IDMP', 'producer' .. i % 3, 'id' .. i, '*', 'event', v)`);
  }
  if (await hasCommand(server, 'ARSET')) {
    await each('array', `redis.call('ARINSERT', k, ({ v, i, i + 0.5, 'abc' })[i % 4 + 1])`);
    await each('sparse-array', `redis.call('ARSET', k, string.format('%d', i * 3000), v)`);
  }
}
