import type { Limits } from '../../model/limits.js';
import { RESOURCES, SKEW_RESOURCES } from '../../model/resources.js';
import { isCrowded } from '../sentences.js';
import { crowded, full, saturated, skewed } from './conditions.js';
import { BLIND, blindExpression, COVERAGE_RECORDS } from './coverage.js';
import { BLIND_DESCRIPTION, type Described, describeShard, LAST_PERCENT, LAST_RATIO } from './description.js';
import { filling, growthRecords } from './growth.js';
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
  labels: { severity: Severity; alert?: '' };
  annotations: Record<string, string>;
}

export interface RuleGroup {
  name: string;
  interval: string;
  rules: (RecordingRule | AlertingRule)[];
}

interface ShardAlert extends Sustained, Described {
  summary: string;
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
      };
    }),
    {
      alert: 'RedisSkewCrowded',
      severity: 'warning',
      resource: 'memory',
      summary: 'In a full Redis cache, one shard keeps fewer keys or evicts more than its peers.',
      condition: crowded(limits),
      finding: isCrowded(LAST_RATIO),
      hasNoRatio: true,
    },
    {
      alert: 'RedisSkewShardFull',
      severity: 'critical',
      resource: 'memory',
      summary: 'A Redis shard is out of memory while its peers have room.',
      condition: full(rateWindowMs),
      finding: `reached ${LAST_PERCENT} of its maxmemory while its peers have room.`,
    },
    {
      alert: 'RedisSkewShardFilling',
      severity: 'warning',
      resource: 'memory',
      summary: 'A Redis shard will be out of memory within four hours, and at least half of its peers will not.',
      condition: filling(sustainMs),
      finding: 'is running out of memory before its peers.',
    },
    {
      alert: 'RedisSkewShardSaturated',
      severity: 'critical',
      resource: 'cpu',
      summary: 'The main thread of a skewed Redis shard is near a full core.',
      condition: saturated(limits),
      finding: `reached ${LAST_PERCENT} of a core on its main thread.`,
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
    ...growthRecords(sustainMs),
    ...alerts.flatMap(overRecords),
    ...SLOT_MOVE_RECORDS,
    ...firingRecords(alerts, sustainMs),
    ...SENTENCE_RECORDS,
  ];
  const description = describeShard(alerts, sustainMs);
  const shardRules = alerts.map(({ alert, severity, resource, summary }): AlertingRule => ({
    alert,
    expr: `${RECORDED[severity]}{alert="${alert}"}`,
    // The template sees this label, and an empty value keeps it off the alert.
    labels: { severity, alert: '' },
    annotations: { summary, description, ...links(alert, resource, options) },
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
