import { Document, type Scalar, visit } from 'yaml';
import { buildRuleGroup, type RuleOptions } from './build.js';

/** Writes the description that the shard alerts share once, and refers to it from the others. */
function shareDescription(document: Document): void {
  let first: Scalar | undefined;
  visit(document, {
    Scalar(_, node) {
      if (node.value === first?.value) return document.createAlias(first as Scalar, 'description');
      if (typeof node.value === 'string' && node.value.includes('$labels.alert')) first = node;
      return undefined;
    },
  });
}

/** A rule file for Prometheus, or a PrometheusRule for its Kubernetes operator. */
export function renderRules(options: RuleOptions, format: 'prometheus' | 'operator' = 'prometheus'): string {
  const spec = { groups: [buildRuleGroup(options)] };
  const name = 'redis-skew-exporter';
  const resource = { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', metadata: { name }, spec };
  const document = new Document(format === 'operator' ? resource : spec, { aliasDuplicateObjects: false });
  // Tools that patch Kubernetes resources do not all keep anchors.
  if (format === 'prometheus') shareDescription(document);
  document.commentBefore = ` Written by \`${name} rules\`. Change its flags, not this file.`;
  const indentSeq = format === 'operator';
  return document.toString({ lineWidth: 0, singleQuote: true, indentSeq, blockQuote: 'literal' });
}
