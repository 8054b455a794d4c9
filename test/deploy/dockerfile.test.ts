// With no Docker engine at hand, each stage's steps run in an empty folder, on this machine's Node.
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Child, freePort, scratchFolder, until } from '../../scripts/lab/process.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { expectToServeThreeShards } from './serving.js';
import { succeed } from './shell.js';

const linesOf = (file: string) => readFileSync(file, 'utf8').match(/^[^#\n].*/gm);

/** What .dockerignore lets through: it ignores everything, then lists exceptions. */
function buildContext(): string {
  const context = scratchFolder();
  const [everything, ...exceptions] = linesOf('.dockerignore');
  expect(everything).toBe('*');
  for (const path of exceptions.map((line) => line.slice(1))) cpSync(path, join(context, path), { recursive: true });
  return context;
}

/** The last stage: its folder, which stands for /app, its environment and its other instructions. */
async function build() {
  const sources = { context: buildContext() };
  let stage;
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') {
      stage = { folder: scratchFolder(), env: {} };
      sources[`--from=${words[2]}`] = stage.folder;
    } else if (instruction === 'COPY') {
      const origin = sources[words[0].startsWith('--') ? words.shift() : 'context'];
      const target = join(stage.folder, words.pop());
      for (const path of words.map((word) => join(origin, word.replace('/app/', '')))) {
        const to = statSync(path).isDirectory() ? target : join(target, basename(path));
        cpSync(path, to, { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === 'RUN') await succeed('sh', ['-c', words.join(' ')], stage.folder, stage.env);
    else if (instruction === 'ENV') Object.assign(stage.env, Object.fromEntries([words[0].split('=')]));
    else stage[instruction] = words.join(' ');
  }
  return stage;
}

let image;
let cluster: Cluster;
beforeAll(async () => {
  [image, cluster] = await Promise.all([build(), Cluster.start()]);
});

function start([command, ...args]: string[], env: object): Child {
  return new Child(command, args, { cwd: image.folder, env: { ...image.env, ...env } });
}

/** On loopback here, where the image listens on all addresses. */
function startContainer(port: number, args: string[] = JSON.parse(image.CMD)): Child {
  const env = { REDIS_ADDR: cluster.url, WEB_LISTEN_ADDRESS: `127.0.0.1:${port}` };
  return start([...JSON.parse(image.ENTRYPOINT), ...args], env);
}

function healthCheck(port: number) {
  return start(JSON.parse(image.HEALTHCHECK.split(' CMD ')[1]), { WEB_LISTEN_ADDRESS: `:${port}` }).exited;
}

test('the image is not root, listens on all addresses and has production dependencies only', () => {
  expect(image).toMatchObject({ USER: '1000:1000', EXPOSE: '10121', env: { WEB_LISTEN_ADDRESS: ':10121' } });
  expect(readdirSync(image.folder).toSorted()).toEqual(['dist', 'healthcheck.mjs', 'node_modules', 'package.json']);
  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(readdirSync(join(image.folder, 'node_modules')).filter((name) => name in devDependencies)).toEqual([]);
});

test('it serves, and is healthy only while it answers', async () => {
  const port = await freePort();
  const container = startContainer(port);
  await until('a healthy container', async () => (await healthCheck(port)) === 0);
  await expectToServeThreeShards(container, port);
  expect(await healthCheck(port)).toBe(1);
});

test('the health check passes behind TLS and basic auth', async () => {
  const folder = scratchFolder();
  const [cert_file, key_file, config] = ['cert.pem', 'key.pem', 'web.yml'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=exporter'.split(' ');
  await succeed('openssl', [...request, '-out', cert_file, '-keyout', key_file]);
  const users = { prometheus: hashSync('secret', 4) };
  writeFileSync(config, stringify({ tls_server_config: { cert_file, key_file }, basic_auth_users: users }));
  const port = await freePort();
  const container = startContainer(port, [`--web.config.file=${config}`]);
  await expect.poll(() => (container.alive ? healthCheck(port) : container.stderr)).toBe(0);
  await expect(fetch(`http://127.0.0.1:${port}/-/healthy`)).rejects.toThrow('fetch failed');
});
