import type { HotKey, NodeEvidence, NodeReport } from '../model/report.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import { countSlots } from '../redis/cluster-nodes.js';
import type { Member } from '../redis/topology.js';
import { KEYS_SHOWN } from '../search/measure.js';
import type { Investigation } from '../search/search.js';
import type { WatchedNode } from './node.js';

const TAGS_SHOWN = 3;

const NO_EVIDENCE: NodeEvidence = { largestKeys: [], hashTags: [], hotKeys: [], commands: [], probes: {} };

function evidenceOf({ ledger, commands, prober }: WatchedNode, investigations: Investigation[]): NodeEvidence {
  const causes = investigations.flatMap(({ finding }) => finding.causes);
  // A name may be personal, and small keys come and go. So only culprits and what is large are named.
  const isShown = (bytes: number, rank: number, most: number): boolean => rank < most && bytes >= LARGE_KEY_BYTES;
  const hotKeys = new Map<string, HotKey>();
  for (const hot of investigations.flatMap((investigation) => investigation.hotKeys))
    if (causes.some(({ key }) => key === hot.key)) hotKeys.set(`${hot.command} ${hot.key}`, hot);
  return {
    sample: ledger.sample,
    largestKeys: ledger.keys.filter(
      (facts, rank) => isShown(facts.bytes, rank, KEYS_SHOWN) || causes.some((cause) => cause.facts === facts),
    ),
    hashTags: ledger.tags.filter(
      ({ tag, bytes }, rank) => isShown(bytes, rank, TAGS_SHOWN) || causes.some((cause) => cause.tag === tag),
    ),
    hotKeys: [...hotKeys.values()],
    commands: commands.costliest,
    probes: prober.permissions.permitted,
  };
}

export function reportNode(
  { address, shard, role, cluster }: Member,
  node: WatchedNode | undefined,
  investigations: Investigation[],
): NodeReport {
  const slots = cluster && countSlots(cluster.slots);
  const reading = node?.reading;
  if (!node || !reading || reading.loading) {
    const otherwise = node
      ? 'it has not answered yet'
      : 'the cluster has given up on it. Bring it back, or replace it and run CLUSTER FORGET';
    const problem = reading
      ? 'it is loading its data. Wait until it has finished'
      : (node?.problem?.message ?? otherwise);
    return {
      address,
      shard,
      role,
      slots,
      state: reading ? 'loading' : 'down',
      problem,
      totals: {},
      evidence: NO_EVIDENCE,
    };
  }
  const { version, maxmemoryPolicy, usedMemory, maxMemory, keys } = reading;
  const evidence = evidenceOf(
    node,
    investigations.filter(({ scene }) => scene.node === node),
  );
  return {
    address,
    shard,
    role,
    slots,
    state: 'up',
    version,
    maxmemoryPolicy,
    usedMemory,
    maxMemory,
    keys,
    totals: node.counters.totals,
    names: node.names,
    evidence,
  };
}
