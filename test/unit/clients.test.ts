// Who is behind a cause.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clientsBehind } from '../../src/analysis/clients/blame.js';
import { sumOf } from '../../src/model/compare.js';
import { showClient } from '../../src/output/client-names.js';
import { parseClientList } from '../../src/redis/client-list.js';
import { listClients } from '../../src/probes/clients.js';
import { connection, loadEvidence, worker } from './evidence.js';
import { scriptedNode } from './scripted-node.js';

const hot = (key, share = 1) => ({ cause: 'hot_key', share, subject: { kind: 'key', key } });
const costly = (command, share = 1) => ({ cause: 'expensive_command', share, subject: { kind: 'command', command } });
const WEB = connection('web-1', { calls: 20_000 });

/** The clients of each cause. `unlisted` calls come from connections that are gone before they can be listed. */
function blame(resource, causes, own, theirs = [WEB], { callers, unlisted = 0 } = {}) {
  const [node, peer] = [own, theirs].map((connections) => {
    const commands = { get: [connections === own ? unlisted : 0, 0] };
    for (const {
      lastCommands: [last],
      rates,
    } of connections)
      commands[last] = [(commands[last]?.[0] ?? 0) + (rates?.commands ?? 0), 0];
    const total = (field) => sumOf(connections, ({ rates }) => rates?.[field] ?? 0);
    return {
      ...worker({ cpuSeconds: 0.1, bytesIn: total('bytesIn'), bytesOut: total('bytesOut') }, commands),
      connections,
    };
  });
  const evidence = loadEvidence(resource, node, peer);
  return causes.map((cause) =>
    clientsBehind(cause, causes, evidence, { peer, callers }).map((one) => showClient(one, 'whole').text),
  );
}

test('the client that leans on the node is named, and not the busier one that the peer has too', () => {
  expect(blame('cpu', [hot('k')], [WEB, connection('checkout', { calls: 5000 })])).toEqual([['checkout']]);
});

test.for([
  ['its pods', (n) => ({ name: `checkout-7d9f8b6c-${['bcdfg', 'x2k4p'][n % 2]}${'q'.repeat(n)}` }), 'checkout-*'],
  ['its ACL user', (n) => ({ name: '', user: 'billing', host: `10.0.1.${n}` }), 'billing'],
  ['its host', () => ({ name: '', host: '10.0.1.7' }), '10.0.1.7'],
  ['its library', (n) => ({ name: '', library: 'go-redis', host: `10.0.1.${n}` }), 'go-redis'],
])('a service’s many connections are one client, by %s', ([, identity, expected]) => {
  const pods = Array.from({ length: 20 }, (_, n) => connection('', { calls: 250, ...identity(n) }));
  expect(blame('cpu', [hot('k')], [WEB, ...pods])).toEqual([[expected]]);
});

test('two causes get their own clients where the last command or the shares tell them apart, and else none', () => {
  const [reader, other] = [connection('reader', { calls: 700 }), connection('other', { calls: 300 })];
  const lister = connection('lister', { calls: 700, last: 'hgetall' });
  expect(blame('bandwidth', [hot('a', 0.5), costly('hgetall', 0.5)], [WEB, reader, lister])).toEqual([
    ['reader'],
    ['lister'],
  ]);
  expect(blame('bandwidth', [hot('a', 0.7), hot('b', 0.3)], [WEB, reader, other])).toEqual([['reader'], []]);
  expect(blame('bandwidth', [hot('a', 0.5), hot('b', 0.5)], [WEB, reader, { ...reader, name: 'other' }])).toEqual([
    [],
    [],
  ]);
});

test('nobody is named where the server counts nothing, or the culprit’s connections were not listed', () => {
  expect(blame('cpu', [hot('k')], [connection('checkout')], [connection('web')])).toEqual([[]]);
  expect(blame('cpu', [hot('k')], [WEB, connection('cron', { calls: 100 })], [WEB], { unlisted: 9000 })).toEqual([[]]);
});

test('the slow log or a traffic sample names the callers of the culprit on any server', () => {
  const calls = (name, key, amount) => ({ address: `10.0.0.1:${name}`, command: 'get', key, amount });
  const callers = [calls('checkout', 'k', 90), calls('web', 'k', 10), calls('web', 'other', 900)];
  const listed = [connection('checkout'), connection('web')];
  expect(blame('cpu', [hot('k')], listed, listed, { callers })).toEqual([['checkout']]);
});

test('a client within a fifth of its calls on the peer is never named', () => {
  const calls = fc.integer({ min: 1, max: 50_000 });
  const isSpared = (usual, lean, guilty, resource) => {
    const own = [connection('web', { calls: usual * lean }), connection('checkout', { calls: guilty })];
    return !blame(resource, [hot('k')], own, [connection('web', { calls: usual })])[0].includes('web');
  };
  fc.assert(
    fc.property(
      calls,
      fc.double({ min: 0.8, max: 1.2, noNaN: true }),
      calls,
      fc.constantFrom('cpu', 'bandwidth'),
      isSpared,
    ),
  );
});

test('a client’s name is masked as a key’s is', () => {
  const client = { name: 'checkout-alice@example.com', host: '10.0.0.1' };
  expect(showClient(client, 'masked').text).not.toContain('alice');
  expect(showClient({ ...client, name: '' }, 'hidden').text).not.toContain('10.0');
});

test('CLIENT LIST is read by field, without replicas and our own connections', () => {
  const text = `id=7 addr=[::1]:5000 name=a=b age=3 flags=N sub=1 psub=2 ssub=1 tot-mem=9 cmd=cluster|slots user=app lib-name=go tot-net-in=1 tot-net-out=2 tot-cmds=3
id=8 addr=10.0.0.2:1 name= flags=S
id=9 addr=10.0.0.3:1 name=redis-skew-exporter flags=N
`;
  expect(parseClientList(text)).toMatchObject([
    {
      id: 7,
      host: '::1',
      name: 'a=b',
      user: 'app',
      library: 'go',
      channels: 2,
      patterns: 2,
      lastCommands: ['cluster slots'],
      totals: { commands: 3 },
    },
  ]);
  const field = fc
    .tuple(fc.constantFrom('id', 'addr', 'age', 'tot-cmds', 'sub'), fc.string())
    .map((pair) => pair.join('='));
  const hasNumbers = (fields) =>
    parseClientList(`id=1 ${fields.join(' ')}`).every((one) =>
      [one.id, one.ageSeconds, one.channels].every(Number.isSafeInteger),
    );
  fc.assert(fc.property(fc.array(field), hasNumbers));
});

test('a node with very many clients is never asked for all at once, and a sample stands for them', async () => {
  const node = scriptedNode(
    ([, , , ...ids]) => ids.flatMap((id) => (id % 100 === 0 ? [`id=${id} name=app`] : [])).join('\n'),
    'connected_clients:10000\r\n',
  );
  Object.assign(node.link, { borrow: () => [{ send: async () => [1_000_000] }], release() {} });
  const listed = await listClients(node.gate);
  const asked = node.calls.map(({ requests: [request] }) => request.length - 3);
  expect([Math.min(...asked) > 0, Math.max(...asked) <= 256, new Set(listed.map(({ weight }) => weight))]).toEqual([
    true,
    true,
    new Set([10]),
  ]);
  expect(sumOf(asked, Number)).toBe(100_000);
});

test('two like causes get their own clients where their values differ in size', () => {
  const causes = [
    { ...hot('a', 0.5), valueBytes: 20_500 },
    { ...hot('b', 0.5), valueBytes: 2600 },
  ];
  const own = [connection('few', { calls: 100, bytes: 2e6 }), connection('many', { calls: 800, bytes: 2e6 })];
  expect(blame('bandwidth', causes, [WEB, ...own])).toEqual([['few'], ['many']]);
});
