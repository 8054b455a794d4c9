// The text of the alerts. Where the template function `query` gives nothing, as in Grafana-managed alerts,
// the text gets shorter and claims nothing about causes.
import { RESOURCES, type SkewResource, type Unit } from '../../model/resources.js';
import type { CauseName } from '../../model/subject.js';
import { ADVICE } from '../advice.js';
import { RECORDED } from './promql.js';
import { act, asText, block, PRELUDE, query, say } from './template.js';

const MOST_CULPRITS = 3;
/** Text that needs no escaping between single quotes in any shell, and that masking has not changed. */
const PLAIN_KEY = String.raw`^[\w:.{}/=#+,-]+$`;
const ADDRESS = String.raw`^[\w.:\[\]-]+:\d+$`;

const AMOUNTS: Record<Unit, string> = {
  bytes: '{{ humanize1024 .Value }}B',
  cores: '{{ printf "%.2f" .Value }} cores',
  bytesPerSecond: '{{ humanize1024 .Value }}B/s',
};

const CLUSTER_NAME = asText('$labels.redis_cluster');
const LAST_RATIO = '{{ printf "%.2f" $value }}';
const LAST_PERCENT = '{{ humanizePercentage $value }}';

const forEach = (promql: string, text: string): string[] => [act(`range ${query(promql, '$shard')}`, text), act('end')];

/** Both absolute values, from one exporter. */
function amounts(resource: SkewResource): string[] {
  const { value, excess } = RESOURCES[resource].metrics;
  const amount = AMOUNTS[RESOURCES[resource].unit];
  const highest = `topk(1, ${value}{%[1]s} and ${excess}{%[1]s})`;
  return [...forEach(highest, ` (${amount}`), ...forEach(`${highest} - ${excess}{%[1]s}`, ` against ${amount})`)];
}

function againstPeers(resource: SkewResource): string[] {
  const { verb, noun } = RESOURCES[resource];
  return [
    ...block(
      'with $now',
      [say(` ${verb} {{ . | first | value | printf "%.2f" }} times the ${noun} of its peers`), ...amounts(resource)],
      [say(` was last seen at ${LAST_RATIO} times the ${noun} of its peers`)],
    ),
    say('.'),
  ];
}

/** What follows "Shard 5460 on 10.0.0.1:6379 of cluster orders". */
export const FINDINGS = {
  skew: againstPeers,
  crowded: [
    say(
      ` is ${LAST_RATIO} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.`,
    ),
  ],
  full: [
    say(` reached ${LAST_PERCENT} of its maxmemory while its peers have room.`),
    ...block('if $now', [say(' It'), ...againstPeers('memory')]),
  ],
  saturated: [
    say(` reached ${LAST_PERCENT} of a core on its main thread.`),
    ...block('if $now', [say(' It'), ...againstPeers('cpu')]),
  ],
};

const NAMED_CAUSES = (Object.keys(ADVICE) as CauseName[]).filter((cause) => cause !== 'unexplained');

const byCause = (text: (cause: CauseName) => string): string[] => [
  ...NAMED_CAUSES.map((cause, index) => act(`${index === 0 ? '' : 'else '}if eq $cause "${cause}"`, text(cause))),
  act('end'),
];

/** One sentence for the culprit in `.`, and its remedy unless that was given already. */
function culprit(): string[] {
  const keyType = 'topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})';
  return [
    act('$cause := .Labels.cause'),
    act(`$type := and (eq $cause "big_key") (${query(keyType, '$cluster', '$node', '.Labels.culprit')})`),
    ...block(
      'with $type',
      [say(` The ${asText('(. | first | label "key_type")')}`)],
      byCause((cause) => ` The ${ADVICE[cause].title}`),
    ),
    ...block('with .Labels.culprit', [say(` \`${asText('.')}\` explains`)], [say(' explain')]),
    say(' {{ printf "%.0f" .Value }}% of the excess.'),
    ...block(`if and (eq $told "") (eq $cause "big_key") (match \`${PLAIN_KEY}\` .Labels.culprit)`, [
      act('$key = .Labels.culprit'),
    ]),
    ...block(
      'if not (match $cause $told)',
      byCause((cause) => ` ${ADVICE[cause].remedy}`),
    ),
    act('$told = print $told $cause'),
  ];
}

function causes(resource: SkewResource): string[] {
  const shares = (matchers: string): string => `redis_skew_cause_share{%[1]s, ${matchers}}`;
  const search = (state: string): string => `redis_skew_search_progress_ratio{%s, state="${state}"}`;
  const named = shares('cause!="unexplained"');
  return [
    act(`$search := printf \`%s, resource="${resource}"\` $shard`),
    // Two exporters search apart. Listen to the one that explains more, so that the shares add up.
    ...block(`range ${query(`topk(1, sum by (instance) (${named}))`, '$search')}`, [
      act('$search = printf "%s, instance=%q" $search .Labels.instance'),
    ]),
    ...block(
      `range ${query(`sort_desc(topk(${MOST_CULPRITS}, 100 * max by (cause, culprit) (${named})))`, '$search')}`,
      culprit(),
    ),
    ...block(`range ${query(`100 * min(${shares('cause="unexplained"')}) >= 1`, '$search')}`, [
      say(' {{ printf "%.0f" .Value }}% of the excess is unexplained.'),
      ...block(`if not (or $told (${query(search('limited'), '$search')}))`, [say(` ${ADVICE.unexplained.remedy}`)]),
    ]),
    ...block(`range ${query(`100 * max(${search('searching')})`, '$search')}`, [
      say(
        ' Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.',
      ),
    ]),
    ...block(`if ${query(search('limited'), '$search')}`, [
      say(' The search was limited, since a probe is not permitted or not safe on this node.'),
    ]),
  ];
}

const CONFIRMATION = block(
  `if match \`${ADDRESS}\` $node`,
  block(
    'if $key',
    [say(" Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`")],
    [say(" Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`")],
  ),
  [say(' Confirm with `redis-skew-exporter diagnose` and the address of the cluster.')],
);

export function describeShard(alert: string, resource: SkewResource, finding: string[]): string {
  const carriedOn = `topk(1, ${RECORDED.over}{%s, alert="${alert}"}) and on (alert) ${RECORDED.carried}{%[1]s, shard=%q}`;
  return [
    ...PRELUDE,
    act('$label := $labels.shard'),
    ...block(`range ${query(carriedOn, '$cluster', '$label')}`, [
      act('$label = .Labels.shard', 'Slots moved, and the skew goes on.{{ " " }}'),
    ]),
    act('$shard := printf "%s, shard=%q" $cluster $label'),
    act(`$now := ${query(`topk(1, redis_skew_ratio{%s, resource="${resource}"})`, '$shard')}`),
    ...['$node', '$told', '$key'].map((variable) => act(`${variable} := ""`)),
    ...block('range $now', [act('$node = .Labels.redis_node')]),
    say(`Shard {{ $label }}{{ with $node }} on ${asText('.')}{{ end }} of cluster ${CLUSTER_NAME}`),
    ...finding,
    ...block(`if ${query(`${RECORDED.easing}{%s, alert="${alert}"} == 1`, '$shard')}`, [
      say(' It has eased, and the alert resolves if that lasts.'),
    ]),
    ...causes(resource),
    ...CONFIRMATION,
  ].join('\n');
}

export function describeBlind(): string {
  const silent = `${RECORDED.silent}{%s}`;
  return [
    ...PRELUDE,
    ...block(
      'if $labels.redis_cluster',
      [
        say(`Skew in cluster ${CLUSTER_NAME} may go unnoticed, since data is missing.`),
        ...block(`range ${query('max(redis_skew_cluster_up{%s})', '$cluster')}`, [
          ...block(
            'if eq .Value 0.0',
            [say(" The exporter cannot read the cluster; the exporter's log gives the cause and the fix.")],
            block(`with ${query(silent, '$cluster')}`, [
              say(' Primaries that do not answer: {{ len . }}'),
              ...block('range $index, $primary := sortByLabel "redis_node" .', [
                ...block(`if lt $index ${MOST_CULPRITS}`, [
                  say(`{{ if $index }}, {{ else }} ({{ end }}${asText('.Labels.redis_node')}`),
                ]),
              ]),
              say(`{{ if gt (len .) ${MOST_CULPRITS} }} and more{{ end }}).`),
            ]),
          ),
        ]),
        ...block(`if ${query('absent(redis_skew_cluster_up{%s})', '$cluster')}`, [
          say(' No exporter of job {{ $labels.job }} reports it any more; see the Targets page of Prometheus.'),
        ]),
      ],
      [say('Prometheus cannot scrape any exporter of job {{ $labels.job }}; its Targets page says why.')],
    ),
  ].join('\n');
}
