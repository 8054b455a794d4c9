import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { Child, freePort, scratchFolder, until } from '../../scripts/lab/process.js';
import { ROOT } from '../../scripts/lab/programs.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { serviceLog } from '../../src/app/log.js';

/** Runs the command line as `"$@"` in a script, in a folder of its own. */
const inShell = (script: string, ...args: string[]) =>
  new Child('sh', ['-c', script, 'sh', process.execPath, join(ROOT, 'dist', 'main.js'), ...args], {
    cwd: scratchFolder(),
  });

const CLOSED_PIPE = 'mkfifo pipe; exec 3<>pipe 4>pipe 3<&-';
/** `dd` stops once the pipe is full. */
const FULL_PIPE = 'mkfifo pipe; exec 4<>pipe; dd if=/dev/zero of=pipe oflag=nonblock 2>/dev/null';

test.for([
  ['a full disk', 'exec 4>/dev/full'],
  ['a closed pipe', CLOSED_PIPE],
  ['a pipe that nobody reads', FULL_PIPE],
])('serve keeps serving with its output on %s', async ([, open]) => {
  const cluster = await Cluster.start({ shards: 1 });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--redis.addr', cluster.primary(0).address, '--web.listen-address', address, '--log.level', 'debug'];
  const child = inShell(`${open}; exec "$@" >&4 2>&4`, 'serve', ...flags);
  const shows = (series: RegExp) =>
    until(`${series}`, async () => series.test(await (await fetch(`http://${address}/metrics`)).text()));
  await shows(/^redis_skew_node_up\S* 1$/m);
  // Both of these are logged.
  child.signal('SIGHUP');
  await cluster.primary(0).kill();
  await shows(/^redis_skew_node_up\S* 0$/m);
  child.signal('SIGTERM');
  expect(await child.exited).toBe(0);
});

test.for<[string, string, string[], number]>([
  ['an error that cannot be printed', '"$@" 2>/dev/full', ['keys', 'missing.rdb'], 2],
  ['a mistyped flag with stderr closed', `${CLOSED_PIPE}; "$@" 2>&4`, ['rules', '--mistyped'], 2],
  ['a result with stderr on a full disk', '"$@" 2>/dev/full', ['rules'], 0],
  ['a result for a reader that has left', `${CLOSED_PIPE}; "$@" >&4`, ['rules'], 0],
  ['a result on a full disk', '"$@" >/dev/full 2>&1', ['rules'], 2],
  ['a result that fits only in part', 'ulimit -f 1; "$@" >rules.yml', ['rules'], 2],
  ['a result in a file', '"$@" >rules.yml && "$@" | cmp - rules.yml', ['rules'], 0],
])('%s has the right exit status', async ([, script, args, status]) => {
  expect(await inShell(script, ...args).exited).toBe(status);
});

test('a log that is not read queues little, and says later how many lines it dropped', async () => {
  const lines: string[] = [];
  const stream = new Writable({ write: (line: Buffer, _, done) => (lines.push(line.toString()), done()) });
  const log = serviceLog('info', stream);
  stream.cork();
  for (let index = 0; index < 20_000; index++) log.info('Reloaded the config.');
  expect(stream.writableLength).toBeLessThan(300_000);
  stream.uncork();
  await until('the count', () => lines.at(-1)?.includes('Dropped'));
  expect(JSON.parse(lines.at(-1)!).msg).toBe(`Dropped ${20_001 - lines.length} log lines that could not be written.`);
});
