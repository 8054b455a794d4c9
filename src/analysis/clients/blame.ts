// Which clients are behind a cause. One that does as much on a peer is a bystander, however busy it is.
import { type Caller, type Client, type ClientConnection, hostOf, type Identity } from '../../model/clients.js';
import { largest, sumOf } from '../../model/compare.js';
import { type Evidence, type NodeEvidence, versus } from '../../model/evidence.js';
import { hashTagOf } from '../../model/keys/hash-tag.js';
import { MOST_CULPRITS } from '../../model/limits.js';
import { type Cause, commandOf, keyOf, tagOf } from '../../model/subject.js';
import { CLIENT_LEANS, FEWEST_TO_NAME_CLIENT, SHARE_TO_NAME_CLIENT, SURE_ERRORS } from '../tuning.js';
import { mayHaveClients, type Scale, scaleOf, type SizedCause } from './scales.js';
import { GROUPINGS, identityOf } from './services.js';

interface Part extends Identity {
  amount: number;
  calls: number;
}

/** `isNamed` takes a service's part of all that the services have beyond the peer. */
function servicesAmong(own: Part[], onPeer: Part[], least: number, isNamed: (part: number) => boolean): Client[] {
  for (const groupOf of GROUPINGS) {
    const groups = new Map<string, { members: Part[]; theirs: Part[] }>();
    for (const part of own.filter(({ amount }) => amount > 0)) {
      if (!groups.has(groupOf(part))) groups.set(groupOf(part), { members: [], theirs: [] });
      groups.get(groupOf(part))?.members.push(part);
    }
    for (const part of onPeer) groups.get(groupOf(part))?.theirs.push(part);
    const leaning = [...groups].flatMap(([group, { members, theirs }]) => {
      const [amount, usual] = [sumOf(members, 'amount'), sumOf(theirs, 'amount')];
      const chance = SURE_ERRORS * Math.sqrt(2 / (sumOf(theirs, 'calls') || Infinity));
      return amount > usual * (CLIENT_LEANS + chance) ? [{ group, members, amount: amount - usual }] : [];
    });
    const total = Math.max(least, sumOf(leaning, 'amount'));
    const named = leaning.filter(({ group, amount }) => group && isNamed(amount / total));
    if (named.length > 0)
      return largest(named, 'amount', MOST_CULPRITS).map((one) => ({
        ...identityOf(one.members),
        share: one.amount / total,
      }));
  }
  return [];
}

/** The slow log and a traffic sample show who called what. */
function byCallers(cause: Cause, callers: Caller[], evidence: Evidence): Client[] {
  const [command, key, tag] = [commandOf(cause), keyOf(cause), tagOf(cause)];
  const time = versus(evidence, ({ commands }) => commands?.get(command ?? '')?.seconds);
  // Its callers may be those who run it on every node.
  if ((key ?? tag) === undefined && time.own <= time.peers / SHARE_TO_NAME_CLIENT) return [];
  const listed = new Map(evidence.node.connections?.map((one) => [one.address, one]));
  const parts = callers
    .filter((one) => (!command || one.command === command) && (!key || one.key === key))
    .filter((one) => !tag || hashTagOf(one.key ?? '') === tag)
    .map(({ address, name = '', amount }): Part => {
      const identity = listed.get(address) ?? { name, user: '', library: '', host: hostOf(address) };
      return { ...identity, amount, calls: 0 };
    });
  if (sumOf(parts, 'amount') < FEWEST_TO_NAME_CLIENT) return [];
  const services = servicesAmong(parts, [], 0, (part) => part >= SHARE_TO_NAME_CLIENT);
  return services.map((client) => ({ ...client, share: client.share * cause.share }));
}

function byConnections(cause: Cause, scale: Scale, node: NodeEvidence, peer?: NodeEvidence): Client[] {
  if (!node.connections || !peer?.connections) return [];
  const { amountOf, whole, shareOfRivals = cause.share } = scale;
  const partsOf = (all: ClientConnection[]): Part[] =>
    all.map((one) => ({ ...one, amount: amountOf(one), calls: amountOf(one) && (one.rates?.commands ?? 0) }));
  // A client is surely behind this cause only as far as it brings more than all the others together.
  const sureShare = (part: number): number => part * shareOfRivals - (shareOfRivals - cause.share);
  const isNamed = (part: number): boolean => sureShare(part) >= cause.share * SHARE_TO_NAME_CLIENT;
  const services = servicesAmong(partsOf(node.connections), partsOf(peer.connections), whole * shareOfRivals, isNamed);
  return services.map((client) => ({ ...client, share: Math.min(cause.share, client.share * shareOfRivals) }));
}

/** `peer` is the one whose connections were listed at the same time. */
export function clientsBehind(
  cause: SizedCause,
  causes: SizedCause[],
  evidence: Evidence,
  { peer, callers = [] }: { peer?: NodeEvidence; callers?: Caller[] },
): Client[] {
  if (!mayHaveClients(cause, evidence)) return [];
  const [seen, scale] = [byCallers(cause, callers, evidence), scaleOf(cause, causes, evidence)];
  return seen.length > 0 || !scale ? seen : byConnections(cause, scale, evidence.node, peer);
}
