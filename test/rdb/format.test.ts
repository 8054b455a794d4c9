// Damaged backups, and the parts of the format that no server here can be made to write.
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { availableServers } from '../../scripts/lab/programs.js';
import { Server } from '../../scripts/lab/redis.js';
import { Census } from '../../src/model/keys/census.js';
import { crc64 } from '../../src/rdb/crc64.js';
import { BackupError } from '../../src/rdb/input.js';
import { readBackup } from '../../src/rdb/reader.js';
import { backupOf, bytes, handWritten, read, writeEveryType } from './helpers.js';

const hex = (text: string) => Buffer.from(text, 'hex');
const namesIn = (file: Buffer) => read(file).keys.map(({ key }) => key);

function failureOf(file: Buffer) {
  try {
    read(file);
    return undefined;
  } catch (error) {
    if (error instanceof BackupError) return error;
    throw error;
  }
}

function expiry(milliseconds: number) {
  const time = Buffer.alloc(8);
  time.writeBigInt64LE(BigInt(milliseconds));
  return bytes(252, time);
}

describe.each(availableServers())('a backup from $name', (build) => {
  let file: Buffer;
  beforeAll(async () => {
    const server = await Server.start({ build });
    await writeEveryType(server, 'packed:', 8, 10);
    await writeEveryType(server, 'a-compressed-name-a-compressed-name:', 4, 90);
    for (let index = 0; index < 40; index++) await server.call('SET', `text:${index}`, 'v'.repeat(index), 'EX', 9000);
    file = await backupOf(server);
    await server.kill();
  });
  const offset = () => fc.noBias(fc.nat(file.length - 1));

  test('reads the same however its bytes arrive', () => {
    const whole = read(file);
    for (const step of [1, 2, 7, 200]) expect(read(file, step)).toEqual(whole);
  });

  test('is refused when cut anywhere, with the offset of the cut', () => {
    fc.assert(
      fc.property(offset(), (length) => {
        expect(failureOf(file.subarray(0, length))).toMatchObject({
          problem: expect.stringContaining('cut off'),
          offset: length,
        });
      }),
      { examples: [[0], [4], [9], [file.length - 8], [file.length - 1]] },
    );
  });

  test('is refused when any byte is altered', () => {
    fc.assert(
      fc.property(offset(), fc.integer({ min: 1, max: 255 }), (at, flip) => {
        const altered = Buffer.from(file);
        altered[at]! ^= flip;
        expect(failureOf(altered)?.offset).toBeLessThanOrEqual(file.length);
      }),
    );
  });

  test('is read or refused, but breaks nothing, when altered without a checksum', () => {
    const lies = ['80ffffffff', '817fffffffffffffff', 'c380ffffffff80ffffffff', 'c305807fffffff', 'ffff', '00'];
    const noise = fc.oneof(fc.constantFrom(...lies.map(hex)), fc.uint8Array({ minLength: 1, maxLength: 4 }));
    fc.assert(
      fc.property(fc.array(fc.tuple(offset(), noise), { minLength: 1, maxLength: 3 }), (changes) => {
        const altered = Buffer.concat([file.subarray(0, -8), Buffer.alloc(8)]);
        for (const [at, replacement] of changes) Buffer.from(replacement).copy(altered, at);
        expect(failureOf(altered)?.offset ?? 0).toBeLessThanOrEqual(file.length);
      }),
      { numRuns: 200 },
    );
  });
});

test('the checksum equals its published check value, however the data is split', () => {
  const sum = (crc: bigint, data: Uint8Array) => crc64(crc, new DataView(data.slice().buffer), data.length);
  expect(sum(0n, new TextEncoder().encode('123456789'))).toBe(0xe9c6d914c4b8d9can);
  fc.assert(
    fc.property(fc.uint8Array({ size: 'medium' }), (data) => {
      expect(sum(0n, data)).toBe([...data].reduce((crc, byte) => sum(crc, Uint8Array.of(byte)), 0n));
    }),
  );
});

test.each([
  ['another kind of file', Buffer.from('*2\r\n$6\r\nSELECT\r\n'), /not a Redis or Valkey backup.* at byte 0\./],
  ['a newer Redis', handWritten('REDIS0015'), /unknown RDB version 15 at byte 5\./],
  ['a newer Valkey', handWritten('VALKEY081'), /unknown RDB version 81 at byte 6\./],
  ['an unknown type', handWritten('REDIS0012', 99, 'k'), /unknown type 99 at byte 9\./],
  ['a Redis type in a Valkey file', handWritten('VALKEY080', 25, 'k'), /unknown type 25 at byte 9\./],
  ['a name of 4 GB', handWritten('REDIS0009', 0, hex('80ffffffff')), /above the limit of 32 MiB, at byte 15\./],
  ['an impossible compression', handWritten('REDIS0009', 0, hex('c3028001000000')), /impossible length at byte 17\./],
  ['a list of 2^63 nodes', handWritten('REDIS0010', 18, 'k', hex('817fffffffffffffff')), /damaged/],
  ['appended commands', bytes(handWritten('REDIS0009'), Buffer.from('*1\r\n')), /more data .* at byte 18\./],
])('refuses %s', (_, file, message) => {
  expect(failureOf(file)?.message).toMatch(message);
});

test('accepts the mark that ends a diskless transfer', () => {
  expect(namesIn(bytes(handWritten('REDIS0009', 0, 'k', 'v'), Buffer.from('a1'.repeat(20))))).toEqual(['k']);
});

test('judges expiry by the backup’s own time', () => {
  const saved = 1_000_000_000_000;
  const pair = (index: number) => [
    bytes(expiry(saved - 1), 0, `gone${index}`, 'v'),
    bytes(expiry(saved + 5000), 0, `kept${index}`, 'v'),
  ];
  const records = Array.from({ length: 20 }, (_, index) => pair(index)).flat();
  const report = read(handWritten('REDIS0009', 250, 'ctime', `${saved / 1000}`, ...records), Infinity, 1);
  expect(report).toMatchObject({ totalKeys: 20, keys: [{ ttlMs: 5000 }], nodes: [{ backup: { expiredKeys: 20 } }] });
});

test('totals do not depend on which keys are large enough to list', () => {
  const value = fc.oneof(fc.string({ maxLength: 63 }), fc.bigInt(2n ** 31n, 2n ** 64n).map(String));
  const records = fc.array(fc.tuple(fc.boolean(), fc.string({ maxLength: 63 }), value), { size: 'medium' });
  const server = fc.constantFrom(['redis-ver', '7.0.0'], ['redis-ver', '8.8.0'], ['valkey-ver', '9.1.0']);
  fc.assert(
    fc.property(server, records, (property, keys) => {
      const body = keys.map(([expires, name, text]) => bytes(expires ? expiry(2e12) : hex(''), 0, name, text));
      const file = handWritten('REDIS0011', 250, ...property, ...body);
      expect(read(file, Infinity, 1).nodes).toEqual(read(file).nodes);
    }),
  );
});

test('steps over what modules and migrations add', () => {
  const id = hex('81bde72da2bb1eb400');
  const data = bytes(1, 5, 2, 7, 3, Buffer.alloc(4), 4, Buffer.alloc(8), 5, 'x'.repeat(60), 0);
  const file = handWritten('REDIS0014', 247, id, 2, 2, data, 243, 1, hex('01020304'), data, 7, 'k', id, data);
  expect(read(file).keys).toMatchObject([{ key: 'k', type: 'vectorset', elements: undefined, bytes: 48 + 80 }]);
  expect(namesIn(handWritten('VALKEY080', 243, 'j'.repeat(40), 2, 0, 5, 9, 9, 0, 'k', 'v'))).toEqual(['k']);
});

test('reads the types of older servers', () => {
  const file = handWritten('REDIS0006', 253, hex('ffffffff'), 1, 'l', 1, 'a', 3, 'z', 2, 'a', '1.5', 'b', 254);
  expect(read(file).keys).toMatchObject([
    { type: 'zset', elements: 2 },
    { type: 'list', elements: 1 },
  ]);
});

test('streams a value of more than 4 GiB', () => {
  const length = 2 ** 32 + 5;
  const edges = [bytes(Buffer.from('REDIS0009'), 0, 'huge', hex('810000000100000005')), handWritten('')];
  let left = length;
  // The value's bytes are whatever the window holds already.
  const source = (target: Buffer, start: number) => {
    if (edges.length === 2 || left === 0) return edges.shift()?.copy(target, start) ?? 0;
    const count = Math.min(left, target.length - start);
    left -= count;
    return count;
  };
  const census = new Census(1);
  readBackup(source, 'huge.rdb', census);
  expect(census.result().keys).toMatchObject([{ key: 'huge', elements: length, bytes: 5 * 2 ** 30 + 48 }]);
});
