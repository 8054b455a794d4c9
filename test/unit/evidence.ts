// Plain evidence for tests of the analysis.
import { verdict } from '../../src/analysis/causes/explain.js';
import { sumOf } from '../../src/model/compare.js';
import { Families } from '../../src/model/keys/families.js';
import { culpritOf } from '../../src/output/culprit.js';
import { parseInfo } from '../../src/redis/info.js';

export const MiB = 2 ** 20;
export const named = (causes) =>
  verdict(causes, true).map((cause) => `${cause.cause} ${culpritOf(cause, 'whole')}`.trim());

/** A node of 100,000 keys of 1,000 bytes, and whatever else is listed. A scan has seen them all. */
export function holder({
  keys = [],
  small = [],
  tags = [],
  count = 100_000,
  mean = 1000,
  slots = 5461,
  buffers = 0,
  unseen = 0,
} = {}) {
  const extra =
    sumOf([...keys, ...tags], 'bytes') + sumOf(small, ({ bytes, weight }) => bytes * weight) + buffers + unseen;
  const allKeys = count + sumOf(small, 'weight');
  const reading = {
    ...parseInfo(''),
    keys: allKeys,
    usedMemory: count * mean + allKeys * 8 + extra,
    clientBuffers: buffers,
  };
  const sampledKeys = Array.from({ length: 2000 }, (_, n) => `user:${n}`);
  const families = new Families();
  for (const key of sampledKeys) families.add({ key, amount: mean }, count / sampledKeys.length);
  for (const { key, bytes, weight } of [...keys, ...small]) families.add({ key, amount: bytes }, weight);
  const sizes = { keys: keys.slice(0, 32), tags, ordinaryKeyBytes: mean, sampledKeys, families: families.list() };
  return { address: 'a:1', reading, rates: new Map(), rateSeconds: 60, slots, ...sizes };
}

/** Commands are pairs of calls and seconds, a second. */
export function worker(rates, commands, slots = 5461) {
  const byName = new Map(Object.entries(commands).map(([name, [calls, seconds]]) => [name, { calls, seconds }]));
  const all = { bytesIn: 0, bytesOut: 0, commands: sumOf(byName.values(), 'calls'), ...rates };
  return { ...holder({ slots }), rates: new Map(Object.entries(all)), commands: byName };
}

export const withReading = (node, more) => ({ ...node, reading: { ...node.reading, ...more } });

/** A line of CLIENT LIST. With `calls`, the server counts for each connection. */
export const connection = (name, { calls, bytes = calls * 100, last = 'get', ...more } = {}) => ({
  name,
  user: 'default',
  library: '',
  host: '10.0.0.1',
  address: `10.0.0.1:${name}`,
  ageSeconds: 100,
  idleSeconds: 0,
  memory: 2000,
  channels: 0,
  patterns: 0,
  weight: 1,
  lastCommands: [last],
  ...(calls !== undefined && {
    totals: {},
    rates: { commands: calls, bytesIn: calls * 30, bytesOut: bytes - calls * 30 },
  }),
  ...more,
});

export function loadEvidence(resource, node, peer) {
  const valueOf = ({ rates }) =>
    resource === 'cpu' ? rates.get('cpuSeconds') : rates.get('bytesIn') + rates.get('bytesOut');
  return { skew: { resource, value: valueOf(node), excess: valueOf(node) - valueOf(peer) }, node, peers: [peer] };
}
