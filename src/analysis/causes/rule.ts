// What a cause is given, and what it gives back. Causes are pure: they read evidence and claim a part of the excess.
import type { Versus } from '../../model/evidence.js';
import type { Key } from '../../model/keys/name.js';
import type { CauseName, Subject } from '../../model/subject.js';

export interface MemoryCase {
  /** Keys, tags and groups, each by how much it outweighs its like on a peer. */
  standouts: Claim[];
  /** Memory less buffers and what an empty server takes. */
  data: Versus;
  keys: Versus;
  slots: Versus;
  clientBuffers: Versus;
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
  connecting: number;
  usage: Versus;
  commands: Versus;
  slots: Versus;
}

/** `amount` is in the units of the excess. */
export interface Claim {
  subject?: Subject;
  amount: number;
}

/** `left` is the excess that earlier causes have not claimed. A cause that rests on weaker evidence keeps within it. */
export interface CauseRule {
  name: CauseName;
  memory?: (evidence: MemoryCase, left: number) => Claim[];
  load?: (evidence: LoadCase, left: number) => Claim[];
}
