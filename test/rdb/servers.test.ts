// Real servers are the oracle: each writes a backup, and is asked about every key in it.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { availableServers } from '../../scripts/lab/programs.js';
import { Cluster, Server } from '../../scripts/lab/redis.js';
import type { KeysReport } from '../../src/model/keys-report.js';
import type { LargeKey } from '../../src/model/keys/census.js';
import { keyToBytes } from '../../src/model/keys/name.js';
import { backupOf, hasCommand, read, writeEveryType } from './helpers.js';

const LENGTH_COMMANDS: Record<string, string> = {
  string: 'STRLEN',
  list: 'LLEN',
  set: 'SCARD',
  zset: 'ZCARD',
  hash: 'HLEN',
  stream: 'XLEN',
  array: 'ARCOUNT',
};

async function ask(server: Server, { key, db }: LargeKey) {
  const name = keyToBytes(key);
  await server.call('SELECT', db);
  const type = String(await server.call('TYPE', name));
  const length = LENGTH_COMMANDS[type];
  return {
    bytes: Number(await server.call('MEMORY', 'USAGE', name, 'SAMPLES', 0)),
    facts: {
      key,
      type,
      encoding: await server.call('OBJECT', 'ENCODING', name),
      elements: length && (await server.call(length, name)),
    },
  };
}

async function writeOddities(server: Server) {
  const values = ['', '7', '-300', '70000', '-9223372036854775808', '9223372036854775808', '007', '-0', '-', '1.5'];
  for (const value of values) await server.call('SET', `value:${value}`, value);
  for (const name of ['', '12', '-40000', 'a'.repeat(70), 'long'.repeat(50_000), Buffer.from([0xff, 0, 0x1b])]) {
    await server.call('RPUSH', name, 'v');
  }
  await server.call('RPUSH', 'uneven-list', 'a', 'b'.repeat(300_000), 'c');
  await server.call('ZADD', 'infinite', '+inf', 'a'.repeat(100), '-inf', 'b');
  await server.call('XGROUP', 'CREATE', 'empty-stream', 'group', '$', 'MKSTREAM');
  await server.call('SET', 'expires', 'v', 'EX', 5000);
  if (await hasCommand(server, 'VADD')) await server.call('VADD', 'vectors', 'VALUES', 2, 1, 2, 'point');
  if (await hasCommand(server, 'FUNCTION')) {
    await server.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
  }
  await server.call('SELECT', 9);
  await server.call('SET', 'expires', 'in another database');
}

describe.each(availableServers())('a backup from $name', (build) => {
  let server: Server;
  let report: KeysReport;
  const answers = new Map<LargeKey, Awaited<ReturnType<typeof ask>>>();

  beforeAll(async () => {
    server = await Server.start({ build });
    await writeEveryType(server, 'small:', 8, 10);
    await writeEveryType(server, 'just-grown:', 4200, 8);
    await writeEveryType(server, 'nearly-full:', 7500, 21);
    await writeEveryType(server, 'wide:', 600, 1030);
    await writeOddities(server);
    report = read(await backupOf(server));
    for (const key of report.keys) answers.set(key, await ask(server, key));
  });
  afterAll(() => server.kill());

  test('has the server’s keys, types, encodings and elements', async () => {
    const counts = [...(await server.client.info('keyspace')).matchAll(/:keys=(\d+)/g)].map(([, keys]) => Number(keys));
    expect(report.totalKeys).toBe(counts.reduce((sum, count) => sum + count));
    expect(report.keys).toHaveLength(report.totalKeys);
    const ours = report.keys.map(({ key, type, encoding, elements }) => ({ key, type, encoding, elements }));
    expect(ours).toEqual([...answers.values()].map(({ facts }) => facts));
    expect(report.nodes[0]?.backup?.server?.toLowerCase()).toContain(build.name.replace('-', ' '));
  });

  test('sizes keys over 100 KB within 25% of MEMORY USAGE', () => {
    const large = [...answers].filter(([, { bytes }]) => bytes > 100_000);
    expect(large.length).toBeGreaterThan(20);
    const errors = large.map(([ours, { bytes }]) => ({ key: ours.key.slice(0, 40), error: ours.bytes / bytes - 1 }));
    expect(errors.filter(({ error }) => Math.abs(error) > 0.25)).toEqual([]);
  });

  test('keeps databases apart, and counts a TTL from the time of the backup', () => {
    const [lasting, expiring] = [9, 0].map((db) => report.keys.find((it) => it.key === 'expires' && it.db === db));
    expect(lasting).toMatchObject({ ttlMs: undefined, elements: 19 });
    expect(expiring?.ttlMs).toBeGreaterThan(4_900_000);
    expect(expiring?.ttlMs).toBeLessThanOrEqual(5_001_000);
  });

  test('reads the same without compression, and with eviction data', async () => {
    await server.call('CONFIG', 'SET', 'rdbcompression', 'no');
    const sizes = ({ keys }: KeysReport) =>
      keys.map(({ key, bytes, elements }) => `${key} ${bytes} ${elements}`).sort();
    for (const policy of ['allkeys-lru', 'allkeys-lfu']) {
      await server.call('CONFIG', 'SET', 'maxmemory-policy', policy);
      expect(sizes(read(await backupOf(server)))).toEqual(sizes(report));
    }
  });

  test('counts a packed collection that is too long for its header', async () => {
    await server.call('FLUSHALL');
    await server.call('CONFIG', 'SET', 'zset-max-ziplist-entries', 40_000);
    await server.call('CONFIG', 'SET', 'zset-max-ziplist-value', 30_000);
    await server.call('CONFIG', 'SET', 'rdbcompression', 'yes');
    // The server packs a stored range in one go, where adding members one by one would take minutes.
    const integers = Array.from({ length: 33_000 }, (_, index) => (index < 50 ? 2 ** index : -index));
    const members = [...integers, ...[60, 300, 5000, 20_000].map((length) => 'm'.repeat(length))];
    await server.call('ZADD', 'source', 0, 'too long to pack'.repeat(2000));
    await server.client.call('ZADD', ['source', ...members.flatMap((member, index) => [index + 1, member])]);
    await server.call('ZREMRANGEBYRANK', 'source', 0, 0);
    await server.call('ZUNIONSTORE', 'packed', 1, 'source');
    const packed = read(await backupOf(server)).keys.find(({ key }) => key === 'packed');
    expect(packed).toMatchObject({ elements: 33_004, encoding: expect.stringMatching(/ziplist|listpack/) });
  });

  test('reads a cluster node’s backup that has no checksum', async () => {
    const cluster = await Cluster.start({ build, shards: 1, config: { rdbchecksum: 'no' } });
    for (const key of ['{a}1', '{a}2', 'b']) await cluster.primary(0).call('SET', key, 'v');
    const ofNode = read(await backupOf(cluster.primary(0)));
    await cluster.stop();
    expect(ofNode).toMatchObject({ totalKeys: 3, hashTags: [{ tag: '{a}', keys: 2 }] });
    expect(ofNode.nodes[0]?.backup?.checksummed).toBe(false);
  });
});
