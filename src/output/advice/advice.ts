// Picks the advice that fits the most of what is known: how the culprit is used, the resource and the topology.
import type { Finding } from '../../model/report.js';
import type { SkewResource } from '../../model/resources.js';
import { type Cause, commandOf } from '../../model/subject.js';
import { BY_ASPECT } from './by-aspect.js';
import { BY_CAUSE } from './by-cause.js';
import { adviceForCommand } from './by-command.js';
import { BY_USAGE } from './by-usage.js';
import type { Advice } from './words.js';

const LARGER_NODE: Partial<Record<SkewResource, string>> = {
  memory: 'Larger nodes, sized for the fullest shard, buy time. More shards do not.',
  cpu: 'Nodes with faster cores buy time.',
  bandwidth: 'Nodes with more bandwidth buy time.',
};
const QUERY_CACHE = 'The query cache of the Tair proxy does that for all clients.';

function adviceOn(cause: Cause): Advice {
  const { subject, usage, cause: name } = cause;
  if (usage) return BY_USAGE[usage];
  if (subject?.kind === 'aspect') return BY_ASPECT[subject.aspect];
  return adviceForCommand(commandOf(cause) ?? '') ?? BY_CAUSE[name as keyof typeof BY_CAUSE];
}

export function adviceFor(cause: Cause, { resource, isProxied }: Pick<Finding, 'resource' | 'isProxied'>): Advice {
  const advice = adviceOn(cause);
  const more = [isProxied && cause.usage === 'read_key' && QUERY_CACHE, advice.isPinned && LARGER_NODE[resource]];
  return { ...advice, forNow: [advice.forNow, ...more].filter(Boolean).join(' ') };
}
