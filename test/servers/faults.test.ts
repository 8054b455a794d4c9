import { expect, test } from 'vitest';
import { runCli, Scrape } from '../../scripts/lab/exporter.js';
import { fillEvenly, plantReferenceCase } from '../../scripts/lab/plant.js';
import { freePort, until } from '../../scripts/lab/process.js';
import {
  allOutput,
  allUp,
  caughtUp,
  cluster,
  file,
  forwarder,
  listener,
  logged,
  named,
  nodesUp,
  ratio,
  serve,
  server,
  watch,
} from './helpers.js';

const PASSWORD = 'hunter2-p@ss/w:rd#1,%';
const withPassword = { config: { requirepass: PASSWORD, masterauth: PASSWORD }, client: { password: PASSWORD } };
const env = { REDIS_PASSWORD: PASSWORD };
/** For tests that wait it out. */
const SHORT_TIMEOUT = ['--redis.timeout', '2s'];

test('a frozen node is reported as down, within the scrape timeout, while the others are still compared', async () => {
  const target = await cluster(withPassword);
  // The other nodes must not give up on the frozen one, however long the test takes.
  for (const node of target.servers) await node.call('CONFIG', 'SET', 'cluster-node-timeout', 600_000);
  const exporter = await serve(['--redis.addr', target.url, ...SHORT_TIMEOUT], env);
  await allUp(exporter);
  // The first node is also the one that is asked for the topology.
  const frozen = target.primary(0);
  frozen.child.signal('SIGSTOP');
  const scrape = await exporter.scrape();
  expect(scrape.value('node_up', { redis_node: frozen.address })).toBe(0);
  expect(scrape.all('ratio', { resource: 'memory' }).map(({ labels }) => labels.shard)).toEqual(['10922', '16383']);
  expect(scrape.value('node_memory_used_bytes', { redis_node: frozen.address })).toBeUndefined();

  const patient = await serve(['--redis.addr', target.primary(1).address, '--redis.timeout', '1m'], env);
  const hurried = () => fetch(`${patient.url}/metrics`, { headers: { 'X-Prometheus-Scrape-Timeout-Seconds': '1' } });
  await expect.poll(async () => nodesUp(new Scrape(await (await hurried()).text()))).toBe(2);

  frozen.child.signal('SIGCONT');
  await allUp(exporter);
  expect(logged(exporter, 'warn', 'error')[0]).toMatch(`Cannot use ${frozen.address}: it gave no answer in time`);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('the exporter outlives its only seed, and the shard label and the cause outlive the failover', async () => {
  const target = await cluster({ ...withPassword, replicasOf: [0] });
  await plantReferenceCase(target);
  await caughtUp(target.replicas[0], target.primary(0));
  const exporter = await serve(['--redis.addr', target.url], env);
  await named(exporter, 'big_key', 'mylist');
  const [seed, [promoted]] = [target.primary(0), target.replicas];
  await seed.kill();
  await target.failOver(0, 0, 'TAKEOVER');
  const scrape = await exporter.scrapeUntil('the new primary', (s) =>
    s.value('cause_share', { redis_node: promoted.address, shard: '5460', culprit: 'mylist' }),
  );
  expect(ratio(scrape, 'memory')).toBeGreaterThan(1.5);
  expect(scrape.all('node_info', { redis_node: seed.address })[0].labels.shard).toBe('');
  expect([scrape.value('cluster_up'), scrape.value('cluster_resharding')]).toEqual([1, 0]);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('nodes that come and go, and slots that move, are followed', async () => {
  const target = await cluster();
  await fillEvenly(target, 3000, 100);
  const exporter = await watch(target);
  await allUp(exporter);
  const added = await target.addPrimary();
  expect((await allUp(exporter, 4)).all('ratio', { resource: 'memory' })).toHaveLength(3);
  await target.moveSlots([0, 1, 2], added);
  const scrape = await exporter.scrapeUntil(
    'the new shard',
    (s) => s.value('node_slots', { redis_node: added.address }) === 3,
  );
  expect(scrape.all('ratio', { resource: 'memory' }).map(({ labels }) => labels.shard)).toEqual([
    '2',
    '5460',
    '10922',
    '16383',
  ]);
  expect(scrape.value('cluster_resharding')).toBe(1);

  await target.moveSlots([0, 1, 2], target.primary(0));
  const id = await added.id();
  await added.call('CLUSTER', 'RESET', 'HARD');
  for (const shard of [0, 1, 2]) await target.primary(shard).call('CLUSTER', 'FORGET', id);
  await exporter.scrapeUntil('the node to go', (s) => !s.text.includes(added.address) && nodesUp(s) === 3);
});

test('a node that is loading is left out of the baseline', async () => {
  const target = await cluster({
    // Loading takes longer than the test may, and the node answers after every key.
    config: { rdbcompression: 'no', 'key-load-delay': '20000', 'loading-process-events-interval-bytes': '1024' },
  });
  await fillEvenly(target, 30_000, 1000);
  const exporter = await watch(target);
  const loading = target.primary(2);
  await loading.call('SAVE');
  await loading.kill();
  await loading.launch();
  await until(
    'the log line',
    async () => (await exporter.scrape()) && exporter.child.stderr.includes('it is loading its data'),
  );
  const scrape = await exporter.scrape();
  expect(scrape.value('node_up', { redis_node: loading.address })).toBe(0);
  expect(ratio(scrape, 'memory')).toBeCloseTo(1, 1);
  expect(scrape.all('ratio', { shard: '16383' })).toEqual([]);
});

test('a load-balanced endpoint serves for discovery only, and a dead seed is passed over', async () => {
  const target = await cluster();
  await plantReferenceCase(target);
  let turn = 0;
  const balancer = await forwarder(() => target.primary(turn++ % 3).port);
  const exporter = await serve(['--redis.addr', `127.0.0.1:${await freePort()},${balancer}`]);
  await allUp(exporter);
  for (let n = 0; n < 5; n++) expect(ratio(await exporter.scrape(), 'memory')).toBeCloseTo(1.73, 1);
});

test('a cluster that is unreachable, refuses the password or is not a cluster is retried, with one line of cause and fix', async () => {
  const [plain, locked] = await Promise.all([server(), cluster({ ...withPassword, shards: 1 })]);
  const cases = [
    [`127.0.0.1:${await freePort()}`, env, /it refused the connection\. Check/],
    [plain.address, env, /not in cluster mode\. Give a node/],
    [locked.url, {}, /it wants a password\. Set REDIS_PASSWORD/],
    [locked.url, { REDIS_PASSWORD: 'hunter2-wrong' }, /it refused the user name or password \(WRONGPASS\)/],
  ] as const;
  const exporters = await Promise.all(cases.map(([address, variables]) => serve(['--redis.addr', address], variables)));
  const refusals = async () =>
    Number(/errorstat_WRONGPASS:count=(\d+)/.exec(await locked.primary(0).client.info('errorstats'))?.[1]);
  for (const exporter of exporters) await until('the first try', () => logged(exporter, 'warn', 'error')[0]);
  const atFirst = await refusals();
  await until('more tries', async () => (await refusals()) >= atFirst + 2);
  for (const [index, exporter] of exporters.entries()) {
    expect((await exporter.scrape()).value('cluster_up')).toBe(0);
    expect(logged(exporter, 'warn', 'error')).toEqual([expect.stringMatching(cases[index][2])]);
    expect(await allOutput(exporter)).not.toContain('hunter2');
  }
  await locked.primary(0).call('CONFIG', 'SET', 'requirepass', 'hunter2-wrong');
  await allUp(exporters[3], 1);
});

const MISBEHAVIOURS = {
  garbage: (socket) => socket.on('data', () => socket.write('HTTP/1.1 400 Bad Request\r\n\r\n')),
  'an echo of the password': (socket) => socket.pipe(socket),
  'an error that quotes the password': (socket) =>
    socket.on('data', (data) => socket.write(`-ERR ${data.toString().replaceAll('\r\n', ' ')}\r\n`.repeat(2))),
  'a list that only claims to be huge': (socket) => socket.on('data', () => socket.write('*30000000\r\n')),
  'lists without a bottom': (socket) => socket.on('data', () => socket.write('*1\r\n'.repeat(100_000))),
  'an endless reply': (socket) =>
    socket.once('data', () => {
      let megabytes = 0;
      const more = () => megabytes++ < 64 && socket.write(Buffer.alloc(2 ** 20, 'x'), (error) => error ?? more());
      socket.write('$900000000\r\n', more);
    }),
  'one byte a second': (socket) => {
    const timer = setInterval(() => socket.write('+'), 1000);
    socket.on('close', () => clearInterval(timer));
  },
};

test('a server that misbehaves costs only that node', async () => {
  const good = await Promise.all([server(withPassword), server(withPassword)]);
  const bad = await Promise.all(Object.values(MISBEHAVIOURS).map((behave) => listener(behave)));
  const config = file('c.yml', {
    clusters: [{ name: 'mixed', shards: [...good.map(({ address }) => address), ...bad] }],
  });
  const exporter = await serve(['--config.file', config, ...SHORT_TIMEOUT], env);
  await allUp(exporter, 2);
  for (let n = 0; n < 3; n++) {
    const scrape = await exporter.scrape();
    expect(scrape.all('node_up').map(({ value }) => value)).toEqual([1, 1, ...bad.map(() => 0)]);
    expect(ratio(scrape, 'memory', '0')).toBeGreaterThan(0.5);
  }
  const log = logged(exporter, 'warn').join('\n');
  expect(log).toContain(`${bad[0]}: it sent something that is not a Redis reply`);
  expect(log).toContain(`${bad[5]}: it sent a reply over the limit of 16 MiB`);
  expect(await allOutput(exporter)).not.toContain('hunter2');
});

test('only configured clusters are dialled, whatever a request says', async () => {
  let dialled = 0;
  const bystander = await listener(() => dialled++);
  const exporter = await serve(['--redis.addr', `127.0.0.1:${await freePort()}`, '--cluster.name', 'orders']);
  const status = async (path) => (await fetch(exporter.url + path)).status;
  expect(await status(`/metrics?cluster=${bystander}`)).toBe(404);
  expect(await status(`/metrics?target=${bystander}`)).toBe(200);
  expect(await status('/metrics?cluster=orders&cluster=orders')).toBe(404);
  expect([await status('/metrics?cluster=orders'), await status('/-/healthy'), await status('/-/ready')]).toEqual([
    200, 200, 200,
  ]);
  expect(dialled).toBe(0);
});

test('SIGTERM ends the exporter while a node keeps it waiting', async () => {
  const exporter = await serve(['--redis.addr', await listener(() => {}), '--redis.timeout', '1m']);
  exporter.child.signal('SIGTERM');
  expect(await exporter.child.exited).toBe(0);
});

test('a busy port or a bad flag ends the program with one line', async () => {
  const busy = await listener(() => {});
  const address = ['--redis.addr', `redis://:hunter2@${busy}`];
  const cases = [
    [[...address, '--web.listen-address', busy], /already in use\. Choose another/],
    [[...address, '--rate.window', '60'], /duration with a unit/],
    [[...address, '--floor.memory', '64'], /size with a unit/],
    [[...address, '--threshold', '0.2'], /ratio above 1/],
    [[...address, '--redis.password=hunter2'], /unknown option/],
    [[...address, '--redis.password-file', `${file('other', '')}.missing`], /Cannot read the password file/],
    [['--redis.addr', 'http://:hunter2@localhost'], /Start the address with redis:/],
    [['--redis.addr', 'redis://:hunter2@localhost:99999'], /port from 1 to 65535/],
    [['diagnos', address[1]], /Unknown command/],
    [[], /No cluster to watch/],
  ] as const;
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = await runCli([...args]);
    expect([status, stdout, stderr.trim().split('\n')[0]]).toEqual([2, '', expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/hunter2|\n +at /);
  }
});
