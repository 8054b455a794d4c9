// The Go templates of the alerts. Each line trims the break before it, so the result is one paragraph.
// Where `query` gives nothing, as in Grafana-managed alerts, the text gets shorter and claims nothing about causes.
import { RESOURCES, SKEW_RESOURCES, type SkewResource, type Unit } from '../../model/resources.js';
import { ESCAPES } from '../alert-words.js';
import { ON_REPLICA, timesPeers } from '../sentences.js';
import { excessGrowth } from './growth.js';
import { CLUSTER, lines, RECORDED } from './promql.js';
import { CONFIRM_ANYWHERE, FIGURE, PERCENT } from './sentence-records.js';

const AMOUNTS: Record<Unit, string> = {
  bytes: '{{ humanize1024 .Value }}B',
  cores: '{{ printf "%.2f" .Value }} cores',
  bytesPerSecond: '{{ humanize1024 .Value }}B/s',
  count: '{{ printf "%.0f" .Value }}',
};
export const LAST_RATIO = '{{ printf "%.2f" $value }}';
export const LAST_PERCENT = '{{ humanizePercentage $value }}';

/** Runs PromQL whose `%s` and `%q` are filled from template values. `%q` makes any text a safe string. */
const query = (promql: string, values = '$of'): string => `query (printf \`${promql}\` ${values})`;

const literal = (text: string): string => (text.includes('\\') ? `\`${text}\`` : `"${text}"`);
/** A pipeline that makes other people's text harmless, as the exporter does for its own words. */
const AS_TEXT = ESCAPES.map(([pattern, text]) => `reReplaceAll ${literal(pattern)} ${literal(text)}`).join(' | ');
const clusterMatchers = (more = '', values = ''): string =>
  `{{- $in := printf \`${CLUSTER.replace(/\w+/g, '$&=%q')}${more}\` ${CLUSTER.replace(/(\w+),?/g, '$$labels.$1')}${values} }}`;
const WITH_COMMAS = 'reReplaceAll `\\B(\\d{3})$` ",$1" | reReplaceAll `\\B(\\d{3},)` ",$1"';

/** The ratio and both absolute values as they are now. */
function againstPeers(resource: SkewResource): string {
  const { verb, unit, metrics } = RESOURCES[resource];
  const peers = query(`%f - max(${metrics.excess}{%s})`, '.Value $of');
  return `${verb} ${timesPeers(resource, '{{ printf "%.2f" .Value }}')}
{{- range ${query(`max(${metrics.value}{%s})`)} }} (${AMOUNTS[unit]}
{{- range ${peers} }} against ${AMOUNTS[unit]}{{ end }}){{ end }}`;
}

/** Of a shard's memory. Growth under a twentieth of the excess an hour is not worth a sentence. */
function outlook(sustainMs: number): string {
  const left = `${RECORDED.hoursLeft}{%s}`;
  const growth = `${excessGrowth(sustainMs)} > max(${RESOURCES.memory.metrics.excess}{%[1]s} > 0) / 20`;
  return lines(
    `{{- if eq $resource "memory" }}{{ range ${query(growth)} }} The excess grows by ${AMOUNTS.bytes} an hour.{{ end }}`,
    `{{- range ${query(`round(${left} >= 1.5)`)} }} It will be full in {{ .Value }} hours.{{ end }}`,
    `{{- range ${query(`clamp_min(round(60 * (${left} < 1.5)), 2)`)} }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}`,
  );
}

export interface Described {
  alert: string;
  /** Picks the causes and the dashboard. */
  resource: SkewResource;
  /** Follows "Shard 5460 on 10.0.0.1:6379 of cluster orders". Without one, the ratio does. */
  finding?: string;
  /** The finding says all, and the ratio would mislead. */
  hasNoRatio?: boolean;
}

const choose = (variable: string, cases: [value: string, text: string][]): string =>
  cases.map(([value, text], index) => `{{- ${index ? 'else if' : 'if'} eq ${variable} "${value}" }}${text}`).join('\n');

/** One template serves every shard alert, so that a file need hold it only once. */
export function describeShard(alerts: Described[], sustainMs: number): string {
  const carriedOn = `topk(1, ${RECORDED.over}{%s}) and on () ${RECORDED.carried}{%[1]s, shard=%q}`;
  const resourceOf = alerts.flatMap(({ alert, resource }): [string, string][] =>
    resource === 'memory' ? [] : [[alert, `{{ $resource = "${resource}" }}`]],
  );
  const findings = alerts.flatMap(({ alert, finding, hasNoRatio }): [string, string][] =>
    finding ? [[alert, ` ${finding}${hasNoRatio ? '{{ $now = slice $now 0 0 }}' : '{{ $lead = " It" }}'}`]] : [],
  );
  const lastSeen = SKEW_RESOURCES.map((it): [string, string] => [
    it,
    ` was last seen at ${timesPeers(it, LAST_RATIO)}.`,
  ]);
  const ratios = SKEW_RESOURCES.map((it): [string, string] => [it, ` ${againstPeers(it)}`]);
  const isReplica = query('redis_skew_node_info{%s, redis_node=%q, role="replica"}', '$of .Labels.redis_node');
  const figure = query(
    'redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}',
    '$of .Labels.instance .Labels.cause .Labels.culprit',
  );
  return lines(
    '{{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}',
    `${choose('$alert', resourceOf)}{{ end }}`,
    // Series without one of these two labels match as well.
    clusterMatchers(', resource=~"%s|", alert=~"%s|"', ' $resource $alert'),
    `{{- $shard := $labels.shard }}{{ range ${query(carriedOn, '$in $shard')} }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}`,
    `{{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := ${query('topk(1, redis_skew_ratio{%s})')} }}`,
    `{{- range $now }}{{ $shard = print $shard " on " }}{{ if ${isReplica} }}{{ $shard = print $shard "${ON_REPLICA}" }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}`,
    `{{- print "Shard " $shard " of cluster " $labels.redis_cluster | ${AS_TEXT} }}`,
    choose('$alert', findings),
    `{{- else if not $now }}\n${choose('$resource', lastSeen)}{{ end }}{{ end }}`,
    `{{- range $now }}{{ $lead }}\n${choose('$resource', ratios)}{{ end }}.{{ end }}`,
    outlook(sustainMs),
    `{{- range ${query(`sort_desc(100 * ${RECORDED.sentence}{%s})`)} | sortByLabel "place" }}{{ $figure := "" }}`,
    `{{- range ${figure} }}{{ $figure = print ": " (printf "%.0f" .Value | ${WITH_COMMAS}) " " .Labels.words }}{{ end }}`,
    `{{- " " }}{{ reReplaceAll "${PERCENT}" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "${FIGURE}" $figure }}`,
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
