import { beforeAll, describe, expect, test } from 'vitest';
import { until } from '../../scripts/lab/process.js';
import { BY_CAUSE } from '../../src/output/advice/by-cause.js';
import { adviceForCommand } from '../../src/output/advice/by-command.js';
import { BY_USAGE } from '../../src/output/advice/by-usage.js';
import { formatCount } from '../../src/output/format.js';
import { CAUSE_TITLES } from '../../src/output/titles.js';
import { boards, panelOf } from './boards.js';
import { runQuery, variableOptions } from './datasource.js';
import { startFleet } from './fleet.js';
import { readSeries, readTable } from './grafana-data.js';

const RESOURCES = ['memory', 'cpu', 'bandwidth', 'connections'];
const like = (shape) => expect.stringMatching(shape);
const [RATIO, SHARE, KIB, MIB, CORES] = [/^\d+\.\d\d$/, /^\d+%$/, /^[\d.]+ KiB$/, /^[\d.]+ MiB$/, /^0\.\d{3}$/].map(
  like,
);

let fleet;
/** All tests look at one moment, far enough back for its scrapes to have ended. */
let time;
const moveToPresent = () => (time = Math.floor(Date.now() / 1000) - 1);

function view(cluster?, variables = {}) {
  const chosen = { ...(cluster && { redis_cluster: cluster }), ...variables };
  return { prometheus: fleet.prometheus, time, rangeSeconds: 120, stepSeconds: 1, variables: chosen };
}
const series = (board, title, cluster?) => readSeries(panelOf(board, title), view(cluster));
const rows = (board, title, cluster?) => readTable(panelOf(board, title), view(cluster));

/** Also checks the order of the columns. */
function expectRow(row, cells) {
  expect(Object.entries(row)).toEqual(Object.entries(cells));
}

/** Where the panels that `orders` leaves idle have something to show. */
const CLUSTER_OF_PANEL = {
  'Evictions by shard': 'cache',
  'Crowding by shard': 'cache',
  'OOM errors by shard': 'queue',
};
const clusterFor = (board, { title }) => (board === 'overview' ? undefined : (CLUSTER_OF_PANEL[title] ?? 'orders'));
const panels = Object.entries(boards).flatMap(([name, board]) =>
  board.panels.map((panel) => [name, panel.title, panel]),
);
const SKEW_ALERTS = ['RedisSkewBandwidth', 'RedisSkewCPU', 'RedisSkewConnections', 'RedisSkewMemory'];
const ALERTS = [
  ...SKEW_ALERTS.map((name) => `orders ${name}`),
  'cache RedisSkewCrowded',
  'queue RedisSkewShardFull',
  'locked RedisSkewBlind',
];

beforeAll(async () => {
  fleet = await startFleet();
  const settled = async () => {
    moveToPresent();
    const now = (expr) => runQuery({ expr, instant: true }, view());
    const firing = (await now('ALERTS{alertstate="firing"}')).map(
      ({ labels }) => `${labels.redis_cluster} ${labels.alertname}`,
    );
    const causes = await now('redis_skew_cause_share{redis_cluster="orders", culprit=~"mylist|.item.+|hgetall .+"}');
    const searching = await now('redis_skew_search_progress_ratio{redis_cluster="orders", state="searching"}');
    // Two exporters, each with a key and a tag for memory, and a command for CPU and for bandwidth.
    return causes.length === 8 && searching.length === 0 && ALERTS.every((alert) => firing.includes(alert));
  };
  await until('the causes and alerts', settled, 90_000);
});

test.each(panels)('%s: every query of "%s" returns data', async (board, _, panel) => {
  for (const target of panel.targets)
    expect(await runQuery(target, view(clusterFor(board, panel))), target.expr).not.toEqual([]);
});

test.each(Object.entries(boards))(
  '%s: the variables list what there is, and alerts are annotations',
  async (name, board) => {
    const options = await Promise.all(
      board.templating.list.slice(1).map((variable) => variableOptions(variable, view())),
    );
    expect(options).toEqual([['redis-skew'], fleet.targets.toSorted(), ['cache', 'calm', 'locked', 'orders', 'queue']]);
    const annotations = await runQuery(board.annotations.list[0], view(name === 'overview' ? undefined : 'cache'));
    expect(annotations.map(({ labels }) => labels)).toContainEqual({
      alertname: 'RedisSkewCrowded',
      redis_cluster: 'cache',
      shard: '5460',
      severity: 'warning',
    });
    expect(annotations.some(({ labels }) => labels.redis_cluster === 'orders')).toBe(name === 'overview');
  },
);

test.each(panels.filter(([, title]) => title.endsWith('by shard')))(
  '%s: "%s" singles out the planted shard',
  async (board, title, panel) => {
    const cluster = clusterFor(board, panel);
    const [first, ...others] = await series(board, title, cluster);
    expect(first.name).toBe(cluster === 'queue' ? 'Shard 0' : 'Shard 5460');
    expect(others).toHaveLength(cluster === 'queue' ? 1 : 2);
    for (const other of others) expect(first.value).toBeGreaterThan(1.2 * other.value);
  },
);

test('two exporters give the figures that one gives', async () => {
  for (const [board, title, panel] of panels) {
    for (const target of panel.targets.filter(() => /by (shard|cluster)$|^Shards now/.test(title))) {
      const lastValues = async (variables) =>
        (await runQuery({ ...target, instant: true }, view(clusterFor(board, panel), variables))).map(
          ({ values }) => values[0],
        );
      const both = await lastValues({});
      const alone = await Promise.all(fleet.targets.map((instance) => lastValues({ instance })));
      expect(both, title).toHaveLength(alone[0].length);
      expect(alone.flat(), title).toEqual(expect.arrayContaining(both));
    }
  }
});

describe.each(RESOURCES)('the top of the %s dashboard', (board) => {
  const stats = (cluster) =>
    Promise.all(boards[board].panels.slice(0, 4).map(({ title }) => series(board, title, cluster)));

  test('says which shard is off, by how much and since when', async () => {
    const excess = { memory: MIB, cpu: RATIO, bandwidth: like(/ MiB\/s$/), connections: like(/^\d+$/) }[board];
    expect(await stats('orders')).toMatchObject([
      [{ text: 'Skewed' }],
      [{ name: `Shard 5460 on ${fleet.cluster.primary(0).address} `, text: RATIO, isRed: true }],
      [{ text: excess }],
      [{ text: like(/^[1-9][\d.]+ (s|mins?)$/) }],
    ]);
    expect((await series(board, 'Ratio by shard', 'orders')).map(({ isRed }) => isRed)).toEqual([true, false, false]);
  });

  test('tells a balanced cluster from one that is down', async () => {
    expect(await stats('calm')).toMatchObject([[{ text: 'Balanced' }], [], [], []]);
    expect(await rows(board, 'Causes', 'calm')).toMatch(/^Nothing is skewed/);
    expect(await stats('locked')).toMatchObject([[{ text: 'Down' }], [], [], []]);
    expect(await rows(board, 'Causes', 'locked')).toEqual([
      { Cause: 'no data', 'Share of excess': '–', Remedy: like(/^Check that the exporter/) },
    ]);
  });
});

test('in a full cache, crowding stands in for the memory ratio and its excess', async () => {
  const [worst] = await series('memory', 'Worst shard and its ratio', 'cache');
  expect(worst).toMatchObject({ name: like(/^Shard 5460 .* \(crowding\)$/), isRed: true });
  expect(worst.value).toBeGreaterThan(1.2);
  expect(await series('memory', 'Its excess', 'cache')).toEqual([]);
});

describe('tables', () => {
  const cause = (name, Culprit, { remedy } = adviceForCommand('hgetall')) => ({
    Shard: '5460',
    Cause: CAUSE_TITLES[name],
    Culprit,
    'Share of excess': SHARE,
    Search: 'finished',
    Remedy: expect.stringContaining(remedy),
  });
  const planted = () => ({ Shard: '5460', Node: fleet.cluster.primary(0).address, Ratio: RATIO });

  test('clusters, the worst first', async () => {
    const table = await rows('overview', 'Clusters');
    expect(table.map(({ State }) => State)).toEqual(['Down', 'Skewed', 'Skewed', 'Skewed', 'Balanced']);
    expectRow(table[0], {
      Cluster: 'locked',
      State: 'Down',
      Memory: '–',
      CPU: '–',
      Bandwidth: '–',
      Connections: '–',
      Fullest: '–',
    });
    expectRow(table[1], {
      Cluster: 'orders',
      State: 'Skewed',
      Memory: RATIO,
      CPU: RATIO,
      Bandwidth: RATIO,
      Connections: RATIO,
      Fullest: SHARE,
    });
    expect(Number(table.find(({ Cluster }) => Cluster === 'cache').Memory)).toBeGreaterThan(1.2);
  });

  test('alerts, the critical one first', async () => {
    const table = await rows('overview', 'Firing alerts');
    expectRow(table[0], {
      Alert: 'RedisSkewShardFull',
      Severity: 'critical',
      Cluster: 'queue',
      Shard: '0',
      Since: like(/(seconds|minutes?) ago$/),
    });
    expect(table.filter(({ Cluster }) => Cluster === 'locked')).toMatchObject([
      { Alert: 'RedisSkewBlind', Shard: '–' },
    ]);
    expect(
      table
        .filter(({ Cluster }) => Cluster === 'orders')
        .map(({ Alert }) => Alert)
        .toSorted(),
    ).toEqual(SKEW_ALERTS);
    expect(await rows('overview', 'Firing alerts', 'calm')).toBe('No RedisSkew alert is firing.');
  });

  test('causes of all clusters, each with the ratio of its shard', async () => {
    const table = await rows('overview', 'Causes');
    const ratios = table.map(({ Ratio }) => Number(Ratio));
    expect(ratios).toEqual(ratios.filter((ratio) => ratio > 1).toSorted((a, b) => b - a));
    const [key, tag] = table.filter(({ Cluster, Resource }) => Cluster === 'orders' && Resource === 'memory');
    expectRow(key, {
      Cluster: 'orders',
      Shard: '5460',
      Resource: 'memory',
      Ratio: RATIO,
      Cause: 'big key',
      Culprit: 'mylist',
      'Share of excess': SHARE,
      Search: 'finished',
    });
    expect(tag).toMatchObject({ Ratio: key.Ratio, Cause: 'hash tag', Culprit: fleet.tag });
    expect(await rows('overview', 'Causes', 'calm')).toBe('Nothing is skewed.');
  });

  test('memory', async () => {
    const causes = await rows('memory', 'Causes', 'orders');
    expectRow(causes[0], cause('big_key', 'mylist', BY_CAUSE.big_key));
    expectRow(causes[1], cause('hash_tag', fleet.tag, BY_USAGE.free_tag));
    const shards = await rows('memory', 'Shards now', 'orders');
    expect(shards).toHaveLength(3);
    expectRow(shards[0], {
      ...planted(),
      Used: MIB,
      Keys: formatCount(await fleet.cluster.primary(0).client.dbsize()),
      Slots: '5,461',
    });
    const keys = await rows('memory', 'Largest keys', 'orders');
    expectRow(keys[0], { Key: 'mylist', Type: 'list', Shard: '5460', Size: like(/^8\.\d+ MiB$/), Length: '8,389' });
    expect(keys).toHaveLength(1);
    expectRow((await rows('memory', 'Heaviest hash tags', 'orders'))[0], {
      Tag: fleet.tag,
      Shard: '5460',
      Size: MIB,
      Keys: like(/^[12],\d{3}$/),
    });
    expectRow((await rows('memory', 'Sampled key sizes', 'orders'))[0], {
      Shard: '5460',
      Mean: KIB,
      Median: KIB,
      '99th percentile': like(/iB$/),
      Largest: like(/iB$/),
    });
  });

  test('CPU', async () => {
    expectRow((await rows('cpu', 'Causes', 'orders'))[0], cause('expensive_command', `hgetall ${fleet.cart}`));
    expectRow((await rows('cpu', 'Shards now', 'orders'))[0], {
      ...planted(),
      Cores: CORES,
      'Commands/s': like(/^[\d,]+$/),
    });
    expectRow((await rows('cpu', 'Hot keys', 'orders'))[0], {
      Key: fleet.cart,
      Command: 'hgetall',
      Shard: '5460',
      Cores: CORES,
    });
    expectRow((await rows('cpu', 'Time by command', 'orders'))[0], { Command: 'hgetall', Shard: '5460', Cores: CORES });
  });

  test('bandwidth', async () => {
    const fast = like(/ MiB\/s$/);
    expectRow((await rows('bandwidth', 'Causes', 'orders'))[0], cause('expensive_command', `hgetall ${fleet.cart}`));
    expectRow((await rows('bandwidth', 'Shards now', 'orders'))[0], { ...planted(), In: like(/ KiB\/s$/), Out: fast });
    expectRow((await rows('bandwidth', 'Keys and commands behind the traffic', 'orders'))[0], {
      Key: fleet.cart,
      Command: 'hgetall',
      Shard: '5460',
      Bandwidth: fast,
      Cores: CORES,
    });
  });
});

test("a shard's line goes on through a failover", async () => {
  const graphs = panels.filter(
    ([board, title, panel]) => title.endsWith('by shard') && clusterFor(board, panel) === 'orders',
  );
  const readAll = () => Promise.all(graphs.map(([board, title]) => series(board, title, 'orders')));
  const before = await readAll();
  await fleet.cluster.failOver(0, 0);
  await until('the new primary to show', async () => {
    moveToPresent();
    return (await rows('memory', 'Shards now', 'orders'))[0].Node === fleet.cluster.primary(0).address;
  });
  const pointsOf = (lines) => lines.find(({ name }) => name === 'Shard 5460').points;
  for (const [index, after] of (await readAll()).entries()) {
    expect(after.map(({ name }) => name).toSorted()).toEqual(['Shard 10922', 'Shard 16383', 'Shard 5460']);
    expect(pointsOf(after)).toBeGreaterThan(pointsOf(before[index]));
  }
});
