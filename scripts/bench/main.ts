// Prints the table for docs/performance.md. Arguments pick groups: `npm run bench -- scrapes searches`.
import { stopAll } from '../lab/process.js';
import { benchBackups } from './backups.js';
import { benchHarm } from './harm.js';
import type { Row } from './row.js';
import { benchRules } from './rules.js';
import { benchScrapes, benchWatching } from './scrapes.js';
import { benchDefaultBudget, benchHotKeys, benchLargeSearches, benchSearches } from './searches.js';
import { benchSmall } from './small.js';

const GROUPS: Record<string, () => Promise<Row[]>> = {
  scrapes: benchScrapes,
  watching: benchWatching,
  searches: benchSearches,
  'hot-keys': benchHotKeys,
  'large-searches': benchLargeSearches,
  'default-budget': benchDefaultBudget,
  harm: benchHarm,
  backups: () => benchBackups({ large: true }),
  rules: benchRules,
  small: benchSmall,
};

const figure = (amount: number, unit: string): string =>
  `${amount >= 1000 ? Math.round(amount) : Number(amount.toPrecision(3))} ${unit}`.trim();

function line({ work, ours, peer, unit, goal, met }: Row): string {
  const ratio =
    !peer || !ours ? '' : ours > peer ? `${(ours / peer).toFixed(1)}×` : `1/${Number((peer / ours).toPrecision(3))}`;
  const cells = [
    work,
    figure(ours, unit),
    peer === undefined ? '' : figure(peer, unit),
    ratio,
    goal,
    met ? 'yes' : '**no**',
  ];
  return `| ${cells.join(' | ')} |`;
}

// Where this is set, Node parses those certificates before it runs any program.
delete process.env['NODE_EXTRA_CA_CERTS'];
process.on('SIGINT', () => process.exit(130));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
console.log('| Work | Ours | Peer | Ratio | Goal | Met |\n|---|---|---|---|---|---|');
for (const name of chosen) {
  const group = GROUPS[name];
  if (!group) throw new Error(`No group is called ${name}. Use: ${Object.keys(GROUPS).join(', ')}.`);
  for (const row of await group()) console.log(line(row));
  await stopAll();
}
process.exit(0);
