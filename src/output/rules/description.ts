// The Go templates of the alerts. Each line trims the break before it, so the result is one paragraph.
// Where `query` gives nothing, as in Grafana-managed alerts, the text gets shorter and claims nothing about causes.
import { RESOURCES, type SkewResource, type Unit } from '../../model/resources.js';
import { ESCAPES } from '../alert-words.js';
import { timesPeers } from '../sentences.js';
import { CLUSTER, lines, RECORDED } from './promql.js';
import { CONFIRM_ANYWHERE, PERCENT } from './sentence-records.js';

const AMOUNTS: Record<Unit, string> = {
  bytes: '{{ humanize1024 .Value }}B',
  cores: '{{ printf "%.2f" .Value }} cores',
  bytesPerSecond: '{{ humanize1024 .Value }}B/s',
};
export const LAST_RATIO = '{{ printf "%.2f" $value }}';
export const LAST_PERCENT = '{{ humanizePercentage $value }}';

/** Runs PromQL whose `%s` and `%q` are filled from template values. `%q` makes any text a safe string. */
const query = (promql: string, values = '$of'): string => `query (printf \`${promql}\` ${values})`;

const literal = (text: string): string => (text.includes('\\') ? `\`${text}\`` : `"${text}"`);
/** A pipeline that makes other people's text harmless, as the exporter does for its own words. */
const AS_TEXT = ESCAPES.map(([pattern, text]) => `reReplaceAll ${literal(pattern)} ${literal(text)}`).join(' | ');
const clusterMatchers = (more = ''): string =>
  `{{- $in := printf \`${CLUSTER.replace(/\w+/g, '$&=%q')}${more}\` ${CLUSTER.replace(/(\w+),?/g, '$$labels.$1')} }}`;

/** The ratio and both absolute values as they are now, after `lead`. Without data, `otherwise`. */
export function againstPeers(resource: SkewResource, lead: string, otherwise = ''): string {
  const { verb, unit, metrics } = RESOURCES[resource];
  const peers = query(`%f - max(${metrics.excess}{%s})`, '.Value $of');
  return `
{{- range $now }}${lead} ${verb} ${timesPeers(resource, '{{ printf "%.2f" .Value }}')}
{{- range ${query(`max(${metrics.value}{%s})`)} }} (${AMOUNTS[unit]}
{{- range ${peers} }} against ${AMOUNTS[unit]}{{ end }}){{ end }}.${otherwise && `\n{{- else }} ${otherwise}`}{{ end }}`;
}

/** `finding` follows "Shard 5460 on 10.0.0.1:6379 of cluster orders". */
export function describeShard(alert: string, resource: SkewResource, finding: string): string {
  const carriedOn = `topk(1, ${RECORDED.over}{%s}) and on () ${RECORDED.carried}{%[1]s, shard=%q}`;
  return lines(
    // Series without one of these two labels match as well.
    clusterMatchers(`, resource=~"${resource}|", alert=~"${alert}|"`),
    `{{- $shard := $labels.shard }}{{ range ${query(carriedOn, '$in $shard')} }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}`,
    `{{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := ${query('topk(1, redis_skew_ratio{%s})')} }}`,
    `{{- range $now }}{{ $shard = print $shard " on " .Labels.redis_node }}{{ end }}`,
    `{{- print "Shard " $shard " of cluster " $labels.redis_cluster | ${AS_TEXT} }}${finding}`,
    `{{- range ${query(`sort_desc(100 * ${RECORDED.sentence}{%s})`)} | sortByLabel "place" }} {{ reReplaceAll "${PERCENT}" (printf "%.0f%%" .Value) .Labels.text }}`,
    `{{- else }} ${CONFIRM_ANYWHERE}{{ end }}`,
  );
}

export const BLIND_DESCRIPTION = lines(
  `{{- define "text" }}{{ . | ${AS_TEXT} }}{{ end }}`,
  clusterMatchers(),
  '{{- if $labels.redis_cluster }}Skew in cluster {{ template "text" $labels.redis_cluster }} may go unnoticed, since data is missing.',
  `  {{- if ${query('max(redis_skew_cluster_up{%s}) == 0', '$in')} }} The exporter cannot read the cluster; the exporter's log gives the cause and the fix.`,
  `  {{- else if ${query('absent(redis_skew_cluster_up{%s})', '$in')} }} No exporter of job {{ $labels.job }} reports it any more; see the Targets page of Prometheus.`,
  `  {{- else }}{{ with ${query(`${RECORDED.silent}{%s}`, '$in')} }} Primaries that do not answer: {{ len . }} (`,
  '    {{- range $index, $_ := sortByLabel "redis_node" . }}{{ if lt $index 3 }}{{ if $index }}, {{ end }}{{ template "text" .Labels.redis_node }}{{ end }}{{ end }}',
  '    {{- if gt (len .) 3 }} and more{{ end }}).',
  '  {{- end }}{{ end }}',
  '{{- else }}Prometheus cannot scrape any exporter of job {{ $labels.job }}; its Targets page says why.{{ end }}',
);
