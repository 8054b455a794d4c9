import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/model/limits.js';
import { BY_CAUSE } from '../../src/output/advice/by-cause.js';
import { adviceForCommand } from '../../src/output/advice/by-command.js';
import { alertWords } from '../../src/output/alert-words.js';
import { buildRuleGroup } from '../../src/output/rules/build.js';
import { renderRules } from '../../src/output/rules/render.js';
import { COUNTED } from '../../src/output/titles.js';
import { inputSeries, testRules } from './promtool.js';
import { cluster, from, GiB, labelled, memorySkew, node as nodeOf, type Sample } from './scrapes.js';

const OPTIONS = { sustainMs: 300_000, limits: DEFAULT_LIMITS, grafanaUrl: 'http://localhost:3000/' };
const SHARD = { shard: '5460', redis_node: '127.0.0.1:7000' };
const SUBJECT = 'Shard 5460 on 127.0.0.1:7000 of cluster orders';
const MEMORY = `${SUBJECT} holds 1.73 times the memory of its peers (1.73GiB against 1GiB).`;
const DIAGNOSE = "Confirm with: `redis-skew-exporter diagnose 'redis://127.0.0.1:7000'`";

const KINDS = { big_key: 'key', hot_key: 'key', hash_tag: 'tag', expensive_command: 'command' };

/** `culprit` is the name as the exporter shows it. */
const cause = (name: string, culprit: string, share: number, type?: string) => ({
  cause: name,
  culprit,
  share,
  subject: KINDS[name] && { kind: KINDS[name], command: culprit.split(' ')[0], facts: type && { type } },
});

/** The series of one finding, with the words that the exporter makes for it. */
function found(
  causes: ReturnType<typeof cause>[],
  { resource = 'memory', state = 'finished', progress = 1, node = SHARD.redis_node } = {},
): Sample[] {
  const finding = { node, resource, causes, search: { state } };
  const labels = { ...SHARD, redis_node: node, resource };
  return [
    ['redis_skew_search_progress_ratio', { ...labels, state }, progress],
    ...causes.flatMap((one): Sample[] => {
      const own = { ...labels, cause: one.cause, culprit: one.culprit };
      return [
        ['redis_skew_cause_share', own, one.share],
        ['redis_skew_cause_info', { ...own, ...alertWords(one, one.culprit, finding, 'plain') }, 1],
        ...(one.figure
          ? [['redis_skew_cause_figure', { ...own, words: COUNTED[one.figure.of] }, one.figure.count]]
          : []),
      ];
    }),
  ];
}
const UNEXPLAINED = cause('unexplained', '', 1);
const skewWith = (...finding: Parameters<typeof found>) => [...memorySkew(1.73), ...found(...finding)];

/** At minute 22 the first shard has 2 of its 4 GiB, and will be full in so many hours. */
function growing(minute: number, hours: number): Sample[] {
  const fullness = 0.5 + (0.5 * (minute - 22)) / 60 / hours;
  return cluster({ memory: fullness * 4 * GiB, gauges: { fullness } }, { gauges: { fullness: 0.25 } });
}

interface Row {
  samples: Sample[];
  /** What the last minute looks like, if it differs. */
  lastly?: Sample[];
  /** In place of both, for each minute of 22. */
  history?: (minute: number) => Sample[];
  text: string;
  alert?: string;
  board?: string;
  labels?: Record<string, string>;
  query?: string;
}

const BLIND = { alert: 'Blind', board: 'overview', labels: { shard: '' } };
const UNNOTICED = 'Skew in cluster orders may go unnoticed, since data is missing.';

const ROWS: Record<string, Row> = {
  'the reference case, seen by two exporters': {
    samples: ['a', 'b'].flatMap((instance) => from(instance, skewWith([cause('big_key', 'mylist', 0.97, 'list')]))),
    text: `${MEMORY} The list \`mylist\` explains 97% of the excess. ${BY_CAUSE.big_key.remedy} Confirm with: \`redis-cli -u 'redis://127.0.0.1:7000' MEMORY USAGE 'mylist'\``,
  },
  'the three largest culprits, with each remedy once': {
    samples: [
      ...skewWith([
        cause('client_buffers', '', 0.05),
        cause('big_key', 'b', 0.15),
        cause('hash_tag', '{item}', 0.4),
        cause('big_key', 'a', 0.3),
        cause('unexplained', '', 0.1),
      ]),
      ...found([cause('hot_key', 'other', 1)], { resource: 'cpu' }),
    ],
    text: `${MEMORY} The hash tag \`{item}\` explains 40% of the excess. ${BY_CAUSE.hash_tag.remedy} The big key \`a\` explains 30% of the excess. ${BY_CAUSE.big_key.remedy} The big key \`b\` explains 15% of the excess. 10% of the excess is unexplained. ${DIAGNOSE}`,
  },
  'the exporter that knows more, when two disagree': {
    samples: [
      ...from('a', skewWith([UNEXPLAINED], { state: 'limited' })),
      ...from('b', skewWith([cause('uneven_slots', '', 1)])),
    ],
    text: `${MEMORY} The uneven slots explain 100% of the excess. ${BY_CAUSE.uneven_slots.remedy} ${DIAGNOSE}`,
  },
  'a key name that stays text and stays out of the command': {
    samples: skewWith([cause('big_key', 'a\n<!channel> `id` \'$(id)" {{ 1 }} %s \\x00', 1)]),
    text: `${MEMORY} The big key \`a?\\x3c!channel\\x3e \\x60id\\x60 '$(id)" {{ 1 }} %s \\x00\` explains 100% of the excess. ${BY_CAUSE.big_key.remedy} ${DIAGNOSE}`,
  },
  'a masked key, which no server would know': {
    samples: skewWith([cause('big_key', 'session:9f8c01aa…', 1, 'list')]),
    text: `${MEMORY} The list \`session:9f8c01aa…\` explains 100% of the excess. ${BY_CAUSE.big_key.remedy} ${DIAGNOSE}`,
  },
  'a search under way': {
    samples: skewWith([], { state: 'searching', progress: 0.4 }),
    text: `${MEMORY} Still looking for the cause: 40% done. ${DIAGNOSE}`,
  },
  'a search that was limited': {
    samples: skewWith([UNEXPLAINED], { state: 'limited' }),
    text: `${MEMORY} 100% of the excess is unexplained. The search was limited, since a probe is not permitted or not safe on this node. ${DIAGNOSE}`,
  },
  'a search that goes on after its first culprit': {
    samples: skewWith([cause('hash_tag', '{q}', 0.5)], { state: 'searching', progress: 0.4 }),
    text: `${MEMORY} The hash tag \`{q}\` explains 50% of the excess. ${BY_CAUSE.hash_tag.remedy} Still looking for more causes: 40% done. ${DIAGNOSE}`,
  },
  'a search that failed': {
    samples: skewWith([UNEXPLAINED], { state: 'failed' }),
    text: `${MEMORY} 100% of the excess is unexplained. The search failed on a fault in the exporter, which its log shows. ${DIAGNOSE}`,
  },
  'advice that differs between two culprits of one cause': {
    samples: skewWith([cause('big_key', '$1', 0.6), cause('big_key', 'jobs', 0.4)]).map(([name, labels, value]) => [
      name,
      labels.advice && labels.culprit === 'jobs' ? { ...labels, advice: 'Drain it.' } : labels,
      value,
    ]),
    text: `${MEMORY} The big key \`$1\` explains 60% of the excess. ${BY_CAUSE.big_key.remedy} The big key \`jobs\` explains 40% of the excess. Drain it. ${DIAGNOSE}`,
  },
  'a big key behind a proxy, where no command can reach the node': {
    samples: [...memorySkew(1.73, { node: 'db-0' }), ...found([cause('big_key', 'a', 1)], { node: 'db-0' })],
    text: `${MEMORY.replace(SHARD.redis_node, 'db-0')} The big key \`a\` explains 100% of the excess. ${BY_CAUSE.big_key.remedy} Confirm with \`redis-skew-exporter diagnose\` and the address of the cluster.`,
  },
  'an exporter that is older than the rules': {
    samples: skewWith([cause('big_key', 'a', 1)]).filter(([name]) => name !== 'redis_skew_cause_info'),
    text: `${MEMORY} ${DIAGNOSE}`,
  },
  'a search that found nothing': {
    samples: skewWith([UNEXPLAINED]),
    text: `${MEMORY} 100% of the excess is unexplained. ${BY_CAUSE.unexplained.remedy} ${DIAGNOSE}`,
  },
  'skew that has eased': {
    samples: memorySkew(1.73),
    lastly: memorySkew(1),
    text: `${SUBJECT} holds 1.00 times the memory of its peers (1GiB against 1GiB). It has eased, and the alert resolves if that lasts. ${DIAGNOSE}`,
  },
  'skew that a slot move took elsewhere, while a calm node inherited the label': {
    samples: memorySkew(1.73),
    lastly: [
      ...cluster({ shard: '99' }, [{ shard: '5460' }, { memory: 4.9 * GiB }]),
      ['redis_skew_cluster_resharding', {}, 1],
    ],
    text: `Slots moved, and the skew goes on. Shard 16383 on 127.0.0.1:7002 of cluster orders holds 4.90 times the memory of its peers (4.9GiB against 1GiB). ${DIAGNOSE.replace('7000', '7002')}`,
  },
  'no claim about causes when queries give nothing': {
    samples: memorySkew(1.73),
    lastly: [],
    text: 'Shard 5460 of cluster orders was last seen at 1.73 times the memory of its peers. Confirm with `redis-skew-exporter diagnose` and the address of the cluster.',
  },
  'an odd cluster name, and a node behind a proxy': {
    samples: labelled({ redis_cluster: 'a&b "<c>"' }, memorySkew(2, { node: 'db-0' })),
    labels: { redis_cluster: 'a&b "<c>"' },
    query: '?var-redis_cluster=a%26b+%22%3Cc%3E%22',
    text: 'Shard 5460 on db-0 of cluster a&b "\\x3cc\\x3e" holds 2.00 times the memory of its peers (2GiB against 1GiB). Confirm with `redis-skew-exporter diagnose` and the address of the cluster.',
  },
  'CPU skew': {
    alert: 'CPU',
    board: 'cpu',
    samples: [
      ...cluster({ cpu: 0.6 }, { cpu: 0.2 }),
      ...found([cause('expensive_command', 'hgetall cart:7', 0.9)], { resource: 'cpu' }),
    ],
    text: `${SUBJECT} uses 3.00 times the CPU of its peers (0.60 cores against 0.20 cores). The expensive command \`hgetall cart:7\` explains 90% of the excess. ${adviceForCommand('hgetall').remedy} ${DIAGNOSE}`,
  },
  'bandwidth skew': {
    alert: 'Bandwidth',
    board: 'bandwidth',
    samples: [
      ...cluster({ bandwidth: 2 ** 23 }, { bandwidth: 2 ** 21 }),
      ...found([cause('hot_key', 'feed', 0.8)], { resource: 'bandwidth' }),
    ],
    text: `${SUBJECT} uses 4.00 times the bandwidth of its peers (8MiB/s against 2MiB/s). The hot key \`feed\` explains 80% of the excess. ${BY_CAUSE.hot_key.remedy} ${DIAGNOSE}`,
  },
  'a crowded shard': {
    alert: 'Crowded',
    samples: [...cluster({ gauges: { crowding: 1.5 } }, {}), ...found([cause('hash_tag', '{q}', 1)])],
    text: `${SUBJECT} is 1.50 times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more. The hash tag \`{q}\` explains 100% of the excess. ${BY_CAUSE.hash_tag.remedy} ${DIAGNOSE}`,
  },
  'a full shard': {
    alert: 'ShardFull',
    labels: { severity: 'critical' },
    samples: cluster({ memory: 2 * GiB, gauges: { fullness: 0.98 } }, { gauges: { fullness: 0.49 } }),
    text: `${SUBJECT} reached 98% of its maxmemory while its peers have room. It holds 2.00 times the memory of its peers (2GiB against 1GiB). ${DIAGNOSE}`,
  },
  'a saturated shard': {
    alert: 'ShardSaturated',
    board: 'cpu',
    labels: { severity: 'critical' },
    samples: cluster({ cpu: 0.96 }, { cpu: 0.32 }),
    text: `${SUBJECT} reached 96% of a core on its main thread. It uses 3.00 times the CPU of its peers (0.96 cores against 0.32 cores). ${DIAGNOSE}`,
  },
  'a backlog that grows, with its figure and the time that is left': {
    samples: [],
    history: (minute) => [
      ...growing(minute, 3),
      ...found([
        {
          ...cause('hash_tag', '{emails}', 0.97),
          library: 'BullMQ',
          usage: 'backlog',
          figure: { of: 'waiting_jobs', count: 1_014_739 },
        },
      ]),
    ],
    text: `${SUBJECT} holds 2.00 times the memory of its peers (2GiB against 1GiB). The excess grows by 682.7MiB an hour. It will be full in 3 hours. The BullMQ queue \`{emails}\` explains 97% of the excess: 1,014,739 jobs are waiting. Add workers, and keep the braces. ${DIAGNOSE}`,
  },
  'a shard that is filling': {
    alert: 'ShardFilling',
    samples: [],
    history: (minute) => growing(minute, 1),
    text: `${SUBJECT} is running out of memory before its peers. It holds 2.00 times the memory of its peers (2GiB against 1GiB). The excess grows by 2GiB an hour. It will be full within 60 minutes. ${DIAGNOSE}`,
  },
  'connections on a replica, with their client': {
    alert: 'Connections',
    board: 'connections',
    samples: [
      ...cluster({ connections: 3100, node: '127.0.0.1:7003' }, { connections: 100 }).filter(
        ([name]) => !name.includes('node_'),
      ),
      ...nodeOf('127.0.0.1:7003', '5460', 'replica', true),
      ...found([{ ...cause('connections', '', 1), clients: [{ name: 'reports-<*>' }] }], {
        resource: 'connections',
        node: '127.0.0.1:7003',
      }),
    ],
    text: `Shard 5460 on the replica 127.0.0.1:7003 of cluster orders has 31.00 times the connections of its peers (3100 against 100). The connections explain 100% of the excess. That is the work of the client \`reports-\\x3c*\\x3e\`. ${BY_CAUSE.connections.remedy} ${DIAGNOSE.replace('7000', '7003')}`,
  },
  'silent primaries': {
    ...BLIND,
    samples: cluster(
      {},
      Array.from({ length: 4 }, () => ({ down: true })),
    ),
    text: `${UNNOTICED} Primaries that do not answer: 4 (127.0.0.1:7001, 127.0.0.1:7002, 127.0.0.1:7003 and more).`,
  },
  'an unreachable cluster': {
    ...BLIND,
    samples: [['redis_skew_cluster_up', {}, 0]],
    text: `${UNNOTICED} The exporter cannot read the cluster; the exporter's log gives the cause and the fix.`,
  },
  'an exporter that vanished': {
    ...BLIND,
    samples: [['redis_skew_cluster_up', {}, 0]],
    lastly: [],
    text: `${UNNOTICED} No exporter of job redis-skew reports it any more; see the Targets page of Prometheus.`,
  },
  'an exporter that never answered': {
    ...BLIND,
    samples: [['up', { redis_cluster: '' }, 0]],
    labels: { shard: '', redis_cluster: '' },
    query: '',
    text: 'Prometheus cannot scrape any exporter of job redis-skew; its Targets page says why.',
  },
};

test.each(Object.entries(ROWS))('the annotations for %s', async (_, row) => {
  const { samples, lastly = samples, text, board = 'memory', query = '?var-redis_cluster=orders' } = row;
  const alertname = `RedisSkew${row.alert ?? 'Memory'}`;
  const target = { job: 'redis-skew', redis_cluster: 'orders' };
  const minutes = row.history
    ? Array.from({ length: 23 }, (_, minute) => row.history(minute))
    : [...Array(7).fill(samples), lastly];
  const scrapes = minutes.map((scrape) => labelled({ ...target, instance: 'a' }, scrape));
  const labels = Object.entries({ ...target, shard: '5460', severity: 'warning', ...row.labels });
  const expected = {
    exp_labels: Object.fromEntries(labels.filter(([, value]) => value !== '')),
    exp_annotations: {
      summary: buildRuleGroup(OPTIONS).rules.find((rule) => rule.alert === alertname).annotations.summary,
      description: text,
      runbook_url: `alerts/runbooks/${alertname}.md`,
      dashboard_url: `http://localhost:3000/d/redis-skew-${board}${query}`,
    },
  };
  const complaints = await testRules(renderRules(OPTIONS), '1m', {
    interval: '1m',
    input_series: inputSeries(scrapes),
    alert_rule_test: [{ alertname, eval_time: `${minutes.length - 1}m`, exp_alerts: [expected] }],
  });
  expect(complaints).toBe('');
});
