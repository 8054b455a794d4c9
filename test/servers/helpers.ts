import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Exporter, PATIENT, type Scrape } from '../../scripts/lab/exporter.js';
import { fill, namesOnFirstShard, type Traffic } from '../../scripts/lab/plant.js';
import { freePort, scratchFolder, until } from '../../scripts/lab/process.js';
import { Cluster, type ClusterOptions, Server, type ServerOptions } from '../../scripts/lab/redis.js';
import { SCENARIO_FLAGS } from '../../scripts/lab/scenarios.js';

/** These start something that ends with the test. */
export async function cluster(options: ClusterOptions = {}) {
  // Not a copy, since a test may change the options for nodes that it adds later.
  options.quiet ??= true;
  const started = await Cluster.start(options);
  onTestFinished(() => started.stop());
  return started;
}

export async function server(options?: ServerOptions) {
  const started = await Server.start(options);
  onTestFinished(() => started.kill());
  return started;
}

export async function serve(args: string[], env?: NodeJS.ProcessEnv) {
  const exporter = await Exporter.start([...SCENARIO_FLAGS, ...PATIENT, '--log.level', 'debug', ...args], env);
  onTestFinished(() => exporter.stop());
  return exporter;
}

export const watch = (target: Cluster, ...args: string[]) => serve(['--redis.addr', target.url, ...args]);

export function during(traffic: Traffic) {
  onTestFinished(() => traffic.stop());
  return traffic;
}

/** A TCP server of our own on loopback. */
export async function listener(onSocket: (socket: Socket) => void) {
  const port = await freePort();
  const sockets = new Set<Socket>();
  const listening = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    onSocket(socket);
  });
  await once(listening.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    listening.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${port}`;
}

/** Passes each connection on to the port that `pick` gives. */
export const forwarder = (pick: () => number) =>
  listener((socket) => {
    const upstream = connect(pick(), '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('close', () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  });

export function file(name: string, content: string | object) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, typeof content === 'string' ? content : stringify(content));
  return path;
}

/** A new authority, and a certificate from it for each name. */
export function certificates(...names: string[]) {
  const folder = scratchFolder();
  const path = (name: string) => join(folder, name);
  const issue = (name: string, ...more: string[]) => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(' ');
    execFileSync('openssl', [...request, '-out', path(`${name}.pem`), '-keyout', path(`${name}.key`), ...more], {
      stdio: 'pipe',
    });
    return { cert: path(`${name}.pem`), key: path(`${name}.key`) };
  };
  const authority = issue('authority');
  const signed = ['-CA', authority.cert, '-CAkey', authority.key, '-addext', 'basicConstraints=CA:FALSE'];
  return {
    ca: authority.cert,
    issued: names.map((name) => issue(name, ...signed, '-addext', `subjectAltName=DNS:${name}`)),
  };
}

export const ratio = (scrape: Scrape, resource: string, shard = '5460') => scrape.value('ratio', { resource, shard });
export const nodesUp = (scrape: Scrape) => scrape.all('node_up').filter(({ value }) => value === 1).length;
export const allUp = (exporter: Exporter, nodes = 3) =>
  exporter.scrapeUntil(`${nodes} nodes`, (scrape) => nodesUp(scrape) === nodes);

export const named = (exporter: Exporter, cause: string, culprit: string, timeoutMs?: number) =>
  exporter.scrapeUntil(`${cause} ${culprit}`, (scrape) => scrape.value('cause_share', { cause, culprit }), timeoutMs);

/** The messages logged at the given levels. */
export const logged = (exporter: Exporter, ...levels: string[]): string[] =>
  exporter.child.stderr
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .flatMap(({ level, msg }) => (levels.includes(level) ? [msg] : []));

/** All that an exporter shows to anyone. */
export async function allOutput(exporter: Exporter) {
  const pages = await Promise.all(['/metrics', '/'].map(async (path) => (await fetch(exporter.url + path)).text()));
  return [...pages, exporter.child.stdout, exporter.child.stderr].join('\n');
}

/** How often the server has run the command, by its name in commandstats, or the first of its subcommands. */
export const calls = async (node: Server, command: string) =>
  Number(new RegExp(`cmdstat_${command}[^:]*:calls=(\\d+)`).exec(await node.client.info('commandstats'))?.[1] ?? 0);

/** Waits until exporters have read the node so many more times. Unscraped, one does that four times a rate window. */
export async function readings(node: Server, count: number) {
  const before = await calls(node, 'dbsize');
  await until(`${count} readings`, async () => (await calls(node, 'dbsize')) >= before + count, 60_000);
}

/** Keys on the first shard only, with no culprit among them, so a search there scans them all. */
export async function spreadExcess(target: Cluster, keys: number) {
  const names = namesOnFirstShard(target, 'k:', keys);
  await fill({ owners: [target.primary(0)] }, keys, (n) => ['SET', names[n], 'v']);
  return names;
}

export const RATIOS_ONLY = ['reset', 'on', 'nopass', '-@all', '+info', '+dbsize', '+cluster|nodes'];

/** For this account a traffic sample is the only way to a hot key. */
export const SAMPLER = ['on', 'nopass', '~*', '+@all', '-@admin', '+monitor', '+cluster'];

export const addUser = (target: Cluster, name: string, rules: string[]) =>
  Promise.all(target.servers.map((node) => node.call('ACL', 'SETUSER', name, ...rules)));

/** Starts a MONITOR. The function that it gives returns the matching lines of all that the node has run so far. */
export async function commandLog(node: Server, wanted: RegExp) {
  const socket = connect(node.port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const lines: string[] = [];
  let marks = 0;
  socket.write('MONITOR\r\n');
  await once(socket, 'data');
  createInterface(socket)
    .on('line', (line) => (wanted.test(line) ? lines.push(line) : (marks += Number(line.endsWith('"<mark>"')))))
    .on('error', () => {});
  return async () => {
    const before = marks;
    await node.call('ECHO', '<mark>');
    await until('the end of the log', () => marks > before);
    return lines;
  };
}

/** WAIT would not do, since it covers only the writes of its own connection. */
export async function caughtUp(replica: Server, primary: Server) {
  const offset = await primary.info('master_repl_offset');
  await until('the replica to catch up', async () => (await replica.info('slave_repl_offset')) >= offset);
}
