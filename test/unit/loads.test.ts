import { expect, test } from 'vitest';
import { explainLoad } from '../../src/analysis/causes/explain.js';
import { estimateLoads, loadStandouts } from '../../src/analysis/load/estimate.js';

const rates = (counts) => new Map(Object.entries(counts).map(([name, [calls, seconds]]) => [name, { calls, seconds }]));
const level = { own: 1, peers: 1 };

function culprits(traffic, commands, peerCommands) {
  const cpu = { own: 0.5, peers: 0.05 };
  const bytes = { own: 2e6, peers: 1e5 };
  const loads = estimateLoads(traffic, {
    cpu,
    bytesIn: bytes,
    bytesOut: bytes,
    commands: rates(commands),
    peerCommands: rates(peerCommands),
  });
  const evidence = {
    resource: 'cpu',
    loads,
    standouts: loadStandouts(loads, 'cpu'),
    usage: cpu,
    commands: level,
    slots: level,
  };
  return explainLoad(evidence, 0.45).map(({ cause, command, key }) => [cause, command, key].filter(Boolean).join(' '));
}

const seen = (command, key) => ({ command, key, calls: 100, requestBytes: 3000, valueBytes: 0 });

test('a hot key inside transactions, after a PING, is blamed and not those commands', () => {
  const commands = { ping: [20_000, 0.002], multi: [20_000, 0.002], incr: [20_000, 0.02], exec: [20_000, 0.05] };
  expect(
    culprits({ sightings: [seen('ping'), seen('multi'), seen('incr', 'views'), seen('exec')] }, commands, {}),
  ).toEqual(['hot_key views']);
  expect(culprits({ sightings: [seen('ping')] }, { ping: [50_000, 0.01] }, {})).toEqual(['expensive_command ping']);
});

test('a ranked key gets an expensive command only if that works on its type and is in surplus', () => {
  const ranking = (type, seconds) => ({ ranking: [{ key: 'k', type, size: 1e6, seconds, bytes: 2e6 }] });
  const slowEverywhere = { hgetall: [5, 0.01] };
  expect(culprits(ranking('zset', 0.1), { ...slowEverywhere, zrevrange: [30_000, 0.1] }, slowEverywhere)).toEqual([
    'hot_key k',
  ]);
  expect(culprits(ranking('hash', 0.1), { ...slowEverywhere, hget: [30_000, 0.1] }, slowEverywhere)).toEqual([
    'hot_key k',
  ]);
  expect(culprits(ranking('hash', 0.4), { hgetall: [400, 0.41] }, slowEverywhere)).toEqual([
    'expensive_command hgetall k',
  ]);
});
