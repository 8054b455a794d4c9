import type { OpenSlot } from '../model/plan.js';
import { formatCount } from './format.js';

const MOST_NAMED = 10;

function listed(openSlots: OpenSlot[]): string {
  const names = openSlots
    .slice(0, MOST_NAMED)
    .map(
      ({ slot, nodes, move }) => `${slot} (${move ? `from ${move.from} to ${move.to}` : `on ${nodes.join(' and ')}`})`,
    );
  const more = openSlots.length > MOST_NAMED ? ` and ${formatCount(openSlots.length - MOST_NAMED)} more` : '';
  return `${openSlots.length === 1 ? 'Slot' : 'Slots'} ${names.join(', ')}${more} ${openSlots.length === 1 ? 'is' : 'are'}`;
}

/** Names the open slots and says what to do. Absent where there are none. */
export function openSlotsSentence(openSlots: OpenSlot[]): string | undefined {
  const [clear, unclear] = [openSlots.filter(({ move }) => move), openSlots.filter(({ move }) => !move)];
  const sentences = [
    clear.length > 0 &&
      `${listed(clear)} half moved: unless a resharding is still running, run the script from \`plan --format sh\` to finish.`,
    unclear.length > 0 &&
      `${listed(unclear)} open with no clear target, which no script can settle: follow "Open slots" in docs/slot-moves.md.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

export const openSlotsJson = (openSlots: OpenSlot[]): object[] =>
  openSlots.map(({ slot, nodes, move }) => ({ slot, nodes, ...move }));
