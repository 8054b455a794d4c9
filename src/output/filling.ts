import type { ClusterReport, ShardReport } from '../model/report.js';

export const fillingShards = ({ shards }: ClusterReport): ShardReport[] => shards.filter(({ filling }) => filling);

/** Whether two shards answered that are not filling. */
export const hasComparison = ({ shards }: ClusterReport): boolean =>
  shards.filter(({ filling }) => !filling).length > 1;

export const describeFilling = ({ shard, primary }: ShardReport): string =>
  `Shard ${shard} on ${primary} is filling after a restart or flush, and is left out until it has caught up.`;
