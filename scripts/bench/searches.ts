// What it costs Redis to have a culprit named among millions of keys, beside redis-cli.
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Exporter, startCli } from '../lab/exporter.js';
import { driveAtRandom, fill, type KeyType, plantKey, value } from '../lab/plant.js';
import { Child } from '../lab/process.js';
import { mainServers, type ServerBuild } from '../lab/programs.js';
import { Cluster, type Server } from '../lab/redis.js';
import { TRAFFIC_SAMPLING } from '../lab/scenarios.js';
import { benchClients } from './clients.js';
import { type Cost, mean, meter, millisecondsOf, succeeded } from './measure.js';
import { besidePeer, type Row, underLimit } from './row.js';

const KEYS_A_NODE = 2_590_000;
const PATIENCE_MS = 600_000;
const PREFIXES = ['u:', 'cart:', 'session:eu-west:', 'app:catalogue:product:'];
/** With the size of their elements. The culprit takes each in turn, and lies further along the scan each time. */
const CULPRITS: [KeyType, number][] = [
  ['hash', 300],
  ['list', 2000],
  ['string', 0],
  ['zset', 500],
  ['set', 1000],
];

/** A string cannot be that large. */
const LARGE_CULPRITS: typeof CULPRITS = [
  ['hash', 3000],
  ['list', 2000],
  ['zset', 3000],
];

function buildNamed(name: string): ServerBuild {
  const build = mainServers().find((candidate) => candidate.name === name);
  if (!build) throw new Error(`This benchmark needs ${name}. Install micromamba.`);
  return build;
}

/** Only a recent redis-cli has --count for these modes, which makes it twice as quick. */
const redisCli = (server: Server, mode: string): Promise<string> =>
  succeeded(
    new Child(join(dirname(buildNamed('redis-8.8').path), 'redis-cli'), [
      '-p',
      `${server.port}`,
      mode,
      '--count',
      '1000',
    ]),
  );

async function filled(name: string, shards: number, keysEach: number, config = {}): Promise<Cluster> {
  const cluster = await Cluster.start({
    build: buildNamed(name),
    shards,
    config,
    quiet: true,
  });
  const values = [8, 20, 40, 70, 16].map(value);
  await fill(cluster, shards * keysEach, (n) => [
    'SET',
    `${PREFIXES[n % PREFIXES.length]}${n}`,
    values[n % values.length] ?? '',
  ]);
  return cluster;
}

/** Keys at even distances along the server's own order of scanning. */
async function keysAlongScan(server: Server, count: number): Promise<string[]> {
  const total = await server.client.dbsize();
  const keys: string[] = [];
  for (let [cursor, seen] = ['0', 0]; keys.length < count;) {
    const [next, batch] = await server.client.scan(cursor, 'COUNT', 10_000);
    [cursor, seen] = [next, seen + batch.length];
    if (seen >= (total * (keys.length + 0.5)) / count) keys.push(batch[0] ?? '');
  }
  return keys;
}

async function diagnoseNames(cluster: Cluster, culprit: string, ...flags: string[]): Promise<void> {
  const report = await succeeded(
    startCli(['diagnose', cluster.url, '--format', 'json', '--window', '1s', ...flags]),
    1,
  );
  if (!report.includes(`"culprit": "${culprit}"`)) throw new Error(`diagnose missed ${culprit}: ${report}`);
}

/** Runs `work` with a key in place that gives the reference case's ratio. */
async function withBigKey<T>(
  cluster: Cluster,
  key: string,
  [type, elementBytes]: [KeyType, number],
  work: () => Promise<T>,
): Promise<T> {
  const node = cluster.primary(0);
  await node.call('DEL', key);
  await plantKey(cluster, key, type, 0.6 * (await cluster.primary(1).info('used_memory')), elementBytes);
  // A key that is in the slow log is found at once, and that is not what is being measured.
  await node.call('SLOWLOG', 'RESET');
  return work().finally(() => node.call('DEL', key));
}

async function bigKeyRows(
  cluster: Cluster,
  where: string,
  goal: number,
  culprits = CULPRITS,
  ...flags: string[]
): Promise<Row[]> {
  const keys = await keysAlongScan(cluster.primary(0), culprits.length);
  const costOf = await meter(cluster.servers);
  const ours: Cost[] = [];
  for (const [index, culprit] of culprits.entries()) {
    const key = keys[index] ?? '';
    ours.push(await withBigKey(cluster, key, culprit, () => costOf(() => diagnoseNames(cluster, key, ...flags))));
  }
  console.error(
    where,
    ours.map(({ cpuSeconds }, index) => `${culprits[index]?.[0]} ${cpuSeconds.toFixed(3)} s`).join(', '),
  );
  const peer = await costOf(() => redisCli(cluster.primary(0), '--memkeys'));
  return [
    besidePeer(
      `Naming a big key, ${where}: Redis CPU`,
      mean(ours.map(({ cpuSeconds }) => cpuSeconds)),
      peer.cpuSeconds,
      's',
      goal,
    ),
    besidePeer(
      `Naming a big key, ${where}: traffic`,
      mean(ours.map(({ bytes }) => bytes)) / 1e6,
      peer.bytes / 1e6,
      'MB',
      100,
    ),
  ];
}

/** Runs `work` while a key is read 2,000 times a second. */
async function withHotKey<T>(cluster: Cluster, key: string, work: () => Promise<T>): Promise<T> {
  await plantKey(cluster, key, 'string', 2000);
  const traffic = driveAtRandom([{ server: cluster.primary(0), perSecond: 2000, commandOf: () => ['GET', key] }]);
  return work().finally(() => traffic.stop());
}

async function hotKeyRows(cluster: Cluster, where: string): Promise<Row[]> {
  const [node, keys] = [cluster.primary(0), await keysAlongScan(cluster.primary(0), 3)];
  const [first = ''] = keys;
  const costOf = await withHotKey(cluster, first, () => meter(cluster.servers, 10_000));
  const cpuOf = async (key: string, work: () => Promise<unknown>): Promise<number> =>
    (await withHotKey(cluster, key, () => costOf(work))).cpuSeconds;
  const byDefault: number[] = [];
  for (const key of keys) byDefault.push(await cpuOf(key, () => diagnoseNames(cluster, key)));
  console.error(where, 'hot keys', byDefault);
  const sampled = await cpuOf(first, () => diagnoseNames(cluster, first, ...TRAFFIC_SAMPLING));
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu');
  const peer = await cpuOf(first, () => redisCli(node, '--hotkeys'));
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
  return [
    besidePeer(`Naming a hot key, ${where}: Redis CPU`, mean(byDefault), peer, 's', 2),
    besidePeer(`Naming a hot key with traffic sampling, ${where}: Redis CPU`, sampled, peer, 's', 20),
  ];
}

async function keysRows(cluster: Cluster, where: string): Promise<Row[]> {
  const costOf = await meter(cluster.servers);
  const ours = await costOf(() => succeeded(startCli(['keys', cluster.url, '--scan.budget', '1'])));
  const peer = await costOf(async () => {
    for (const server of cluster.servers) await redisCli(server, '--memkeys');
  });
  return [
    besidePeer(`keys URL, ${where}: wall time`, ours.seconds, peer.seconds, 's', 2),
    besidePeer(`keys URL, ${where}: traffic`, ours.bytes / 1e6, peer.bytes / 1e6, 'MB', 100),
  ];
}

/** From the start of `serve`, with its default flags. */
async function millisecondsToName(cluster: Cluster, key: string, scrapeEveryMs: number): Promise<number> {
  const exporter = await Exporter.start(['--redis.addr', cluster.url, '--key-names', 'plain']);
  const isNamed = async (): Promise<unknown> => (await exporter.scrape()).value('cause_share', { culprit: key });
  return millisecondsOf(async () => {
    for (let waited = 0; waited < PATIENCE_MS && !(await isNamed()); waited += scrapeEveryMs)
      await sleep(scrapeEveryMs);
  }).finally(() => exporter.stop());
}

async function defaultBudgetRow(cluster: Cluster, key: string, kind: string, mostMinutes: number): Promise<Row> {
  const minutes = (await millisecondsToName(cluster, key, 5000)) / 60_000;
  return underLimit(
    `serve names a ${kind} key that comes last, redis-7.0, default budget`,
    minutes,
    'min',
    mostMinutes,
  );
}

export async function benchSearches(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, goal] of [
    ['redis-7.0', 2],
    ['valkey-9.1', 2],
    ['redis-8.8', 5],
  ] as const) {
    const cluster = await filled(name, 3, KEYS_A_NODE);
    rows.push(...(await bigKeyRows(cluster, name, goal)), ...(await keysRows(cluster, name)));
    await cluster.stop();
  }
  const counted = await filled('redis-8.8', 3, KEYS_A_NODE, { 'cluster-slot-stats-enabled': 'yes' });
  return [...rows, ...(await bigKeyRows(counted, 'redis-8.8 with slot memory statistics', 100))];
}

export async function benchHotKeys(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const name of ['redis-7.0', 'valkey-9.1']) {
    const cluster = await filled(name, 2, KEYS_A_NODE);
    rows.push(...(await hotKeyRows(cluster, name)));
    await cluster.stop();
  }
  for (const { name } of mainServers()) {
    const cluster = await filled(name, 3, 10_000);
    const [key = ''] = await keysAlongScan(cluster.primary(0), 1);
    const milliseconds = await withHotKey(cluster, key, () => millisecondsToName(cluster, key, 1000));
    rows.push(underLimit(`serve names a hot key among 10,000, ${name}`, milliseconds / 1000, 's', 20));
    await cluster.stop();
  }
  return rows;
}

export async function benchDefaultBudget(): Promise<Row[]> {
  const cluster = await filled('redis-7.0', 3, KEYS_A_NODE);
  const last = (await keysAlongScan(cluster.primary(0), 25)).at(-1) ?? '';
  const big = await withBigKey(cluster, last, ['list', 2000], async () => [
    ...(await benchClients(cluster)),
    await defaultBudgetRow(cluster, last, 'big', 6),
  ]);
  return [...big, await withHotKey(cluster, last, () => defaultBudgetRow(cluster, last, 'hot', 5))];
}

export async function benchLargeSearches(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, goal] of [
    ['redis-7.0', 2],
    ['redis-8.8', 5],
  ] as const) {
    const cluster = await filled(name, 2, 10 * KEYS_A_NODE);
    rows.push(
      ...(await bigKeyRows(cluster, `${name}, ten times the keys`, goal, LARGE_CULPRITS, '--scan.budget', '1')),
    );
    await cluster.stop();
  }
  return rows;
}
