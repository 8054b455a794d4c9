import { largest, sumOf } from '../../model/compare.js';
import { MOST_CULPRITS } from '../../model/limits.js';
import type { Cause } from '../../model/subject.js';
import { ALIKE, ENOUGH_EXPLAINED, MOST_CLAIMED, SMALLEST_SHARE } from '../tuning.js';
import { bigKey } from './big-key.js';
import { clientBuffers } from './client-buffers.js';
import { connections } from './connections.js';
import { expensiveCommand, repeatedCommand } from './expensive-command.js';
import { hashTag } from './hash-tag.js';
import { hotKey } from './hot-key.js';
import { keyGroup } from './key-group.js';
import { nodeDiffers } from './node-differs.js';
import { pubsub } from './pubsub.js';
import { redirects } from './redirects.js';
import { replicaReads } from './replica-reads.js';
import type { CauseRule, Claim, LoadCase, MemoryCase } from './rule.js';
import { serverOverhead } from './server-overhead.js';
import { unevenSlots } from './uneven-slots.js';

/** Strongest evidence first. */
const RULES: CauseRule[] = [
  bigKey,
  hashTag,
  hotKey,
  expensiveCommand,
  keyGroup,
  redirects,
  connections,
  pubsub,
  serverOverhead,
  unevenSlots,
  clientBuffers,
  replicaReads,
  repeatedCommand,
  nodeDiffers,
];

type Named = Claim & Pick<Cause, 'cause'>;

function gather(excess: number, claimsOf: (rule: CauseRule, left: number) => Claim[] | undefined): Named[] {
  const claims: Named[] = [];
  for (const rule of RULES) {
    const made = claimsOf(rule, excess - sumOf(claims, 'amount')) ?? [];
    for (const claim of made) if (claim.amount >= excess * SMALLEST_SHARE) claims.push({ ...claim, cause: rule.name });
  }
  return claims;
}

/** Claims that add up to too much cannot all be right. The smaller go, and so do both where two are alike. */
function toCauses(claims: Named[], excess: number): Cause[] {
  const ranked = largest(claims, 'amount');
  let kept: Named[] = [];
  for (const claim of ranked) {
    const [claimed, alike] = [sumOf(kept, 'amount'), kept.filter(({ amount }) => amount < claim.amount * ALIKE)];
    const isPossible = kept.length === 0 || claimed + claim.amount <= excess * MOST_CLAIMED;
    if (isPossible && (claimed < excess * (1 - SMALLEST_SHARE / 2) || alike.length > 0)) kept.push(claim);
    else if (alike.length > 0) {
      kept = kept.filter((one) => !alike.includes(one));
      break;
    }
  }
  const whole = Math.max(excess, sumOf(kept, 'amount'));
  return kept.map(({ amount, ...cause }) => ({ ...cause, share: amount / whole }));
}

export function memoryCauses(evidence: MemoryCase, excess: number): Cause[] {
  const claims = gather(excess, (rule, left) => rule.memory?.(evidence, left));
  return toCauses(claims, excess);
}

export function loadCauses(evidence: LoadCase, excess: number): Cause[] {
  const claims = gather(excess, (rule, left) => rule.load?.(evidence, left));
  return toCauses(claims, excess);
}

export const explainedShare = (causes: Cause[]): number => sumOf(causes, 'share');

/** The few causes that are shown. What they leave is called unexplained only once the search has ended. */
export function verdict(causes: Cause[], hasEnded: boolean): Cause[] {
  const shown = causes.slice(0, MOST_CULPRITS);
  if (!hasEnded || explainedShare(causes) >= ENOUGH_EXPLAINED) return shown;
  return largest([...shown, { cause: 'unexplained' as const, share: 1 - explainedShare(causes) }], 'share');
}
