// Why a cluster gives no data.
import { Roster } from './roster.js';

const EXAMPLES_SHOWN = 3;

/** Why nodes that the seed lists have never been reached, with the map that would fix it. */
export function unreachableAdvice(roster: Roster): string | undefined {
  const announced = [...roster.nodes.values()].filter(({ member }) => member.cluster && member.shard !== undefined);
  const lost = announced.filter(({ isUnreachable }) => isUnreachable).map(({ member }) => member.address);
  // One node that is down is just that. Behind NAT, no announced address works but perhaps the seed's.
  if (lost.length === 0 || lost.length < Math.max(announced.length - 1, Math.min(2, announced.length)))
    return undefined;
  const entries = lost.slice(0, EXAMPLES_SHOWN).map((address) => `"${address}": "HOST:PORT"`);
  const more = lost.length > EXAMPLES_SHOWN ? ', ...' : '';
  return (
    `The cluster announces ${lost.length} addresses that cannot be reached from here. If they lie behind NAT or a port ` +
    `forward, give the address to dial for each in a config file: address_map: { ${entries.join(', ')}${more} }`
  );
}

/** Why no primary gives data. */
export function clusterProblem(roster: Roster): string {
  const failing = [...roster.nodes.values()].find(({ problem }) => problem);
  const ofNode = failing && `Cannot use ${failing.member.address}: ${failing.problem?.message}.`;
  const loading = roster.members.length > 0 ? 'Every primary is still loading its data.' : undefined;
  return (
    roster.problem ?? unreachableAdvice(roster) ?? ofNode ?? loading ?? 'No seed has answered yet. Check the address.'
  );
}
