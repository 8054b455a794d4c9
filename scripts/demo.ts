// Starts a real skewed cluster, the exporter, Prometheus and Alertmanager, and shows the alert when it arrives.
import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, program } from 'commander';
import { messageOf } from '../src/model/errors.js';
import { repeat } from './lab/apps/app.js';
import { Exporter, runCli } from './lab/exporter.js';
import { startAlertmanager, startPrometheus } from './lab/monitoring.js';
import { stopAll, until } from './lab/process.js';
import { program as install } from './lab/programs.js';
import { Cluster } from './lab/redis.js';
import { type Scenario, SCENARIO_FLAGS, SCENARIO_FLOORS, type ScenarioName, SCENARIOS } from './lab/scenarios.js';

const ALERT_WAIT_MS = 90_000;
const GROWING_MAXMEMORY = '1gb';
const skewed = Object.keys(SCENARIOS).filter((name) => !name.startsWith('balanced'));

async function demo(name: ScenarioName, { exit }: { exit?: boolean }): Promise<void> {
  for (const needed of ['redis-server', 'prometheus', 'alertmanager'] as const) install(needed);
  const scenario: Scenario = SCENARIOS[name];
  console.log(`Starting three shards, and planting: ${name}`);
  const cluster = await Cluster.start(scenario.cluster);
  const { grow } = await scenario.plant(cluster);
  if (grow) {
    for (const server of cluster.servers) await server.call('CONFIG', 'SET', 'maxmemory', GROWING_MAXMEMORY);
    repeat(1, () => Promise.all([grow(), sleep(100)]));
  }
  const exporter = await Exporter.start(['--redis.addr', cluster.url, '--cluster.name', 'demo', ...SCENARIO_FLAGS]);
  const alertmanager = await startAlertmanager();
  const { stdout: rules } = await runCli(['rules', '--sustain', '10s', ...SCENARIO_FLOORS]);
  const prometheus = await startPrometheus({ targets: [exporter.address], rules, alertmanager: alertmanager.address });
  console.log(`
  Cluster       ${cluster.servers.map(({ address }) => address).join(', ')}
  Report page   ${exporter.url}/
  Metrics       ${exporter.url}/metrics
  Prometheus    http://${prometheus}/
  Alertmanager  http://${alertmanager.address}/api/v2/alerts

Waiting for the alert. Skew must last 10 seconds here, and 15 minutes in production.`);

  const shown = new Set<string>();
  const showNews = (): boolean => {
    for (const { status, labels, annotations } of alertmanager.delivered.splice(0)) {
      const heading = `${status.toUpperCase()} ${labels['alertname']} (${labels['severity']}, shard ${labels['shard']}), from Alertmanager`;
      if (shown.size < shown.add(heading).size)
        console.log(`\n${heading}\n${annotations['description']?.replace(/^/gm, '  ')}`);
    }
    return shown.size > 0;
  };
  await until('an alert', showNews, ALERT_WAIT_MS);
  if (exit) return stopAll();
  console.log(
    `\nTry: node dist/main.js diagnose ${cluster.url} ${SCENARIO_FLOORS.join(' ')}\nCtrl-C stops everything.`,
  );
  setInterval(showNews, 500);
}

// Exiting kills the servers and removes their folders.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
await program
  .name('npm run demo --')
  .addArgument(new Argument('[scenario]', 'what to plant').choices(skewed).default('big-key'))
  .option('--exit', 'stop after the first alert')
  .action(demo)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`error: ${messageOf(error)}`);
    process.exit(2);
  });
