import type { Command } from 'commander';
import { parseSize } from '../../config/units.js';
import { MAX_NODES } from '../../model/address.js';
import { UserError } from '../../model/errors.js';
import { choice, command, flag, wholeNumberUpTo } from '../flags.js';
import { type ConnectionFlags, connectionFlags, thresholdFlag } from '../shared-flags.js';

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
  const { visitCluster } = await import('./one-shot.js');
  const { sizeCluster } = await import('../../monitor/scans.js');
  const { makePlan } = await import('../../analysis/plan/plan.js');
  const { renderPlanJson, renderPlanScript, renderPlanText } = await import('../../output/plan.js');
  const { sized, access } = await visitCluster(
    target,
    flags,
    'Sizing slots',
    async ({ roster, config }, attendance) => ({
      sized: await sizeCluster(roster, attendance),
      access: config.servers[0]?.access ?? {},
    }),
  );
  const plan = makePlan(sized, flags);
  process.exitCode = plan.fits ? 0 : 1;
  const render = { text: renderPlanText, json: renderPlanJson, sh: renderPlanScript }[flags.format];
  process.stdout.write(render(plan, access));
}

export function planCommand(): Command {
  const options = [
    choice('--format <format>', 'how to print the plan', ['text', 'json', 'sh']),
    flag('--shards <count>', 'check whether the data would fit in this many shards', wholeNumberUpTo(MAX_NODES)),
    flag('--maxmemory <size>', 'check whether the data would fit in nodes of this size', parseNodeSize),
    thresholdFlag(),
    ...connectionFlags('0.25'),
  ];
  return command('plan', 'list the slot moves that would even out memory, or check a resize', EXAMPLES, options)
    .argument('<url>', 'a node of the cluster, or its name in --config.file')
    .action(run);
}
