// What a cause is given, and what it gives back. Causes are pure: they read evidence and claim a part of the excess.
import type { Versus } from '../../model/evidence.js';
import type { Key } from '../../model/keys/name.js';
import type { Cause, CauseName } from '../../model/subject.js';

export interface MemoryCase {
  /** Keys, tags and groups, each by how much it outweighs its like on a peer. */
  standouts: Claim[];
  /** Memory less buffers and what an empty server takes. */
  data: Versus;
  keys: Versus;
  slots: Versus;
  clientBuffers: Versus;
  clients: Versus;
  /** What the server itself takes beyond the peers, kind by kind. */
  overhead: Claim[];
  /** Set once the node's keys are known not to differ. */
  difference?: Claim;
}

/** A command that is to blame itself, with what it takes beyond the peers and the keys that stand out in that. */
export interface CostlyCommand {
  command: string;
  amount: number;
  keys: Claim[];
}

export interface LoadCase {
  /** The keys, tags and groups behind the calls that are cheap. */
  standouts: Claim[];
  /** Those of them whose size is to blame. */
  hugeValues: ReadonlySet<Key | undefined>;
  costlyCommands: CostlyCommand[];
  /** What new connections take beyond the peers'. */
  connecting: Claim;
  redirected: Claim;
  /** What was surely sent to subscribers, or where no key stands out, what may have been. */
  messages?: Claim;
  /** The command by which clients spin or count on a key that was not found. */
  repeated?: string;
  /** The node is a replica whose extra load is reads, and no key is busier than it should be. */
  isReadAllOver?: boolean;
  /** Set where the node does the same work as its peers. */
  difference?: Claim;
  usage: Versus;
  commands: Versus;
  slots: Versus;
}

/** `amount` is in the units of the excess. */
export interface Claim extends Pick<Cause, 'subject' | 'usage' | 'library' | 'figure'> {
  amount: number;
}

/** `left` is the excess that earlier causes have not claimed. A cause that rests on weaker evidence keeps within it. */
export interface CauseRule {
  name: CauseName;
  memory?: (evidence: MemoryCase, left: number) => Claim[];
  load?: (evidence: LoadCase, left: number) => Claim[];
}

export const within = (left: number, claim?: Claim): Claim[] =>
  claim ? [{ ...claim, amount: Math.min(left, claim.amount) }] : [];
