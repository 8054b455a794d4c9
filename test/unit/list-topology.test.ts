import { expect, test } from 'vitest';
import { parseInfo } from '../../src/redis/info.js';
import { ListTopology } from '../../src/redis/list-topology.js';

function list(hosts: string[]) {
  const servers = hosts.map((host) => ({ host, port: 6379, access: { password: `of ${host}` } }));
  const topology = new ListTopology(servers);
  /** Each answering host's primary, or nothing for a primary. */
  return async (upstreams: Record<string, string>) => {
    const readingOf = (address: string) => {
      const upstream = upstreams[address.split(':')[0]];
      if (upstream === undefined) return undefined;
      return parseInfo(upstream ? `role:slave\r\nmaster_host:${upstream}\r\nmaster_port:6379` : 'role:master');
    };
    topology.revise(readingOf);
    expect(topology.revise(readingOf)).toBeUndefined();
    return topology.members();
  };
}

const roles = (members) => members.map(({ endpoint, role, shard }) => `${shard} ${role} ${endpoint.host}`).join(', ');

test('a listed server is followed through a chain, its own death, further failovers and a fail back', async () => {
  const after = list(['a']);
  expect(roles(await after({ a: 'b', b: 'c', c: '' }))).toBe('0 replica a, 0 replica b, 0 primary c');
  expect(roles(await after({ c: '' }))).toBe('0 replica a, 0 primary c');
  expect(roles(await after({}))).toBe('0 replica a, 0 primary c');
  expect(roles(await after({ c: 'd' }))).toBe('0 replica a, 0 replica c, 0 primary d');
  expect(roles(await after({ a: '', d: 'a' }))).toBe('0 primary a');
});

test('a primary is dialled with the entry’s credentials, and never on our own loopback', async () => {
  const members = await list(['a', 'x'])({ a: 'b', x: 'y' });
  expect(members.map(({ endpoint }) => endpoint.access.password)).toEqual(['of a', 'of a', 'of x', 'of x']);
  const beside = new ListTopology([{ host: 'a', port: 6379, access: {} }]);
  const replica = parseInfo('role:slave\r\nmaster_host:127.0.0.1\r\nmaster_port:6380');
  expect(beside.revise((address) => (address === 'a:6379' ? replica : undefined))[1].address).toBe('a:6380');
});

test('entries that share a primary, and replicas that lead to none, are problems', async () => {
  const problems = async (hosts, upstreams) => (await list(hosts)(upstreams)).map(({ problem }) => problem);
  const double = expect.stringContaining('a:6379 and b:6379 lead to the same server');
  const deadEnd = expect.stringContaining('leads to no primary');
  expect(await problems(['a', 'b', 'c'], { a: '', b: 'a', c: '' })).toEqual([double, double, double, undefined]);
  expect(await problems(['a'], { a: 'b', b: 'a' })).toEqual([undefined, deadEnd]);
  expect(await problems(['a'], { a: '?' })).toEqual([deadEnd]);
});
