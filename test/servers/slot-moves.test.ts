import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { MoveScript, scriptFor, signalGroup } from '../../scripts/lab/moves/script.js';
import { Tap } from '../../scripts/lab/moves/tap.js';
import {
  DEFAULT_LOGIN,
  lockedCluster,
  PASSWORD,
  plantTags,
  readSlots,
  runTrial,
  slotOfTag,
  STEPS_LOGIN,
} from '../../scripts/lab/moves/trial.js';
import { AWKWARD_NAMES, Writer } from '../../scripts/lab/moves/writer.js';
import { fill, MiB, value } from '../../scripts/lab/plant.js';
import { until } from '../../scripts/lab/process.js';
import { availableServers, defaultServer, mainServers } from '../../scripts/lab/programs.js';
import type { Cluster, Server } from '../../scripts/lab/redis.js';
import { certificates, cluster, file, server } from './helpers.js';

const PLAN_ENV = { REDIS_PASSWORD: PASSWORD };
const DONE = { status: 0, output: expect.stringContaining('Every move is done.') };
const UNHARMED = { wrong: [], errors: [], faults: [] };
const hasAtomic = ({ name }) => ['redis-8.8', 'valkey-9.1'].includes(name);
const named = (prefix: string) => mainServers().filter(({ name }) => name.startsWith(prefix));
const callsOf = async (node: Server, command: string) =>
  Number(new RegExp(`cmdstat_${command}:calls=(\\d+)`).exec(await node.client.info('commandstats'))?.[1] ?? 0);

async function tapped(target: Cluster) {
  const tap = await Tap.start(target);
  onTestFinished(() => tap.stop());
  return tap;
}

async function expectOwner(target: Cluster, slots: number[], shard: number) {
  expect(await readSlots(target)).toEqual([]);
  expect(slots.map((slot) => target.owners[slot].address)).toEqual(slots.map(() => target.primary(shard).address));
}

async function open(slot: number, from: Server, to: Server) {
  await to.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await from.id());
  await from.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await to.id());
}

const migrate = (from: Server, to: Server, key: string, ...options: string[]) =>
  from.call('MIGRATE', '127.0.0.1', to.port, key, 0, 5000, ...options, 'AUTH', PASSWORD);

test.for(mainServers().map((build, index) => ({ ...build, index })))(
  'on $name, a script that is interrupted and run again loses no write and gives clients no error',
  async (build) => {
    const target = await lockedCluster(build);
    onTestFinished(() => target.stop());
    // Each server is driven by the cli of another version.
    const lab = { cluster: target, tap: await tapped(target), cli: mainServers().at(-1 - build.index) };
    const outcome = await runTrial(lab, DEFAULT_LOGIN, 3 * build.index);
    expect(outcome).toMatchObject(UNHARMED);
    expect(outcome.signals.length * outcome.slots * outcome.writes).toBeGreaterThan(0);
    expect((await callsOf(target.primary(0), 'migrate')) === 0).toBe(hasAtomic(build));
    // A user who may not start an atomic migration gets the steps.
    for (const seed of hasAtomic(build) ? [1] : [])
      expect(await runTrial(lab, STEPS_LOGIN, seed)).toMatchObject(UNHARMED);
  },
);

describe('by the steps', () => {
  const cli = defaultServer();
  let target: Cluster, source: Server, destination: Server, third: Server;
  let [tag, slot, tagsUsed] = ['', 0, 0];
  const planJson = async () => JSON.parse((await runCli(['plan', target.url, '--format', 'json'], PLAN_ENV)).stdout);

  beforeAll(async () => {
    target = await lockedCluster(cli);
    [source, destination, third] = target.primaries;
  });
  afterAll(() => target.stop());
  beforeEach(async () => {
    for (const primary of target.primaries) await primary.call('FLUSHALL');
    await readSlots(target);
    tag = target.keyOn(0, `{own${tagsUsed++}-`, '}');
    slot = slotOfTag(tag);
    await source.call('MSET', `${tag}a`, 'a', `${tag}b`, 'b');
  });

  async function expectRefusal(script: MoveScript, reason: string, login: object = STEPS_LOGIN) {
    const state = async () => [await readSlots(target), target.owners.map(({ port }) => port).join()];
    const before = await state();
    const { status, output } = await script.run(login);
    expect(output).toContain(reason);
    expect([status, output.endsWith('Nothing was changed.\n'), output.includes('hunter2')]).toEqual([1, true, false]);
    expect(await state()).toEqual(before);
  }

  test('every cli moves keys of any name, and the password is in no argument, output or script', async () => {
    const everyByte = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte)).join('');
    const suffixes = [...AWKWARD_NAMES, everyByte, 'long '.repeat(20_000)];
    const keys = ['', ',', 'PONG', 'KEYS', '(1.00s)', ' ', ...suffixes.map((suffix) => tag + suffix)].map((key) =>
      Buffer.from(key, 'latin1'),
    );
    await fill(target, keys.length, (n) => ['SET', keys[n], n, 'EX', 600]);
    for (const [index, build] of availableServers().entries()) {
      const shard = 1 + (index % 2);
      const slots = [...new Set(keys.map((key) => slotOfTag(key.toString('latin1'))))];
      const moving = slots.filter((each) => target.owners[each] !== target.primary(shard));
      const script = await scriptFor(target, moving, shard, build);
      const result = await script.run(STEPS_LOGIN);
      expect(result).toEqual(DONE);
      await expectOwner(target, slots, shard);
      const holder = target.primary(shard).client;
      expect(await Promise.all(keys.map((key) => holder.get(key)))).toEqual(keys.map((_, n) => `${n}`));
      expect(await holder.ttl('')).toBeGreaterThan(0);
      expect(script.text + result.output + readFileSync(script.argumentsLog, 'utf8')).not.toContain('hunter2');
    }
  });

  test('plan names half-moved slots, and its script finishes them with the copy that clients use', async () => {
    const others = ['{begun', '{taken', '{given'].map((prefix) => target.keyOn(0, prefix, '}'));
    const [begun, taken, given] = others.map(slotOfTag);
    await source.call('SET', others[0], 'kept');
    await destination.call('CLUSTER', 'SETSLOT', begun, 'IMPORTING', await source.id());
    for (const each of [slot, taken, given]) await open(each, source, destination);
    await migrate(source, destination, `${tag}a`);
    // What a MIGRATE that timed out leaves.
    await migrate(source, destination, `${tag}b`, 'COPY');
    await source.call('SET', `${tag}b`, 'newer');
    await destination.call('CLUSTER', 'SETSLOT', taken, 'NODE', await destination.id());
    await source.call('CLUSTER', 'SETSLOT', given, 'NODE', await destination.id());

    const route = { from: source.address, to: destination.address };
    const plan = await planJson();
    expect(plan.open_slots).toContainEqual({ slot, nodes: [source.address, destination.address], ...route });
    for (const each of [slot, begun, given])
      expect(plan.moves).toContainEqual(expect.objectContaining({ slot: each, ...route }));
    const { stdout } = await runCli(['plan', target.url], PLAN_ENV);
    expect(stdout).toMatch(new RegExp(`${slot} \\(from ${route.from} to ${route.to}\\).* are half moved`));

    expect(await (await MoveScript.plan([target.url], cli, PLAN_ENV)).run(STEPS_LOGIN)).toEqual(DONE);
    await expectOwner(target, [slot, begun, taken, given], 1);
    expect(await destination.call('MGET', `${tag}a`, `${tag}b`)).toEqual(['a', 'newer']);
    expect(await destination.call('GET', others[0])).toBe('kept');
  });

  test('a slot with two targets is named, and no script touches it', async () => {
    await open(slot, source, destination);
    await third.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.id());
    const plan = await planJson();
    expect(plan.open_slots).toEqual([{ slot, nodes: expect.arrayContaining([third.address]) }]);
    expect(plan.moves.map((move) => move.slot)).not.toContain(slot);
    const { status, output } = await (await MoveScript.plan([target.url], cli, PLAN_ENV)).run(STEPS_LOGIN);
    expect([status, output]).toEqual([1, expect.stringMatching(new RegExp(`Slot ${slot} .*open`))]);
    await expectRefusal(await scriptFor(target, [slot], 1, cli), `Slot ${slot} is open on ${third.address}`);
    for (const primary of target.primaries) await primary.call('CLUSTER', 'SETSLOT', slot, 'STABLE');
  });

  test('a wrong login, missing rights, another node, a full target and a slot that has gone each change nothing', async () => {
    const script = await scriptFor(target, [slot], 1, cli);
    await expectRefusal(script, 'wants a password', {});
    await expectRefusal(script, 'refused the login', { REDISCLI_AUTH: 'wrong' });
    for (const [right, reason] of [
      ['restore-asking', 'a trial of MIGRATE'],
      ['cluster|setslot', 'CLUSTER SETSLOT'],
    ]) {
      await destination.call('ACL', 'SETUSER', 'mover', `-${right}`);
      await expectRefusal(script, reason);
      await destination.call('ACL', 'SETUSER', 'mover', `+${right}`);
    }
    const stranger = new MoveScript(script.text.replace(await third.id(), 'f'.repeat(40)), cli);
    await expectRefusal(stranger, 'Make a new plan.');
    await destination.call('CONFIG', 'SET', 'maxmemory', 1);
    await expectRefusal(script, `${destination.address} has no room`);
    await destination.call('CONFIG', 'SET', 'maxmemory', 0);
    await target.moveSlots([slot], third);
    await expectRefusal(script, `Slot ${slot} is on neither`);
  });

  test('a MIGRATE that fails leaves the slot usable, and the next run finishes it', async () => {
    await open(slot, source, destination);
    await destination.call('CONFIG', 'SET', 'maxmemory', 1);
    const script = await scriptFor(target, [slot], 1, cli);
    expect(await script.run(STEPS_LOGIN)).toEqual({ status: 1, output: expect.stringMatching(/OOM[^]*half moved/) });
    expect(await source.call('GET', `${tag}a`)).toBe('a');
    await destination.call('CONFIG', 'SET', 'maxmemory', 0);
    expect(await script.run(STEPS_LOGIN)).toEqual(DONE);
    expect(await destination.call('GET', `${tag}a`)).toBe('a');
  });

  test.for(['SIGTERM', 'SIGHUP', 'SIGKILL'] as const)(
    '%s to the shell alone finishes the open slot',
    async (signal) => {
      const { tags, planted } = await plantTags(target);
      const tap = await tapped(target);
      const script = await MoveScript.plan(tap.planArguments, cli, PLAN_ENV);
      const child = script.start(STEPS_LOGIN);
      const isHeard = () => child.stderr.includes('Stopping') || child.process.signalCode !== null;
      tap.onRequest = async (text) => {
        if (!text.includes(' MIGRATING ')) return;
        child.signal(signal);
        await until('the signal to arrive', isHeard);
      };
      expect(await child.exited).toBe(signal === 'SIGKILL' ? null : 1);
      expect(child.stderr).toContain('Stopped. Run this script again');
      expect(await readSlots(target)).toEqual([]);
      expect(script.slots.filter((each) => target.owners[each] !== source)).toHaveLength(1);
      const reader = new Writer(target, tags);
      await reader.finish(planted);
      expect([reader.wrong, reader.errors]).toEqual([[], []]);
    },
  );

  test('with nothing to move the script says so, and where slots cannot be moved it fails', async () => {
    const idle = await MoveScript.plan([target.url], cli, PLAN_ENV);
    expect(idle.text.trim().split('\n')).toHaveLength(2);
    expect(await idle.run()).toEqual({ status: 0, output: expect.stringMatching(/No (slot )?move/) });
    const plain = [await server(), await server()];
    await plain[0].call('SET', 'large', value(8 * MiB));
    const shards = plain.map(({ address }) => `redis://${address}`);
    const config = file('clusters.yml', { clusters: [{ name: 'plain', shards }] });
    const unmovable = await MoveScript.plan(['plain', '--config.file', config], cli);
    expect(await unmovable.run()).toEqual({ status: 1, output: expect.stringContaining('not a Redis Cluster') });
  });
});

test('a source may lose its last slot, but a failover calls for a new plan', async () => {
  const config = { 'cluster-allow-replica-migration': 'yes' };
  const target = await cluster({ slots: [1, 8191, 8192], replicasOf: [2], config });
  await target.primary(0).call('SET', '', 'last');
  const script = await scriptFor(target, [0], 1, defaultServer());
  expect(await script.run()).toEqual(DONE);
  expect(await script.run()).toEqual(DONE);
  expect(await target.primary(1).call('GET', '')).toBe('last');
  const stale = await scriptFor(target, [5], 2, defaultServer());
  await target.failOver(2, 0, 'TAKEOVER');
  await until('the news to spread', async () => /role:slave/.test(await target.replicas[0].client.info('replication')));
  expect(await stale.run()).toEqual({
    status: 1,
    output: expect.stringMatching(/become a primary[^]*Nothing was changed/),
  });
});

test.for(mainServers().filter(hasAtomic))(
  'on $name, a run waits for the migration that a killed one began',
  async (build) => {
    const target = await lockedCluster(build);
    onTestFinished(() => target.stop());
    const grants = build.name.startsWith('valkey') ? ['migrateslots', 'getslotmigrations'] : ['migration'];
    for (const primary of target.primaries)
      await primary.call('ACL', 'SETUSER', 'mover', ...grants.map((name) => `+cluster|${name}`));
    const [source] = target.primaries;
    const { tags, planted } = await plantTags(target);
    const script = await MoveScript.plan([target.url], build, PLAN_ENV);
    // The snapshot waits for as long as another child process of the source runs.
    await source.call('CONFIG', 'SET', 'rdb-key-save-delay', 1_000_000);
    await source.call('BGSAVE');
    const saver = await until('the save', () => Number(/saving started by pid (\d+)/.exec(source.child.stdout)?.[1]));
    let isSaving = true;
    const endSave = () => {
      if (isSaving) process.kill(saver, 'SIGUSR1');
      isSaving = false;
    };
    onTestFinished(endSave);
    const writer = new Writer(target, tags);
    const killed = script.start(STEPS_LOGIN);
    await until('the first run to wait', () => killed.stdout.includes('Waiting'));
    signalGroup(killed, 'SIGKILL');
    const second = script.start(STEPS_LOGIN);
    await until('the second run to wait', () => second.stdout.includes('Waiting'));
    await source.call('CONFIG', 'SET', 'rdb-key-save-delay', 0);
    endSave();
    expect(await second.exited, second.stderr).toBe(0);
    await writer.finish(planted);
    expect([writer.wrong, writer.errors, await callsOf(source, 'migrate')]).toEqual([[], [], 0]);
  },
);

test.for(named('redis-8.8'))(
  'on $name, an import that keeps failing is cancelled, and mixed versions take the steps, but not to an older server',
  async (build) => {
    const options = { build, config: { 'enable-debug-command': 'yes' } };
    const target = await cluster(options);
    await target.primary(0).call('SET', '', 'kept');
    await target.primary(1).call('DEBUG', 'ASM-FAILPOINT', 'import-main-channel', 'connecting');
    const { status, output } = await (await scriptFor(target, [0], 1, build)).run();
    expect([status, output]).toEqual([0, expect.stringContaining('Atomic migration failed')]);

    options.build = named('redis-7.0')[0];
    await target.addPrimary();
    await readSlots(target);
    expect(await (await scriptFor(target, [0], 3, build)).run()).toEqual({
      status: 1,
      output: expect.stringMatching(/runs an older[^]*Nothing was changed/),
    });
    await target.primary(1).call('DEBUG', 'ASM-FAILPOINT', '', '');
    expect(await (await scriptFor(target, [0], 2, build)).run()).toEqual(DONE);
    expect(await target.primary(2).call('GET', '')).toBe('kept');
    expect(await callsOf(target.primary(1), 'migrate')).toBeGreaterThan(0);
  },
);

test.for(named('valkey'))(
  'on $name, over TLS and without primaryauth, the steps move the keys of every database',
  async (build) => {
    const { ca, issued } = certificates('localhost');
    const [{ cert, key }] = issued;
    const files = { 'tls-cert-file': cert, 'tls-key-file': key, 'tls-ca-cert-file': ca, 'tls-auth-clients': 'no' };
    const own = { 'tls-cluster': 'yes', 'tls-replication': 'yes', 'cluster-announce-hostname': 'localhost' };
    const target = await cluster({
      build,
      config: (port) => ({
        port: '0',
        'tls-port': `${port}`,
        ...files,
        ...own,
        requirepass: PASSWORD,
        'cluster-databases': '4',
      }),
      client: { password: PASSWORD, tls: { ca: readFileSync(ca), servername: 'localhost' } },
    });
    const { tags } = await plantTags(target);
    await target.primary(0).client.select(3);
    for (const tag of tags) await target.primary(0).call('SET', tag, 'in 3');
    const url = `rediss://localhost:${target.primary(0).port}`;
    const script = await MoveScript.plan([url, '--redis.tls.ca-file', ca], build, PLAN_ENV);
    const result = await script.run(DEFAULT_LOGIN);
    expect(result).toEqual(DONE);
    expect(result.output).toContain('Atomic migration failed');
    await readSlots(target);
    for (const { client } of target.primaries) await client.select(3);
    expect(await Promise.all(tags.map((tag) => target.ownerOf(tag).call('GET', tag)))).toEqual(tags.map(() => 'in 3'));
  },
);
