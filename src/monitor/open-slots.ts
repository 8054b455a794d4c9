import { ownsSlot } from '../model/keys/slot.js';
import type { OpenSlot } from '../model/plan.js';
import { type ClusterNode, parseClusterNodes } from '../redis/cluster-nodes.js';
import { asText } from '../redis/reply.js';
import type { WatchedNode } from './node.js';
import type { Roster } from './roster.js';

type Primary = ClusterNode & { address: string };

async function ownLine({ link, member }: WatchedNode): Promise<Primary[]> {
  const [reply] = await link.send('scrapes', [['CLUSTER', 'NODES']]).catch(() => []);
  const own = parseClusterNodes(asText(reply) ?? '').find(({ flags }) => flags.includes('myself'));
  // On Valkey a replica repeats the markers of its primary.
  return own?.flags.includes('master') ? [{ ...own, address: member.address }] : [];
}

function describe(slot: number, primaries: Primary[]): OpenSlot {
  const marks = primaries.flatMap(({ id, address, markers }) =>
    markers
      .filter((marker) => marker.slot === slot)
      .map(({ state, peerId }) =>
        state === 'migrating' ? { address, state, from: id, to: peerId } : { address, state, from: peerId, to: id },
      ),
  );
  const nodes = marks.map(({ address }) => address);
  const to = primaries.find(({ id }) => marks.every((mark) => mark.to === id));
  // The owner comes first, since after a failover the target's marker still names the former primary.
  const from =
    primaries.find((primary) => primary !== to && ownsSlot(primary.slots, slot)) ??
    primaries.find(({ id }) => marks.every((mark) => mark.from === id));
  const agrees = marks.every((mark) => mark.state === 'importing' || mark.from === from?.id);
  if (!from || !to || from === to || !agrees) return { slot, nodes };
  return { slot, nodes, move: { from: from.address, to: to.address } };
}

/** Asks each primary that answers, since a marker shows only on a node's own line. It never rejects. */
export async function findOpenSlots({ answering }: Pick<Roster, 'answering'>): Promise<OpenSlot[]> {
  const asked = answering.filter(({ member }) => member.cluster && member.role === 'primary');
  const primaries = (await Promise.all(asked.map(ownLine))).flat();
  const slots = new Set(primaries.flatMap(({ markers }) => markers.map(({ slot }) => slot)));
  return [...slots].sort((a, b) => a - b).map((slot) => describe(slot, primaries));
}
