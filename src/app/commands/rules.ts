import type { Command } from 'commander';
import { choice, command, durationBetween, flag } from '../flags.js';
import { type LimitFlags, limitFlags, limitsFrom } from '../shared-flags.js';

interface RulesFlags extends LimitFlags {
  sustain: number;
  runbookUrl?: string;
  grafanaUrl?: string;
  format: 'prometheus' | 'operator';
}

const EXAMPLES = `
Examples:
  redis-skew-exporter rules > redis-skew.rules.yml
  redis-skew-exporter rules --sustain 30m --threshold 1.5 --floor.memory 1GiB
  redis-skew-exporter rules --grafana-url http://localhost:3000
  redis-skew-exporter rules --format operator | kubectl apply -f -`;

export function rulesCommand(): Command {
  const options = [
    flag('--sustain <duration>', 'how long skew must last; scales every window', durationBetween('10s', '1d'), '15m'),
    ...limitFlags(),
    choice('--format <format>', 'a rule file, or a PrometheusRule for Kubernetes', ['prometheus', 'operator']),
  ];
  return command('rules', 'print the Prometheus alert rules', EXAMPLES, options)
    .option('--runbook-url <url>', 'where you publish the folder alerts/runbooks')
    .option('--grafana-url <url>', 'your Grafana, for links to the dashboards')
    .action(async (flags: RulesFlags) => {
      const { renderRules } = await import('../../output/rules/render.js');
      const { sustain: sustainMs, runbookUrl, grafanaUrl, format } = flags;
      process.stdout.write(renderRules({ sustainMs, limits: limitsFrom(flags), runbookUrl, grafanaUrl }, format));
    });
}
