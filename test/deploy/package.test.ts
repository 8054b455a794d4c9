import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { Child, freePort, scratchFolder } from '../../scripts/lab/process.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { expectToServeThreeShards } from './serving.js';
import { copyOfCheckout, succeed } from './shell.js';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start();
});

async function expectToInstall(...source: string[]): Promise<void> {
  const prefix = scratchFolder();
  await succeed('npm', ['install', '--global', `--prefix=${prefix}`, ...source], prefix);
  const command = join(prefix, 'bin', 'redis-skew-exporter');
  const installed = join(prefix, 'lib', 'node_modules', 'redis-skew-exporter');

  const rules = readFileSync(join(installed, 'alerts', 'redis-skew.rules.yml'), 'utf8');
  expect(await succeed(command, ['rules'], prefix)).toBe(rules);
  expect(readdirSync(join(installed, 'alerts', 'runbooks'))).toHaveLength(9);
  expect(readdirSync(join(installed, 'grafana', 'dashboards'))).toHaveLength(5);
  expect(readdirSync(join(installed, 'node_modules'))).not.toContain('typescript');

  const port = await freePort();
  const flags = [`--redis.addr=${cluster.url}`, `--web.listen-address=127.0.0.1:${port}`];
  await expectToServeThreeShards(new Child(command, flags, { cwd: prefix }), port);
}

test('installed from the tarball of a fresh checkout, it serves and has its rules and dashboards', async () => {
  const checkout = copyOfCheckout();
  const tarball = (await succeed('npm', ['pack', '--silent'], checkout)).trim();
  await expectToInstall(join(checkout, tarball));
});

test('installed from a git URL, it serves and has its rules and dashboards', async () => {
  const checkout = copyOfCheckout();
  const git = (...args: string[]) =>
    succeed('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], checkout);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--message=Everything');
  await expectToInstall(`git+${pathToFileURL(checkout).href}`);
});
