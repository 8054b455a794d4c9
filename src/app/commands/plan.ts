import { Command } from 'commander';
import { parseSize } from '../../config/units.js';
import { MAX_NODES } from '../../model/address.js';
import { UserError } from '../../model/errors.js';
import {
  choice,
  type ConnectionFlags,
  connectionFlags,
  flag,
  thresholdFlag,
  wholeNumberUpTo,
  withOptions,
} from '../flags.js';

interface PlanFlags extends ConnectionFlags {
  format: 'text' | 'json' | 'sh';
  threshold: number;
  shards?: number;
  maxmemory?: number;
}

const EXAMPLES = `
It changes nothing. Exit status: 0 done, 1 the data would not fit, 2 error.

Examples:
  redis-skew-exporter plan redis://10.0.0.1:6379
  redis-skew-exporter plan redis://10.0.0.1:6379 --shards 6 --maxmemory 8GB
  redis-skew-exporter plan redis://10.0.0.1:6379 --format sh > moves.sh
  redis-skew-exporter plan orders --config.file clusters.yml --format json`;

function parseNodeSize(text: string): number {
  if (parseSize(text) === 0) throw new UserError('Use a size above 0, such as 8GB.');
  return parseSize(text);
}

async function run(target: string, flags: PlanFlags): Promise<void> {
  const [{ visitCluster }, { sizeCluster }, { makePlan }, { renderPlanJson, renderPlanScript, renderPlanText }] =
    await Promise.all([
      import('./one-shot.js'),
      import('../../monitor/scans.js'),
      import('../../analysis/plan/plan.js'),
      import('../../output/plan.js'),
    ]);
  const { sized, access } = await visitCluster(target, flags, {}, async ({ watcher, progress, interrupt }) => ({
    sized: await sizeCluster(watcher.roster, {
      interrupt,
      onProgress: (done) => progress.update(done, 'Sizing slots'),
    }),
    access: watcher.config.servers[0]?.access ?? {},
  }));
  const plan = makePlan(sized, flags);
  process.exitCode = plan.fits ? 0 : 1;
  const render = { text: renderPlanText, json: renderPlanJson, sh: renderPlanScript }[flags.format];
  process.stdout.write(render(plan, access));
}

export function planCommand(): Command {
  const command = new Command('plan')
    .description('list the slot moves that would even out memory, or check a resize')
    .argument('<url>', 'a node of the cluster, or its name in --config.file');
  const options = [
    choice('--format <format>', 'how to print the plan', ['text', 'json', 'sh']),
    flag('--shards <count>', 'check whether the data would fit in this many shards', wholeNumberUpTo(MAX_NODES)),
    flag('--maxmemory <size>', 'check whether the data would fit in nodes of this size', parseNodeSize),
    thresholdFlag(),
    ...connectionFlags('0.25'),
  ];
  return withOptions(command, options).addHelpText('after', EXAMPLES).action(run);
}
