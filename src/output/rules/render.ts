import { Document } from 'yaml';
import { buildRuleGroup, type RuleOptions } from './build.js';

/** A rule file for Prometheus, or a PrometheusRule for its Kubernetes operator. */
export function renderRules(options: RuleOptions, format: 'prometheus' | 'operator' = 'prometheus'): string {
  const spec = { groups: [buildRuleGroup(options)] };
  const name = 'redis-skew-exporter';
  const resource = { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', metadata: { name }, spec };
  const document = new Document(format === 'operator' ? resource : spec, { aliasDuplicateObjects: false });
  document.commentBefore = ` Written by \`${name} rules\`. Change its flags, not this file.`;
  const indentSeq = format === 'operator';
  return document.toString({ lineWidth: 0, singleQuote: true, indentSeq, blockQuote: 'literal' });
}
