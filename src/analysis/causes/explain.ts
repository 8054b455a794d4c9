import { largest, sumOf } from '../../model/compare.js';
import { MOST_CULPRITS } from '../../model/limits.js';
import type { Cause } from '../../model/subject.js';
import { ENOUGH_EXPLAINED, SMALLEST_SHARE, TWIN_TOLERANCE } from '../tuning.js';
import { bigKey } from './big-key.js';
import { clientBuffers } from './client-buffers.js';
import { expensiveCommand } from './expensive-command.js';
import { hashTag } from './hash-tag.js';
import { hotKey } from './hot-key.js';
import type { CauseRule, Claim, LoadCase, MemoryCase } from './rule.js';
import { unevenSlots } from './uneven-slots.js';

/** Strongest evidence first. */
const RULES: CauseRule[] = [bigKey, hashTag, hotKey, expensiveCommand, unevenSlots, clientBuffers];

type Named = Claim & Pick<Cause, 'cause'>;

function gather(excess: number, claimsOf: (rule: CauseRule, left: number) => Claim[] | undefined): Named[] {
  const claims: Named[] = [];
  for (const rule of RULES) {
    const made = claimsOf(rule, excess - sumOf(claims, 'amount')) ?? [];
    for (const claim of made) if (claim.amount >= excess * SMALLEST_SHARE) claims.push({ ...claim, cause: rule.name });
  }
  return claims;
}

function toCauses(claims: Named[], excess: number): Cause[] {
  const whole = Math.max(excess, sumOf(claims, 'amount'));
  return largest(claims, 'amount').map(({ amount, ...cause }) => ({ ...cause, share: amount / whole }));
}

export function memoryCauses(evidence: MemoryCase, excess: number): Cause[] {
  const claims = gather(excess, (rule, left) => rule.memory?.(evidence, left));
  return toCauses(claims, excess);
}

export function loadCauses(evidence: LoadCase, excess: number): Cause[] {
  const claims = gather(excess, (rule, left) => rule.load?.(evidence, left));
  // Peers are not sampled. But when the claims exceed the excess by just one claim's worth, the peers have its like.
  const surplus = sumOf(claims, 'amount') - excess;
  const distance = ({ amount }: Claim): number => Math.abs(amount - surplus) / amount;
  const [twin] = claims.filter((claim) => distance(claim) < TWIN_TOLERANCE).sort((a, b) => distance(a) - distance(b));
  return toCauses(claims.length > 1 ? claims.filter((claim) => claim !== twin) : claims, excess);
}

export const explainedShare = (causes: Cause[]): number => sumOf(causes, 'share');

/** The few causes that are shown. What they leave is called unexplained only once the search has ended. */
export function verdict(causes: Cause[], hasEnded: boolean): Cause[] {
  const shown = causes.slice(0, MOST_CULPRITS);
  if (!hasEnded || explainedShare(causes) >= ENOUGH_EXPLAINED) return shown;
  return largest([...shown, { cause: 'unexplained' as const, share: 1 - explainedShare(causes) }], 'share');
}
