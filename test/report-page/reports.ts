// Reports made by hand, for states and sizes that real servers would take long to reach.
import type { ClusterReport, Finding } from '../../src/model/report.js';

const GIB = 2 ** 30;

export function balanced(name: string, shardCount = 3, replicas = 0): ClusterReport {
  const shards = Array.from({ length: shardCount }, (_, index) => {
    const node = `10.0.0.${index + 1}:6379`;
    const measure = (value) => ({ node, value, excess: 0, ratio: 1 + (index % 3) / 100 });
    const measures = { memory: measure(5 * GIB), cpu: measure(0.2), bandwidth: measure(8e6), keys: measure(2_590_000) };
    return { shard: `${Math.round(((index + 1) * 16_384) / shardCount) - 1}`, primary: node, measures };
  });
  const nodes = shards.flatMap(({ shard, primary }) =>
    Array.from({ length: 1 + replicas }, (_, copy) => ({
      address: primary.replace('6379', `${6379 + copy}`),
      shard,
      role: copy === 0 ? 'primary' : 'replica',
      state: 'up',
      slots: Math.round(16_384 / shardCount),
      version: '7.0.15',
      usedMemory: 5 * GIB,
      maxMemory: 16 * GIB,
      keys: 2_590_000,
      totals: {},
      details: {
        largestKeys: [{ key: `cart:${shard}`, type: 'hash', bytes: 9000, db: 0 }],
        hashTags: [],
        hotKeys: [],
        commands: [],
        probes: {},
      },
    })),
  );
  return { name, up: true, resharding: false, readAt: 0, threshold: 1.2, nodes, shards, findings: [] };
}

/** Adds a finding on the shard at `index`. */
export function skew(report: ClusterReport, index: number, changes: Partial<Finding> = {}): ClusterReport {
  const { resource = 'memory', ratio = 1.73, crowded = false } = changes;
  const { shard, measures } = report.shards[index];
  const { node, value } = measures[resource];
  const measure = { node, ratio, value: value * ratio, excess: value * (ratio - 1) };
  if (crowded) report.shards.forEach((one, at) => (one.crowding = at === index ? ratio : 1));
  else measures[resource] = measure;
  const search = { state: 'finished', progress: 1, ageSeconds: 0 };
  report.findings.push({ ...measure, shard, resource, crowded, causes: [], search, ...changes });
  return report;
}

export function withBigKey(report: ClusterReport, key: string): ClusterReport {
  const facts = { key, type: 'list', encoding: 'quicklist', bytes: 3.5 * GIB, elements: 2_040_000, db: 0 };
  report.nodes[0].details.largestKeys.unshift(facts);
  const causes = [
    { cause: 'big_key', share: 0.93, subject: { kind: 'key', key, facts } },
    { cause: 'unexplained', share: 0.07 },
  ];
  return skew(report, 0, { causes });
}

export function down(name: string, problem: string): ClusterReport {
  return { ...balanced(name, 0), up: false, problem };
}
