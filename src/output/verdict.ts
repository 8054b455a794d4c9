// What the terminal and the report page say of a cluster as a whole.
import { type ClusterReport, type ShardReport, silentPrimaries } from '../model/report.js';
import { RESOURCES, SKEW_RESOURCES } from '../model/resources.js';

/** Most urgent first. */
export const TONES = ['bad', 'warn', 'good'] as const;

export interface Verdict {
  tone: (typeof TONES)[number];
  text: string;
}

export const RESHARDING = 'Slots moved in the last 5 minutes or still do, so the shards may be uneven for a while.';

export const fillingShards = ({ shards }: ClusterReport): ShardReport[] => shards.filter(({ filling }) => filling);

export const describeFilling = ({ shard, primary }: ShardReport): string =>
  `Shard ${shard} on ${primary} is filling after a restart or flush, and is left out until it has caught up.`;

export function verdictOf(report: ClusterReport): Verdict {
  const [{ up, findings, shards }, filling] = [report, fillingShards(report).length];
  const skewed = SKEW_RESOURCES.filter((resource) => findings.some((finding) => finding.resource === resource));
  if (!up) return { tone: 'bad', text: 'Down' };
  if (skewed.length > 0) return { tone: 'bad', text: `Skewed: ${skewed.map((it) => RESOURCES[it].title).join(', ')}` };
  if (silentPrimaries(report).length > 0) return { tone: 'warn', text: 'No skew among the shards that answer' };
  if (shards.length < 2) return { tone: 'warn', text: 'No second shard to compare with' };
  if (shards.length - filling < 2) return { tone: 'warn', text: 'Nothing to compare while a shard is filling' };
  if (filling > 0) return { tone: 'warn', text: 'No skew among the shards that are not filling' };
  return { tone: 'good', text: 'Balanced' };
}
