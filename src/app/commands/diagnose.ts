import type { Command } from 'commander';
import { UserError } from '../../model/errors.js';
import { type ClusterReport, silentPrimaries } from '../../model/report.js';
import { choice, command, durationBetween, flag } from '../flags.js';
import { watchFlags, type WatchFlags } from '../shared-flags.js';

interface DiagnoseFlags extends WatchFlags {
  format: keyof typeof RENDERERS;
  window: number;
}

const EXAMPLES = `
Exit status: 0 balanced, 1 skewed, 2 error.

Examples:
  redis-skew-exporter diagnose redis://10.0.0.1:6379
  redis-skew-exporter diagnose orders --config.file clusters.yml --window 30s
  redis-skew-exporter diagnose redis://10.0.0.1:6379 --format html > report.html`;

const RENDERERS = {
  text: async (report) => (await import('../../output/diagnosis-text.js')).renderDiagnosisText(report),
  json: async (report) => (await import('../../output/diagnosis-json.js')).renderDiagnosisJson(report),
  html: async (report) => (await import('../../output/html/page.js')).renderHtml([report], 'whole'),
} satisfies Record<string, (report: ClusterReport) => Promise<string>>;

async function run(target: string, flags: DiagnoseFlags): Promise<void> {
  const { visitCluster } = await import('./one-shot.js');
  const { diagnose } = await import('../../monitor/diagnose.js');
  const report = await visitCluster(target, flags, 'Measuring', diagnose);
  process.exitCode = report.findings.length > 0 ? 1 : 0;
  process.stdout.write(await RENDERERS[flags.format](report));
  const [silent] = silentPrimaries(report);
  if (silent && report.findings.length === 0)
    throw new UserError(`Skew cannot be ruled out without ${silent.address}: ${silent.problem}.`);
}

export function diagnoseCommand(): Command {
  const options = [
    choice('--format <format>', 'how to print the result', ['text', 'json', 'html']),
    flag('--window <duration>', 'how long to measure CPU and bandwidth', durationBetween('200ms', '1h'), '5s'),
    ...watchFlags('0.25'),
  ];
  const description = 'measure a cluster for a few seconds, and say which shard is off and why';
  return command('diagnose', description, EXAMPLES, options)
    .argument('<url>', 'a node of the cluster, or its name in --config.file')
    .action(run);
}
