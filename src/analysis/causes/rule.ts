// What a cause is given, and what it gives back. Causes are pure: they read evidence and claim a part of the excess.
import type { Versus } from '../../model/evidence.js';
import type { Key } from '../../model/keys/name.js';
import type { CauseName, Holding, Subject } from '../../model/subject.js';

export interface MemoryCase {
  /** The keys and tags that have no twin on a peer, each by how much it outweighs its nearest match there. */
  standouts: Holding[];
  /** Memory less buffers and what an empty server takes. */
  data: Versus;
  keys: Versus;
  slots: Versus;
  clientBuffers: Versus;
}

/** The part of a node's load that one command puts on one key, on one tag, or on the rest. */
export interface Load {
  command?: string;
  key?: Key;
  tag?: Key;
  /** Cores beyond what the peers spend. */
  cpu: number;
  bandwidth: number;
  /** The command is to blame, rather than how often the key is asked for. */
  isExpensive: boolean;
  /** Each call moves a value so large that the key's size is to blame. */
  isHugeValue: boolean;
}

export interface LoadCase {
  resource: 'cpu' | 'bandwidth';
  loads: Load[];
  /** The keys and tags behind the loads that are not expensive. */
  standouts: Holding[];
  /** Those of them whose size is to blame. */
  hugeValues: ReadonlySet<Key | undefined>;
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
