import { SLOT_COUNT, type SlotRange } from '../model/keys/slot.js';

/** One side of a slot move by CLUSTER SETSLOT that has begun and not ended. */
export interface SlotMarker {
  slot: number;
  state: 'migrating' | 'importing';
  peerId: string;
}

export interface ClusterNode {
  id: string;
  /** Empty on a node that has never met a peer. */
  ip: string;
  port: number;
  hostname?: string;
  flags: string[];
  primaryId?: string;
  slots: SlotRange[];
  /** Only on the line of the node that was asked. */
  markers: SlotMarker[];
}

const LINE = /^([\da-f]{40}) ([\w.:%-]*):(\d{1,5})(?:@\d+)?(?:,([\w.-]*)\S*)? (\S+) (\S+) \S+ \S+ \S+ \S+(.*)$/gm;

function parseSlots(text: string): SlotRange[] {
  // Markers of a migration are in brackets, and so do not match.
  return [...text.matchAll(/ (\d+)(?:-(\d+))?/g)]
    .map(([, first, last]): SlotRange => [Number(first), Number(last ?? first)])
    .filter(([first, last]) => first <= last && last < SLOT_COUNT);
}

const stateOf = (arrow?: string): SlotMarker['state'] => (arrow === '>' ? 'migrating' : 'importing');

function parseMarkers(text: string): SlotMarker[] {
  return [...text.matchAll(/ \[(\d+)-([<>])-([\da-f]{40})\]/g)]
    .map(([, slot, arrow, peerId = '']): SlotMarker => ({ slot: Number(slot), state: stateOf(arrow), peerId }))
    .filter(({ slot }) => slot < SLOT_COUNT);
}

/** The lines of CLUSTER NODES, less those of nodes that are still being introduced. */
export function parseClusterNodes(text: string): ClusterNode[] {
  return [...text.matchAll(LINE)]
    .map(([, id = '', ip = '', port, hostname, flags = '', primaryId, slots = '']) => ({
      id,
      ip,
      port: Number(port),
      hostname: hostname?.toLowerCase() || undefined,
      flags: flags.split(','),
      primaryId: primaryId === '-' ? undefined : primaryId,
      slots: parseSlots(slots),
      markers: parseMarkers(slots),
    }))
    .filter(({ flags }) => !flags.includes('handshake'));
}
