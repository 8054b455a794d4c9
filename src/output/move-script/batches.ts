import type { Move, SizedShard } from '../../model/plan.js';

/** A batch is one atomic migration, and a stop waits for its end. */
const [MOST_SLOTS, MOST_BYTES] = [1000, 2 ** 30];
/** Both nodes stall for as long as one MIGRATE takes. */
const MIGRATE_BYTES = 2 ** 20;

/** Moves between the same two nodes, in the order of their slots. */
export interface Batch {
  from: SizedShard;
  to: SizedShard;
  keysPerMigrate: number;
  moves: Move[];
}

const keysPerMigrateOf = ({ largestKey }: Move): number =>
  [100, 10].find((keys) => keys * largestKey <= MIGRATE_BYTES) ?? 1;

export function batchMoves(moves: Move[]): Batch[] {
  const batches: Batch[] = [];
  const filling = new Map<string, { batch: Batch; bytes: number }>();
  for (const move of moves) {
    const { from, to, bytes } = move;
    const keysPerMigrate = keysPerMigrateOf(move);
    const kind = `${from.node} ${to.node} ${keysPerMigrate}`;
    let last = filling.get(kind);
    if (!last || last.batch.moves.length === MOST_SLOTS || last.bytes + bytes > MOST_BYTES) {
      last = { batch: { from, to, keysPerMigrate, moves: [] }, bytes: 0 };
      filling.set(kind, last);
      batches.push(last.batch);
    }
    last.batch.moves.push(move);
    last.bytes += bytes;
  }
  for (const batch of batches) batch.moves.sort((a, b) => a.slot - b.slot);
  return batches;
}
