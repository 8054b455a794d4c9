import { mergeHotKeys } from '../analysis/load/explain.js';
import { countSlots } from '../model/keys/slot.js';
import type { NodeDetails, NodeReport } from '../model/report.js';
import { factsOf, keyOf, tagOf } from '../model/subject.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import type { Member } from '../redis/topology.js';
import type { WatchedNode } from './node.js';
import { KEYS_SHOWN } from './routine.js';
import { Searches } from './searches.js';

const TAGS_SHOWN = 3;

const NO_DETAILS: NodeDetails = { largestKeys: [], hashTags: [], hotKeys: [], commands: [], probes: {} };

function detailsOf({ address, ledger, commands, gate }: WatchedNode, searches: Searches['current']): NodeDetails {
  const own = searches.filter(({ finding }) => finding.node === address);
  const causes = own.flatMap(({ finding }) => finding.causes);
  // A name may be personal, and small keys come and go. So only culprits and what is large are named.
  const isShown = (bytes: number, rank: number, most: number): boolean => rank < most && bytes >= LARGE_KEY_BYTES;
  const hotKeys = mergeHotKeys(own.flatMap((search) => search.hotKeys));
  return {
    sample: ledger.sample && { ...ledger.sample, ageSeconds: (gate.clock.now() - ledger.sampledAt) / 1000 },
    largestKeys: ledger.keys.filter(
      (facts, rank) => isShown(facts.bytes, rank, KEYS_SHOWN) || causes.some((cause) => factsOf(cause) === facts),
    ),
    hashTags: ledger.tags.filter(
      ({ tag, bytes }, rank) => isShown(bytes, rank, TAGS_SHOWN) || causes.some((cause) => tagOf(cause) === tag),
    ),
    hotKeys: hotKeys.filter(({ key }) => causes.some((cause) => keyOf(cause) === key)),
    commands: commands.costliest,
    probes: gate.permissions.permitted,
    probeHits: gate.hits,
  };
}

function problemOf(node: WatchedNode | undefined): string {
  if (!node) return 'the cluster has given up on it. Bring it back, or replace it and run CLUSTER FORGET';
  if (node.answers) return 'it is loading its data. Wait until it has finished';
  return node.problem?.message ?? 'it has not answered yet';
}

export function reportNode(member: Member, node: WatchedNode | undefined, searches: Searches['current']): NodeReport {
  const { address, shard, role, cluster } = member;
  const place = { address, shard, role, slots: cluster && countSlots(cluster.slots) };
  if (!node?.state)
    return {
      ...place,
      state: node?.answers ? 'loading' : 'down',
      problem: problemOf(node),
      totals: {},
      details: NO_DETAILS,
    };
  const { version, maxmemoryPolicy, usedMemory, maxMemory, keys } = node.reading;
  const figures = { version, maxmemoryPolicy, usedMemory, maxMemory, keys, totals: node.counters.totals };
  return { ...place, ...figures, state: 'up', names: node.names, details: detailsOf(node, searches) };
}
