import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { hashSync } from 'bcryptjs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { runCli } from '../../scripts/lab/exporter.js';
import { drive, fill, fillEvenly, MiB, plantKey, plantReferenceCase, value } from '../../scripts/lab/plant.js';
import { freePort, until } from '../../scripts/lab/process.js';
import { mainServers } from '../../scripts/lab/programs.js';
import { TRAFFIC_SAMPLING } from '../../scripts/lab/scenarios.js';
import { slotOf } from '../../src/model/keys/slot.js';
import {
  allOutput,
  allUp,
  certificates,
  cluster,
  during,
  file,
  forwarder,
  logged,
  named,
  nodesUp,
  ratio,
  serve,
  server,
} from './helpers.js';
import { tairProxy } from './tair-proxy.js';

const PASSWORD = 'hunter2 "é\\$#';
const locked = { config: { requirepass: PASSWORD }, client: { password: PASSWORD } };
const env = { REDIS_PASSWORD: PASSWORD };
const fromFile = (...clusters) => serve(['--config.file', file('clusters.yml', { clusters })], env);
const logLine = (exporter, pattern) =>
  until(`${pattern}`, () => logged(exporter, 'info', 'warn', 'error').find((line) => pattern.test(line)));

function tlsCluster(ca, { cert, key }, more = {}) {
  const files = { 'tls-cert-file': cert, 'tls-key-file': key, 'tls-ca-cert-file': ca, 'tls-cluster': 'yes' };
  const tls = {
    ca: readFileSync(ca),
    cert: readFileSync(cert),
    key: readFileSync(key),
    checkServerIdentity: () => undefined,
  };
  return cluster({
    build: mainServers().at(-1),
    config: (port) => ({ ...locked.config, port: '0', 'tls-port': `${port}`, ...files, ...more }),
    client: { ...locked.client, tls },
  });
}

test('TLS is verified by the configured name, and mutual TLS, a wrong name and an unknown authority each get their own message', async () => {
  const {
    ca,
    issued: [node, client],
  } = certificates('orders.example', 'client');
  const target = await tlsCluster(ca, node);
  await plantReferenceCase(target);
  const key = target.keyOn(1, 'catalogue:');
  await plantKey(target, key, 'string', 100_000);
  during(drive(target.primary(1), 50, () => ['GET', key]));
  const url = `rediss://${target.primary(0).address}`;
  const flags = {
    ca: ['--redis.tls.ca-file', ca],
    name: ['--redis.tls.server-name', 'orders.example'],
    client: ['--redis.tls.cert-file', client.cert, '--redis.tls.key-file', client.key],
  };

  const exporter = await serve(
    ['--redis.addr', url, ...flags.ca, ...flags.name, ...flags.client, ...TRAFFIC_SAMPLING],
    env,
  );
  await named(exporter, 'big_key', 'mylist');
  await named(exporter, 'hot_key', key);
  expect(await allOutput(exporter)).not.toContain('hunter2');

  const failures = [
    [[url, ...flags.ca, ...flags.client], /certificate is for another name/],
    [
      [url, ...flags.ca, ...flags.client, '--redis.tls.server-name', 'other.example'],
      /certificate is for another name/,
    ],
    [[url, ...flags.name, ...flags.client], /certificate is not trusted/],
    [[url, ...flags.ca, ...flags.name], /client certificate/],
    [[target.url], /rediss:\/\//],
    [[target.url, ...flags.ca], /Write rediss:\/\//],
    [
      [url, ...flags.ca, '--redis.tls.cert-file', client.cert, '--redis.tls.key-file', node.key],
      /Cannot use the certificate/,
    ],
  ] as const;
  for (const [args, message] of failures) {
    const { status, stdout, stderr } = await runCli(['diagnose', ...args, '--log.level', 'debug'], env);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stdout + stderr).not.toContain('hunter2');
  }
});

test('TLS is verified by the hostname that each node announces, and a replaced CA file is picked up', async () => {
  const {
    ca,
    issued: [node],
  } = certificates('localhost');
  const target = await tlsCluster(ca, node, { 'tls-auth-clients': 'no', 'cluster-announce-hostname': 'localhost' });
  const caFile = file('ca.pem', readFileSync(certificates().ca, 'utf8'));
  const exporter = await fromFile({
    name: 'orders',
    seeds: [`rediss://localhost:${target.primary(0).port}`],
    tls: { ca_file: caFile },
  });
  await logLine(exporter, /not trusted/);
  writeFileSync(caFile, readFileSync(ca));
  const scrape = await allUp(exporter);
  expect(scrape.all('node_up').map(({ labels }) => labels.redis_node)).toEqual(
    target.primaries.map(({ port }) => `localhost:${port}`),
  );
});

test('a rotated password is read from its file on reconnect, without the newline', async () => {
  const target = await cluster(locked);
  const passwordFile = file('password', `\uFEFF${PASSWORD}\r\n`);
  const exporter = await serve(['--redis.addr', target.url, '--redis.password-file', passwordFile]);
  await allUp(exporter);
  for (const node of target.servers) {
    await node.call('CONFIG', 'SET', 'requirepass', 'hunter2-new');
    await node.call('CLIENT', 'KILL', 'TYPE', 'normal');
  }
  await logLine(exporter, /refused the user name or password/);
  writeFileSync(passwordFile, 'hunter2-new\n');
  await allUp(exporter);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('IPv6 seeds and nodes work', async () => {
  const node = await server({ config: { bind: '127.0.0.1 ::1', 'cluster-enabled': 'yes' } });
  await node.call('CLUSTER', 'ADDSLOTS', 0);
  const scrape = await allUp(await serve(['--redis.addr', `redis://[::1]:${node.port}`]), 1);
  expect(scrape.all('node_up')[0].labels).toEqual({
    redis_cluster: `[::1]:${node.port}`,
    redis_node: `[::1]:${node.port}`,
  });
});

test('behind NAT the message shows the map to write, the map works, and two nodes mapped to one server are an error', async () => {
  // The nodes announce ports on which nothing listens, and reach each other on their real bus ports.
  const closed = [await freePort(), await freePort(), await freePort()];
  const target = await cluster(locked);
  await plantReferenceCase(target);
  for (const [index, node] of target.primaries.entries()) {
    await node.call('CONFIG', 'SET', 'cluster-announce-bus-port', node.port + 10_000);
    await node.call('CONFIG', 'SET', 'cluster-announce-port', closed[index]);
  }
  const announced = closed.map((port) => `127.0.0.1:${port}`);
  await until('the new ports to spread', async () => {
    const nodes = String(await target.primary(0).call('CLUSTER', 'NODES'));
    return announced.every((address) => nodes.includes(address));
  });
  const forwards = await Promise.all(target.primaries.map((node) => forwarder(() => node.port)));
  const mapOf = (to) => Object.fromEntries(announced.map((address, index) => [address, to[index]]));
  const exporter = await fromFile(
    { name: 'unmapped', seeds: [forwards[0]] },
    { name: 'mapped', seeds: [forwards[0]], address_map: mapOf(forwards) },
    { name: 'doubled', seeds: [forwards[0]], address_map: mapOf([forwards[0], forwards[1], forwards[1]]) },
  );
  expect(await logLine(exporter, /cannot be reached from here/)).toContain(
    `address_map: { "${announced[0]}": "HOST:PORT", `,
  );
  await logLine(exporter, /lead to the same server\. Give each its own entry/);
  const scrape = await named(exporter, 'big_key', 'mylist');
  expect(scrape.all('cause_share', { culprit: 'mylist' })[0].labels).toMatchObject({
    redis_cluster: 'mapped',
    redis_node: announced[0],
  });
  expect(scrape.all('ratio', { redis_cluster: 'doubled' })).toEqual([]);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('a Tair proxy is watched shard by shard, and diagnose, keys and plan work through it', async () => {
  const owners = await Promise.all([server(), server(), server()]);
  await fillEvenly({ owners }, 9000, 1000);
  await plantKey({ owners }, 'mylist', 'list', 8 * MiB);
  const proxy = await tairProxy(owners, PASSWORD);
  const exporter = await serve(['--redis.addr', proxy.address], env);
  const scrape = await named(exporter, 'big_key', 'mylist');
  expect(scrape.all('cause_share', { culprit: 'mylist' })[0].labels).toMatchObject({ redis_node: 'db-2', shard: '2' });
  expect(scrape.value('node_keys', { redis_node: 'db-0' })).toBe(await owners[0].client.dbsize());

  const json = async (...args) => JSON.parse((await runCli([...args, proxy.address, '--format', 'json'], env)).stdout);
  expect((await json('diagnose', '--window', '500ms', '--floor.memory', '2MiB')).findings[0].causes[0].culprit).toBe(
    'mylist',
  );
  expect(await json('keys', '--top', '1')).toMatchObject({
    total_keys: 9001,
    keys: [{ key: 'mylist', node: 'db-2', elements: 8389 }],
  });
  expect(await json('plan', '--maxmemory', '5MB')).toMatchObject({
    fits: false,
    moves: [],
    oversized: [{ culprit: 'mylist' }],
  });
  const hot = ['a', 'b', 'c', 'd'].map((it) => `catalogue:${it}`).find((key) => slotOf(key) % 3 === 0);
  await plantKey({ owners }, hot, 'string', 100_000);
  during(drive(owners[0], 50, () => ['GET', hot]));
  await named(exporter, 'hot_key', hot, 90_000);
  expect([...proxy.unknown]).toEqual([]);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('a list of plain servers counts and searches all their databases', async () => {
  const owners = await Promise.all([server(locked), server(locked), server(locked)]);
  await fillEvenly({ owners }, 9000, 1000);
  await fill({ owners }, 9000, (n) => ['SET', `{mylist}:${n}`, value(1000)]);
  await owners[1].client
    .multi()
    .select(3)
    .set('export', value(8 * MiB))
    .exec();
  const exporter = await fromFile({ name: 'sessions', shards: owners.map(({ address }) => `redis://${address}`) });
  await named(exporter, 'hash_tag', '{mylist}');
  const scrape = await named(exporter, 'big_key', 'export');
  expect(scrape.all('cause_share', { culprit: 'export' })[0].labels).toMatchObject({
    shard: '1',
    redis_node: owners[1].address,
  });
  expect(scrape.all('node_keys').reduce((sum, series) => sum + series.value, 0)).toBe(18_001);
  await owners[2].call('FLUSHALL');
  await exporter.scrapeUntil('the tag to vanish', ({ text }) => !text.includes('{mylist}'));
});

test('one cluster that is down leaves the other alone, and a reload keeps the old config if the new one is bad', async () => {
  const target = await cluster(locked);
  await plantReferenceCase(target);
  const [orders, gone] = [
    { name: 'orders', seeds: [target.url] },
    { name: 'gone', seeds: [`127.0.0.1:${await freePort()}`] },
  ];
  const config = file('clusters.yml', { clusters: [orders, gone] });
  const exporter = await serve(['--config.file', config], env);
  const ups = (scrape) => scrape.all('cluster_up').map(({ labels, value: up }) => `${labels.redis_cluster} ${up}`);
  expect(ups(await named(exporter, 'big_key', 'mylist'))).toEqual(['orders 1', 'gone 0']);
  expect(ups(await exporter.scrape('?cluster=gone'))).toEqual(['gone 0']);

  writeFileSync(config, 'clusters:\n  - name: orders\n    sedes: [redis://:hunter2@localhost]\n');
  exporter.child.signal('SIGHUP');
  expect(await logLine(exporter, /Keeping the old config/)).toContain(
    'clusters.yml:3: Unknown key sedes. Did you mean seeds?',
  );
  let scrape = await exporter.scrape();
  expect([ups(scrape), scrape.value('config_last_reload_successful')]).toEqual([['orders 1', 'gone 0'], 0]);

  writeFileSync(config, stringify({ clusters: [orders] }));
  exporter.child.signal('SIGHUP');
  await logLine(exporter, /Reloaded/);
  scrape = await exporter.scrape();
  expect([ups(scrape), scrape.value('config_last_reload_successful'), nodesUp(scrape)]).toEqual([['orders 1'], 1, 3]);
  expect(ratio(scrape, 'memory')).toBeGreaterThan(1.5);
  expect(logged(exporter, 'info').filter((line) => line.startsWith('Watching'))).toHaveLength(1);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('the web config gives TLS, client certificates and basic auth', async () => {
  const {
    ca,
    issued: [own, client],
  } = certificates('localhost', 'prometheus');
  const web = file('web.yml', {
    tls_server_config: {
      cert_file: own.cert,
      key_file: own.key,
      client_ca_file: ca,
      client_auth_type: 'RequireAndVerifyClientCert',
    },
    basic_auth_users: { prometheus: hashSync('open:sesame', 4) },
  });
  const exporter = await serve(['--redis.addr', `127.0.0.1:${await freePort()}`, '--web.config.file', web]);
  const identity = { cert: readFileSync(client.cert), key: readFileSync(client.key) };
  const status = (path, options) =>
    new Promise((resolve) => {
      const trusting = { ca: readFileSync(ca), servername: 'localhost', agent: false, ...options };
      get(`https://${exporter.address}${path}`, trusting, (response) => resolve(response.resume().statusCode)).on(
        'error',
        () => resolve('refused'),
      );
    });
  expect(await status('/metrics', { ...identity, auth: 'prometheus:open:sesame' })).toBe(200);
  expect(await status('/metrics', { auth: 'prometheus:open:sesame' })).toBe('refused');
  for (const auth of [undefined, 'prometheus:wrong', 'nobody:open:sesame']) {
    expect([await status('/metrics', { ...identity, auth }), await status('/', { ...identity, auth })]).toEqual([
      401, 401,
    ]);
  }
  expect(await status('/-/healthy', identity)).toBe(200);
});
