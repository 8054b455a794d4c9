// Scripts, buffers and the like stay where they are. To make up for them with slots would only spread the data unevenly.
import { compareToPeers, sumOf } from '../../model/compare.js';
import { GOAL, type SizedShard } from '../../model/plan.js';

export function withOverhead(shards: SizedShard[]): SizedShard[] {
  const rests = shards.map(({ memory, slots }) => memory - sumOf(slots, 'bytes'));
  const compared = compareToPeers(rests, 1);
  return shards.map((shard, index) => {
    const { excess = 0 } = compared[index] ?? {};
    return excess > (shard.memory - excess) * (GOAL - 1) ? { ...shard, overhead: excess } : shard;
  });
}
