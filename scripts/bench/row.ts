/** One line of the benchmark's table. */
export interface Row {
  work: string;
  ours: number;
  peer?: number;
  unit: string;
  goal: string;
  met: boolean;
}

/** A row whose goal is at most `1/divisor` of the peer's figure. */
export function besidePeer(work: string, ours: number, peer: number, unit: string, divisor: number): Row {
  return { work, ours, peer, unit, goal: `1/${divisor}`, met: ours <= peer / divisor };
}

export function underLimit(work: string, ours: number, unit: string, limit: number): Row {
  return { work, ours, unit, goal: `under ${limit}`, met: ours < limit };
}
