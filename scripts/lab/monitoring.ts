import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { Child, freePort, scratchFolder, until } from './process.js';
import { program } from './programs.js';

async function startService(name: 'prometheus' | 'alertmanager', config: object, args: string[]): Promise<string> {
  const folder = scratchFolder();
  const address = `127.0.0.1:${await freePort()}`;
  writeFileSync(join(folder, 'config.yml'), stringify(config));
  const flags = ['--config.file=config.yml', `--web.listen-address=${address}`, ...args];
  const child = new Child(program(name), flags, { cwd: folder });
  await until(`${name} to be ready`, async () => !child.alive || (await fetch(`http://${address}/-/ready`)).ok);
  if (!child.alive) throw new Error(`${name} did not start: ${child.stderr}`);
  return address;
}

/** Starts a Prometheus that scrapes every second, and gives its address. */
export function startPrometheus(options: {
  targets: string[];
  rules?: string;
  alertmanager?: string;
}): Promise<string> {
  const rulesFile = join(scratchFolder(), 'rules.yml');
  writeFileSync(rulesFile, options.rules ?? 'groups: []');
  const alertmanagers = options.alertmanager ? [{ static_configs: [{ targets: [options.alertmanager] }] }] : [];
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [rulesFile],
    alerting: { alertmanagers },
    scrape_configs: [{ job_name: 'redis-skew', static_configs: [{ targets: options.targets }] }],
  };
  return startService('prometheus', config, ['--storage.tsdb.path=data', '--rules.alert.resend-delay=2s']);
}

export interface QueryResult {
  metric: Record<string, string>;
  value: [number, string];
}

export async function query(prometheus: string, expression: string): Promise<QueryResult[]> {
  const body = new URLSearchParams({ query: expression });
  const response = await fetch(`http://${prometheus}/api/v1/query`, { method: 'POST', body });
  const reply = (await response.json()) as { error?: string; data: { result: QueryResult[] } };
  if (reply.error) throw new Error(`${reply.error} in ${expression}`);
  return reply.data.result;
}

export interface Notification {
  status: 'firing' | 'resolved';
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

/** Starts an Alertmanager whose webhook fills `delivered`. */
export async function startAlertmanager(): Promise<{ address: string; delivered: Notification[] }> {
  const delivered: Notification[] = [];
  const webhook = createServer((request, response) => {
    void json(request).then((body) => {
      delivered.push(...(body as { alerts: Notification[] }).alerts);
      response.end();
    });
  });
  await once(webhook.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
  const config = {
    route: { receiver: 'webhook', group_by: ['...'], group_wait: '1s', group_interval: '1s' },
    receivers: [{ name: 'webhook', webhook_configs: [{ url, send_resolved: true }] }],
  };
  // An empty cluster address keeps Alertmanager from gossiping on every interface.
  const address = await startService('alertmanager', config, ['--storage.path=data', '--cluster.listen-address=']);
  return { address, delivered };
}
