import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseServerUrls } from '../../src/config/address.js';
import { parseDuration, parseSize } from '../../src/config/units.js';
import { formatAddress } from '../../src/model/address.js';
import { toInvocation } from '../../src/model/commands.js';
import { countSlots } from '../../src/model/keys/slot.js';
import { parseClusterNodes } from '../../src/redis/cluster-nodes.js';
import { ClusterTopology } from '../../src/redis/cluster-topology.js';
import { parseCommandStats, parseInfo, parseKeySizes } from '../../src/redis/info.js';
import { MonitorFeed } from '../../src/redis/monitor-feed.js';

describe('INFO', () => {
  const LINES = [
    '# Memory',
    'used_memory:5000',
    'maxmemory:0',
    'total_commands_processed:7',
    '# Keyspace',
    'db0:keys=8,expires=1,avg_ttl=0,subexpiry=0',
    'db3:expires=0,keys=20',
  ];

  test('fields are read by name, whatever else the text holds', () => {
    const noise = fc.array(fc.string().filter((line) => !line.includes('#')));
    fc.assert(
      fc.property(
        fc.shuffledSubarray(LINES, { minLength: LINES.length }),
        noise,
        fc.constantFrom('\r\n', '\n'),
        (lines, others, newline) => {
          const reading = parseInfo([...others, ...lines, ...others].join(newline));
          expect(reading).toMatchObject({ usedMemory: 5000, maxMemory: 0, keys: 28, counters: { commands: 7 } });
          expect(reading.databases.map(({ index }) => index)).toEqual([3, 0]);
        },
      ),
    );
  });

  test.for(['', 'abc', '-1', 'NaN', 'Infinity', '18446744073709551615'])(
    'a value of "%s" is absent, not zero',
    (odd) => {
      const reading = parseInfo(`used_memory:${odd}\r\nmaxmemory:9\r\n# Keyspace\r\ndb0:keys=${odd}\r\n`);
      expect([reading.usedMemory, reading.keys, reading.maxMemory]).toEqual([undefined, undefined, 9]);
    },
  );

  test('CPU is the main thread’s, so spinning I/O threads do not count', () => {
    const fields = [
      'used_cpu_sys:50\r\nused_cpu_user:50',
      'used_cpu_sys_main_thread:4\r\nused_cpu_user_main_thread:6',
      'used_active_time_main_thread:3',
    ];
    expect([1, 2, 3].map((count) => parseInfo(fields.slice(0, count).join('\r\n')).counters.cpuSeconds)).toEqual([
      100, 10, 3,
    ]);
  });

  test.for([
    [20_504, undefined],
    [50_000_000, 50_336_263],
  ])('client buffers are believed only if the clients could hold them: largest %i', ([largest, believed]) => {
    const clients = `connected_clients:2\r\nclient_recent_max_input_buffer:0\r\nclient_recent_max_output_buffer:${largest}`;
    expect(parseInfo(`${clients}\r\nmem_clients_normal:50336263\r\n`).clientBuffers).toBe(believed);
  });

  test('client buffers are not believed once the dataset figure has wrapped', () => {
    const reading = parseInfo(
      'used_memory:5000\r\nmem_clients_normal:40000000\r\nused_memory_dataset:18446744073669551615\r\n',
    );
    expect([reading.usedMemory, reading.clientBuffers]).toEqual([5000, undefined]);
  });

  test.for([
    ['mem_cluster_slot_import:22168', true],
    ['mem_cluster_slot_export:1664', true],
    ['migrate_cached_sockets:1', true],
    ['mem_cluster_slot_migration_input_buffer:0 connected_slaves:2', true],
    ['mem_cluster_slot_migration_input_buffer:0 connected_slaves:2 slave0:ip=a', true],
    ['mem_cluster_slot_migration_input_buffer:0 connected_slaves:2 slave0:ip=a slave1:ip=b', false],
    ['mem_cluster_slot_migration_input_buffer:0 mem_cluster_slot_migration_input_buffer_peak:9', false],
    ['mem_cluster_slot_import:0 total_net_cluster_slot_import_bytes:2057403', false],
    ['connected_slaves:2', false],
  ] as const)('"%s" as a sign of migration is %s', ([lines, expected]) => {
    expect(parseInfo(lines.replaceAll(' ', '\r\n')).isMigrating).toBe(expected);
  });

  test('commandstats and keysizes', () => {
    const stats =
      'cmdstat_cluster|slots:calls=2,usec=500000,usec_per_call=2.00,slowlog_count=1\r\ncmdstat_get:calls=x\r\n';
    expect([...parseCommandStats(stats)]).toEqual([['cluster slots', { calls: 2, seconds: 0.5 }]]);
    const sizes =
      'db0_distrib_strings_sizes:0=1,2K=3\r\ndb0_distrib_hashes_items:2=1,1M=1\r\ndb0_distrib_lists_sizes:4=1\r\ndb1_distrib_sets_items:2=1\r\n';
    expect(parseKeySizes(sizes, 0)).toEqual([
      { type: 'string', keys: 4, largest: 2048 },
      { type: 'hash', keys: 2, largest: 2 ** 20 },
    ]);
  });
});

describe('CLUSTER NODES', () => {
  const id = (digit) => `${digit}`.repeat(40);

  test('IPv6, hostnames, lost addresses, handshakes and migration markers', () => {
    const nodes = parseClusterNodes(
      [
        `${id(1)} :7000@17000 myself,master - 0 0 1 connected 0-8191 9000 [5->-${id(2)}] [8200-<-${id(2)}]`,
        `${id(2)} ::1:7001@17001,Node-B.example,shard-id=ab master,fail? - 0 0 2 connected 8192-8999`,
        `${id(3)} :0@0 slave,fail,noaddr ${id(1)} 0 0 1 disconnected`,
        `${id(4)} 10.0.0.4:7003@17003 handshake - 0 0 0 disconnected`,
        `${id(5)} 10.0.0.5:7004@17004, slave ${id(2)} 0 0 2 connected`,
      ].join('\n'),
    );
    expect(
      nodes.map(({ ip, port, hostname, primaryId, slots }) => [ip, port, hostname, primaryId, countSlots(slots)]),
    ).toEqual([
      ['', 7000, undefined, undefined, 8193],
      ['::1', 7001, 'node-b.example', undefined, 808],
      ['', 0, undefined, id(1), 0],
      ['10.0.0.5', 7004, undefined, id(2), 0],
    ]);
  });

  test('lost and failed nodes are never dialled, and the map goes by hostname or IP', async () => {
    const text = [
      `${id(1)} :7000@17000 myself,master - 0 0 1 connected 0-99`,
      `${id(2)} 10.0.0.2:7000@17000,b.example master - 0 0 2 connected 100-199`,
      `${id(3)} 10.0.0.3:7000@17000,c.example master - 0 0 3 connected 200-299`,
      `${id(4)} :0@0 master,noaddr - 0 0 4 disconnected 300-399`,
      `${id(5)} :0@0 slave,fail,noaddr ${id(1)} 0 0 1 disconnected`,
      `${id(6)} 10.0.0.6:7000@17000 master,fail - 0 0 1 disconnected`,
    ].join('\n');
    const addressMap = {
      'b.example:7000': { host: 'forward', port: 2 },
      '10.0.0.3:7000': { host: 'forward', port: 3 },
    };
    const asked = { endpoint: { host: 'seed', port: 1 }, send: async () => [Buffer.from(text)] };
    const members = await new ClusterTopology({ servers: [], addressMap }, 1000).members([asked]);
    expect(
      members.map(({ address, shard, endpoint }) => [address, shard, endpoint && formatAddress(endpoint)]),
    ).toEqual([
      ['seed:7000', '99', 'seed:7000'],
      ['b.example:7000', '199', 'forward:2'],
      ['c.example:7000', '299', 'forward:3'],
      ['44444444:0', '399', undefined],
      ['10.0.0.6:7000', undefined, undefined],
    ]);
  });

  test('any address and any ranges come back as written, and any text parses', () => {
    const range = fc.tuple(fc.nat(16_383), fc.nat(16_383)).map((pair) => pair.sort((a, b) => a - b));
    fc.assert(
      fc.property(
        fc.oneof(fc.ipV4(), fc.ipV6()),
        fc.nat(65_535),
        fc.array(range),
        fc.string(),
        (ip, port, slots, junk) => {
          const written = slots.map(([first, last]) => (first === last ? ` ${first}` : ` ${first}-${last}`)).join('');
          expect(
            parseClusterNodes(`${junk}\n${id(1)} ${ip}:${port}@1 master - 0 0 1 connected${written}\n`),
          ).toMatchObject([{ ip, port, slots }]);
        },
      ),
    );
  });
});

describe('the MONITOR feed', () => {
  const NAMED = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\r': '\\r', '\t': '\\t', '\x07': '\\a', '\b': '\\b' };
  const quote = (text) =>
    `"${text.replace(/[^ -~]|["\\]/g, (c) => NAMED[c] ?? `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;
  const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array).toString('latin1'));

  test('keys come out byte for byte and values not at all, however the feed is cut', () => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(bytes, fc.nat(3000))),
        fc.integer({ min: 1, max: 5000 }),
        fc.constantFrom('127.0.0.1:1', '[::1]:1', 'lua'),
        (writes, chunk, client) => {
          const lines = writes.map(
            ([key, repeats]) =>
              `+1798879136.9 [0 ${client}] ${['SET', key, 'secret'.repeat(repeats)].map(quote).join(' ')}\r\n`,
          );
          const [feedBytes, seen] = [Buffer.from(`+OK\r\n${lines.join('')}:0\r\n`), []];
          const feed = new MonitorFeed((observed) => seen.push(observed));
          for (let at = 0; at < feedBytes.length; at += chunk) feed.write(feedBytes.subarray(at, at + chunk));
          expect(seen.map(({ command, keys }) => [command, ...keys])).toEqual(writes.map(([key]) => ['set', key]));
          expect(JSON.stringify(seen)).not.toContain('secret');
        },
      ),
    );
  });

  test.for([
    [['PUBLISH', 'channel', 'message'], 'publish', []],
    [['CLUSTER', 'SLOTS'], 'cluster slots', []],
    [['CLIENT', 'secret'], 'client', []],
    [['MSET', 'a', '1', 'b', '2'], 'mset', ['a', 'b']],
    [['EVALSHA', 'abc', '1', 'key', 'secret'], 'evalsha', ['key']],
    [['EVALSHA', 'abc', '2000000000', 'secret'], 'evalsha', []],
    [['JSON.SET', 'key', '$', 'secret'], 'json.set', []],
    [['constructor', 'secret'], 'constructor', []],
  ])('%j keeps only the command and its keys', ([args, command, keys]) => {
    expect(toInvocation(args, true)).toEqual({ command, keys });
  });
});

describe('addresses and units', () => {
  test('any password works in a URL, percent-encoded', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (password) => {
        const [first, second] = parseServerUrls(
          `rediss://skew:${encodeURIComponent(password)}@[::1]:7000/0, b.example`,
        );
        expect(first).toEqual({ host: '::1', port: 7000, tls: true, username: 'skew', password });
        expect(formatAddress(second)).toBe('b.example:6379');
      }),
    );
  });

  test('a password with bare symbols is never taken for a host', () => {
    expect(parseServerUrls('REDIS://:a/b?c#d@e,f@Host:1,other:2')).toMatchObject([
      { host: 'host', port: 1, password: 'a/b?c#d@e,f' },
      { host: 'other', port: 2 },
    ]);
    expect(() => parseServerUrls('redis://:100%@host')).toThrow('%25');
  });

  test('durations and sizes', () => {
    fc.assert(
      fc.property(fc.nat(99), fc.nat(59), fc.nat(999), (hours, minutes, ms) => {
        expect(parseDuration(`${hours}h${minutes}m${ms}ms`)).toBe(hours * 3_600_000 + minutes * 60_000 + ms);
        expect([parseSize(`${ms}MiB`), parseSize(`${ms} gb`), parseSize(`${ms}B`)]).toEqual([
          ms * 2 ** 20,
          ms * 1e9,
          ms,
        ]);
      }),
    );
    for (const bad of ['', '15', '1.5h', '-1s', '1s1m']) expect(() => parseDuration(bad)).toThrow('with a unit');
    for (const bad of ['', '64', '64M', '-1MB', '1,5GB']) expect(() => parseSize(bad)).toThrow('with a unit');
  });
});
