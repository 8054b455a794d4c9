import type { Limits } from '../../model/limits.js';
import { RESOURCES, SKEW_RESOURCES, type SkewResource } from '../../model/resources.js';
import { isCrowded, timesPeers } from '../sentences.js';
import { crowded, full, saturated, skewed } from './conditions.js';
import { BLIND, blindExpression, COVERAGE_RECORDS } from './coverage.js';
import { againstPeers, BLIND_DESCRIPTION, describeShard, LAST_PERCENT, LAST_RATIO } from './description.js';
import { type LinkBases, links } from './links.js';
import { duration, RECORDED, type RecordingRule } from './promql.js';
import { SENTENCE_RECORDS } from './sentence-records.js';
import { SLOT_MOVE_RECORDS } from './slot-moves.js';
import { firingRecords, overRecords, type Severity, stepOf, STEPS, type Sustained, URGENT } from './sustained.js';

export interface RuleOptions extends LinkBases {
  sustainMs: number;
  limits: Limits;
}

export interface AlertingRule {
  alert: string;
  expr: string;
  for?: string;
  labels: { severity: Severity };
  annotations: Record<string, string>;
}

export interface RuleGroup {
  name: string;
  interval: string;
  rules: (RecordingRule | AlertingRule)[];
}

interface ShardAlert extends Sustained {
  /** Picks the causes and the dashboard. */
  resource: SkewResource;
  summary: string;
  finding: string;
}

function shardAlerts({ limits, sustainMs }: RuleOptions): ShardAlert[] {
  // A rate needs two scrapes: 3m by default, and still enough for scrapes every second at the shortest sustain.
  const rateWindowMs = Math.max(sustainMs / 5, 3000);
  return [
    ...SKEW_RESOURCES.map((resource): ShardAlert => {
      const { title, noun } = RESOURCES[resource];
      return {
        alert: `RedisSkew${title}`,
        severity: 'warning',
        resource,
        summary: `A Redis shard keeps using more ${noun} than its peers.`,
        condition: skewed(resource, limits),
        finding: againstPeers(resource, '', `was last seen at ${timesPeers(resource, LAST_RATIO)}.`),
      };
    }),
    {
      alert: 'RedisSkewCrowded',
      severity: 'warning',
      resource: 'memory',
      summary: 'In a full Redis cache, one shard keeps fewer keys or evicts more than its peers.',
      condition: crowded(limits),
      finding: ` ${isCrowded(LAST_RATIO)}`,
    },
    {
      alert: 'RedisSkewShardFull',
      severity: 'critical',
      resource: 'memory',
      summary: 'A Redis shard is out of memory while its peers have room.',
      condition: full(rateWindowMs),
      finding: ` reached ${LAST_PERCENT} of its maxmemory while its peers have room.${againstPeers('memory', ' It')}`,
    },
    {
      alert: 'RedisSkewShardSaturated',
      severity: 'critical',
      resource: 'cpu',
      summary: 'The main thread of a skewed Redis shard is near a full core.',
      condition: saturated(limits),
      finding: ` reached ${LAST_PERCENT} of a core on its main thread.${againstPeers('cpu', ' It')}`,
    },
  ];
}

/** One group, because each rule reads what the rules before it have just recorded. */
export function buildRuleGroup(options: RuleOptions): RuleGroup {
  const { sustainMs } = options;
  const step = stepOf(sustainMs);
  const alerts = shardAlerts(options);
  const records = [
    ...COVERAGE_RECORDS,
    ...alerts.flatMap(overRecords),
    ...SLOT_MOVE_RECORDS,
    ...firingRecords(alerts, sustainMs),
    ...SENTENCE_RECORDS,
  ];
  const shardRules = alerts.map(({ alert, severity, resource, summary, finding }) => ({
    alert,
    expr: `max without (alert) (${RECORDED[severity]}{alert="${alert}"})`,
    labels: { severity },
    annotations: { summary, description: describeShard(alert, resource, finding), ...links(alert, resource, options) },
  }));
  const blind: AlertingRule = {
    alert: BLIND,
    expr: blindExpression(STEPS.hold * step),
    for: duration(sustainMs * URGENT),
    labels: { severity: 'warning' },
    annotations: {
      summary: 'The skew exporter, a Redis cluster or one of its primaries gives no data.',
      description: BLIND_DESCRIPTION,
      ...links(BLIND, 'overview', options),
    },
  };
  // Recorded series go stale after 5 minutes, so the interval stays well under that.
  const intervalSeconds = Math.min(Math.max(Math.floor(step / 1000), 1), 120);
  return { name: 'redis-skew', interval: duration(intervalSeconds * 1000), rules: [...records, ...shardRules, blind] };
}
