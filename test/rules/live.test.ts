import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { startAlertmanager, startPrometheus } from '../../scripts/lab/monitoring.js';
import { until } from '../../scripts/lab/process.js';
import { labelled, memorySkew, selector } from './scrapes.js';

test('at the shortest sustain time, a real Prometheus fires one alert and resolves it', async () => {
  let ratio = 1.73;
  const page = createServer((_, response) => {
    const samples = labelled({ redis_cluster: 'orders' }, memorySkew(ratio));
    response.setHeader('content-type', 'text/plain; version=0.0.4');
    response.end(samples.map(([name, labels, value]) => `${selector(name, labels)} ${value}\n`).join(''));
  });
  await once(page.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void page.close());
  const [{ address, delivered }, rules] = await Promise.all([startAlertmanager(), runCli(['rules', '--sustain=10s'])]);
  await startPrometheus({ targets: [`127.0.0.1:${page.address().port}`], rules: rules.stdout, alertmanager: address });

  const alert = await until('the alert', () => delivered[0], 60_000);
  expect(alert.annotations.description).toContain('Shard 5460 on 127.0.0.1:7000 of cluster orders holds 1.73 times');
  ratio = 1;
  await until('it to resolve', () => delivered.length > 1, 60_000);
  const labels = { alertname: 'RedisSkewMemory', job: 'redis-skew', redis_cluster: 'orders', shard: '5460' };
  expect(delivered.map(({ status, labels }) => [status, labels])).toEqual(
    ['firing', 'resolved'].map((status) => [status, { ...labels, severity: 'warning' }]),
  );
});
