// Plain evidence for the causes in which no key is to blame. Each case gives the names of its causes.
import { explainLoad } from '../../src/analysis/load/explain.js';
import { explainMemory } from '../../src/analysis/memory.js';
import { holder, loadEvidence, MiB, named, withReading, worker } from './evidence.js';

export const NOTHING_SEEN = { sightings: [] };
export const NO_BUSY_KEY = { busy: [], isWhole: true };
/** Without a key, no key came up often. */
export const sampled = (key?) => ({
  sightings: [{ command: 'get', key, calls: 900, times: 900, requestBytes: 3e4, valueBytes: 9e4 }],
});
export const GETS = { get: [1000, 0.001] };
export const CALM = worker({ cpuSeconds: 0.02, bytesIn: 3e4, bytesOut: 1e5 }, GETS);

export const ofLoad = (resource, node, traffic = NO_BUSY_KEY, peer = CALM) =>
  named(explainLoad(loadEvidence(resource, node, peer), resource, traffic).causes);

export function ofMemory(node, peer = holder(), isNodeSearched = false) {
  const skew = { excess: node.reading.usedMemory - peer.reading.usedMemory, crowded: false };
  return named(explainMemory({ skew, node, peers: [peer, peer] }, { peer, isSearched: true, isNodeSearched }).causes);
}

/** 200 messages of 1,000 bytes a second go to `receivers` subscribers. */
export function broadcasting(subscribers, receivers = 30, patterns = 0) {
  const rates = { cpuSeconds: 0.1, bytesIn: 2.3e5, bytesOut: 1e5 + receivers * 2e5 };
  const channels = Object.entries(subscribers).map(([channel, count]) => ({ channel, subscribers: count }));
  const pubsub = { channels: channels.length, shardChannels: 0, patterns };
  return { ...withReading(worker(rates, { ...GETS, publish: [200, 0.004] }), { pubsub, clients: 40 }), channels };
}

const withOverhead = (more) => {
  const node = holder({ unseen: 70 * MiB });
  return withReading(node, { overhead: { ...node.reading.overhead, ...more } });
};
export const inVersion = (version, mean) => withReading(holder({ mean }), { version });
const writer = (cpuSeconds, seconds, more = {}) =>
  withReading(worker({ cpuSeconds, bytesIn: 1e6, changes: 20_000 }, { incr: [20_000, seconds] }), more);
const withReplicas = (cpuSeconds, replicas) => writer(cpuSeconds, 0.02, { replication: { replicas } });

export const CASES_BEYOND_KEYS = {
  'pubsub prices': () => ofLoad('bandwidth', broadcasting({ prices: 30, settings: 1 })),
  'pubsub room:*': () => ofLoad('bandwidth', broadcasting({ 'room:1': 30, 'room:2': 28 })),
  'pubsub socket.io#/#*': () => ofLoad('bandwidth', broadcasting({ 'socket.io-request#/#': 30 }, 30, 1)),
  pubsub: () => ofLoad('bandwidth', broadcasting({ prices: 30, news: 30 })),
  redirects: () =>
    ofLoad('cpu', worker({ cpuSeconds: 0.3, bytesIn: 1e6, bytesOut: 1e6, redirects: 30_000 }, GETS), NOTHING_SEEN),
  connections: () =>
    ofMemory(withReading(holder({ buffers: 60 * MiB }), { clients: 3000 }), withReading(holder(), { clients: 10 })),
  replica_reads() {
    const node = worker({ cpuSeconds: 0.3, bytesIn: 1e6, bytesOut: 3e6 }, { get: [30_000, 0.03] });
    return ofLoad('cpu', withReading(node, { isReplica: true }), sampled());
  },
  'server_overhead scripts': () => ofMemory(withOverhead({ scriptBytes: 70 * MiB })),
  'server_overhead cluster_links': () => ofMemory(withOverhead({ linkBytes: 70 * MiB })),
  'server_overhead tracking': () => ofMemory(withOverhead({ trackedKeys: 660_000, trackedItems: 660_000 })),
  'server_overhead orphaned_keys': () =>
    ofMemory({ ...withReading(holder({ unseen: 70 * MiB }), { keys: 172_000 }), orphanedKeys: 72_000 }),
  'node_differs version': () => ofMemory(inVersion('7.0.15', 100), inVersion('8.8.0', 60), true),
  'node_differs replicas': () => ofLoad('cpu', withReplicas(0.3, 3), NOTHING_SEEN, withReplicas(0.2, 1)),
  'node_differs speed': () => ofLoad('cpu', writer(0.3, 0.03), NOTHING_SEEN, writer(0.2, 0.02)),
};
