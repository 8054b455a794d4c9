import { Command } from 'commander';
import { choice, durationBetween, flag, type LimitFlags, limitFlags, limitsFrom, withOptions } from '../flags.js';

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
  const command = new Command('rules').description('print the Prometheus alert rules').addHelpText('after', EXAMPLES);
  const options = [
    flag('--sustain <duration>', 'how long skew must last; scales every window', durationBetween('10s', '1d'), '15m'),
    ...limitFlags(),
    choice('--format <format>', 'a rule file, or a PrometheusRule for Kubernetes', ['prometheus', 'operator']),
  ];
  return withOptions(command, options)
    .option('--runbook-url <url>', 'where you publish the folder alerts/runbooks')
    .option('--grafana-url <url>', 'your Grafana, for links to the dashboards')
    .action(async (flags: RulesFlags) => {
      const { renderRules } = await import('../../output/rules/render.js');
      const { sustain: sustainMs, runbookUrl, grafanaUrl, format } = flags;
      process.stdout.write(renderRules({ sustainMs, limits: limitsFrom(flags), runbookUrl, grafanaUrl }, format));
    });
}
