import { expect, test } from 'vitest';
import { Child, freePort, scratchFolder, until } from '../../scripts/lab/process.js';
import { program } from '../../scripts/lab/programs.js';
import { run } from './promtool.js';

const ALERTMANAGER = 'alerts/alertmanager.example.yml';

test('promtool accepts the example config and finds its rules', async () => {
  const result = await run('promtool', ['check', 'config', '--lint-fatal', 'alerts/prometheus.example.yml']);
  expect(result).toMatchObject({ status: 0, output: expect.stringContaining('1 rule files found') });
});

test('amtool accepts the example config, which pages only for critical alerts', async () => {
  const receiver = async (...labels: string[]) =>
    (await run('amtool', ['config', 'routes', 'test', `--config.file=${ALERTMANAGER}`, ...labels])).output.split(
      '\n',
    )[0];
  expect(await run('amtool', ['check-config', ALERTMANAGER])).toMatchObject({ status: 0 });
  expect(await receiver('alertname=RedisSkewShardFull', 'severity=critical')).toBe('pager');
  expect(await receiver('alertname=RedisSkewMemory', 'severity=warning')).toBe('tickets');
});

test('Alertmanager groups by shard, and a page replaces only the warning of its own shard', async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${ALERTMANAGER}`, `--storage.path=${scratchFolder()}`, '--cluster.listen-address='];
  const alertmanager = new Child(program('alertmanager'), [...flags, `--web.listen-address=${address}`]);
  const alerts = ['ShardFull 1', 'Memory 1', 'Memory 2', 'CPU 1', 'Bandwidth 1', 'ShardSaturated 3', 'CPU 3'];
  const body = alerts.map((text) => {
    const [name, shard] = text.split(' ');
    const severity = name.startsWith('Shard') ? 'critical' : 'warning';
    return { labels: { alertname: `RedisSkew${name}`, redis_cluster: 'orders', shard, severity } };
  });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  await until('Alertmanager', async () => (await fetch(`http://${address}/api/v2/alerts`, request)).ok);

  const notifications = async () => {
    const groups = await (await fetch(`http://${address}/api/v2/alerts/groups?inhibited=false`)).json();
    const names = (group) => group.alerts.map(({ labels }) => labels.alertname.replace('RedisSkew', '')).sort();
    return groups.map((group) => `${group.receiver.name} ${group.labels.shard} ${names(group).join()}`).sort();
  };
  await expect
    .poll(notifications)
    .toEqual(['pager 1 ShardFull', 'pager 3 ShardSaturated', 'tickets 1 Bandwidth,CPU', 'tickets 2 Memory']);
  await alertmanager.kill();
});
