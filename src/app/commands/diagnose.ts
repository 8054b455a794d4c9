import { Command } from 'commander';
import { UserError } from '../../model/errors.js';
import { type ClusterReport, silentPrimaries } from '../../model/report.js';
import {
  choice,
  type ConnectionFlags,
  connectionFlags,
  durationBetween,
  flag,
  type LimitFlags,
  limitFlags,
  limitsFrom,
  trafficSamplingFlag,
  withOptions,
} from '../flags.js';

interface DiagnoseFlags extends ConnectionFlags, LimitFlags {
  format: keyof typeof RENDERERS;
  window: number;
  trafficSampling: 'on' | 'off';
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
  const [{ visitCluster }, { diagnose }] = await Promise.all([
    import('./one-shot.js'),
    import('../../monitor/diagnose.js'),
  ]);
  const settings = {
    limits: limitsFrom(flags),
    rateWindowMs: flags.window,
    trafficSampling: flags.trafficSampling === 'on',
  };
  const report = await visitCluster(target, flags, settings, ({ watcher, progress, interrupt }) =>
    diagnose(watcher, flags.window, interrupt, (done, label) => progress.update(done, label)),
  );
  process.exitCode = report.findings.length > 0 ? 1 : 0;
  process.stdout.write(await RENDERERS[flags.format](report));
  const [silent] = silentPrimaries(report);
  if (silent && report.findings.length === 0)
    throw new UserError(`Skew cannot be ruled out without ${silent.address}: ${silent.problem}.`);
}

export function diagnoseCommand(): Command {
  const command = new Command('diagnose')
    .description('measure a cluster for a few seconds, and say which shard is off and why')
    .argument('<url>', 'a node of the cluster, or its name in --config.file');
  const options = [
    choice('--format <format>', 'how to print the result', ['text', 'json', 'html']),
    flag('--window <duration>', 'how long to measure CPU and bandwidth', durationBetween('200ms', '1h'), '5s'),
    ...connectionFlags('0.25'),
    trafficSamplingFlag(),
    ...limitFlags(),
  ];
  return withOptions(command, options).addHelpText('after', EXAMPLES).action(run);
}
