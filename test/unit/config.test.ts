import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { readClustersFile } from '../../src/config/clusters-file.js';
import { readWebFile } from '../../src/config/web-file.js';
import { file } from '../servers/helpers.js';

const GOOD = `clusters:
  - name: 2024
    seeds: [redis://10.0.0.1:6379, 10.0.0.2]
    username: skew
    password_file: password
    address_map: { "Node-3:6379": "127.0.0.1:7003" }
  - name: sessions
    shards:
      - redis://:hunter2@cache-0:6379
      - rediss://cache-1:6380
`;

function saved(text: string) {
  const path = file('clusters.yml', text);
  writeFileSync(join(dirname(path), 'password'), 'secret\n');
  return path;
}

test('a file gives its clusters, with paths taken from its own folder', () => {
  const path = saved(GOOD);
  const access = { username: 'skew', passwordFile: join(dirname(path), 'password') };
  expect(readClustersFile(path, { password: 'from the environment' })).toEqual([
    {
      name: '2024',
      kind: 'seeds',
      servers: [
        { host: '10.0.0.1', port: 6379, access },
        { host: '10.0.0.2', port: 6379, access },
      ],
      addressMap: { 'node-3:6379': { host: '127.0.0.1', port: 7003 } },
    },
    {
      name: 'sessions',
      kind: 'shards',
      servers: [
        { host: 'cache-0', port: 6379, access: { password: 'hunter2' } },
        { host: 'cache-1', port: 6380, access: { password: 'from the environment', tls: {} } },
      ],
      addressMap: {},
    },
  ]);
});

test('CRLF, a byte-order mark and empty lines change nothing', () => {
  const path = saved(GOOD);
  const clean = readClustersFile(path);
  writeFileSync(path, `\uFEFF\n${GOOD}\n`.replaceAll('\n', '\r\n\r\n'));
  expect(readClustersFile(path)).toEqual(clean);
});

test.for([
  ['seeds:', 'seed:', ':3: Unknown key seed. Did you mean seeds?'],
  ['username:', 'UserName:', ':4: Unknown key UserName. Did you mean username?'],
  ['password_file: password', 'password: hunter2', ':5: Unknown key password. Did you mean password_file?'],
  [
    'username: skew',
    'tls: { insecure_skip_verify: true }',
    ':4: Unknown key insecure_skip_verify. The supported keys are ca_file',
  ],
  ['[redis://10.0.0.1:6379, 10.0.0.2]', 'redis://:hunter2@10.0.0.1', ':3: seeds: It must be a list'],
  ['[redis://10.0.0.1:6379, 10.0.0.2]', '[]', ':3: seeds: The list is empty'],
  ['cache-0:6379', 'cache-0:port', ':9: shards: Write an address as host:port'],
  ['rediss://cache-1:6380', 'cache-0', ':7: clusters: The shard cache-0:6379 is listed twice'],
  ['name: sessions', 'name: 2024', 'The cluster name 2024 is listed twice'],
  ['name: sessions', 'name:', ':7: name: It is empty'],
  ['name: sessions', 'username: x', ':7: name: It is missing'],
  ['username: skew', 'shards: [a]', ':2: clusters: Give either seeds'],
  ['username: skew', 'tls: { server_name: a }', 'Write rediss://'],
  ['password_file: password', 'password_file: gone', ':2: clusters: Cannot read the password file'],
  ['"127.0.0.1:7003"', '"7003"', ':6: address_map: Write an address as host:port'],
  ['      - redis://:hunter2', '\t- redis://:hunter2', ':9: This is not valid YAML'],
  ['username: skew', 'name: again', ':4: This is not valid YAML (duplicate key)'],
  [GOOD, '', ':1: clusters: It is missing'],
  [GOOD, `#${' '.repeat(2 ** 20)}`, 'larger than the limit of 1 MiB'],
  [GOOD, `clusters:\n${'  - { name: a, seeds: [a] }\n'.repeat(501)}`, 'at most 500 clusters'],
])('mistake %# is refused with its place and a fix', ([before, after, message]) => {
  const read = () => readClustersFile(saved(GOOD.replace(before, after)));
  expect(read).toThrow(message);
  expect(read).not.toThrow('hunter2');
});

test.for([
  ['rate_limit: { interval: 1s }', 'Unknown key rate_limit'],
  ['http_server_config: { http2: true }', 'Unknown key http2'],
  ['tls_server_config: { cert_file: a, key_file: b, cipher_suites: [x] }', 'Unknown key cipher_suites'],
  ['tls_server_config: { cert_file: a, key_file: b, client_ca_file: c }', 'go together'],
  ['basic_auth_users: { alice: hunter2 }', 'Give a bcrypt hash'],
  ['# nothing', 'is empty'],
])('the web config refuses %s', ([text, message]) => {
  expect(() => readWebFile(file('web.yml', text))).toThrow(message);
});

test('check-config exits 0 or 2, and shows no password', async () => {
  const good = await runCli(['check-config', saved(GOOD)]);
  expect([good.status, good.stdout]).toEqual([
    0,
    expect.stringContaining('sessions: shards cache-0:6379, cache-1:6380'),
  ]);
  expect(await runCli(['check-config', saved('cluster: []')])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('Did you mean clusters?'),
  });
});

test('the manual names every flag', async () => {
  const manual = ['configuration', 'commands', 'alerts'].map((page) => readFileSync(`docs/${page}.md`, 'utf8')).join();
  for (const command of ['serve', 'diagnose', 'keys', 'plan', 'rules']) {
    const { stdout } = await runCli([command, '--help']);
    expect(stdout).toContain('Examples:');
    for (const [, flag] of stdout.matchAll(/^ {2}(--[\w.-]+)/gm)) expect(manual, flag).toContain(flag);
  }
});
