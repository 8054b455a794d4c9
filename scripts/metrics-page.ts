import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CATALOGUE } from '../src/output/metrics/catalogue.js';
import { ROOT } from './lab/programs.js';

export const METRICS_PAGE = join(ROOT, 'docs', 'metrics.md');
const HEADING = '## Reference\n';

/** The page with its last section written afresh from the catalogue. */
export function metricsPage(): string {
  const rows = Object.entries(CATALOGUE).map(([name, { type, labels, help }]) => {
    const shown = labels.filter((label) => label !== 'redis_cluster').map((label) => `\`${label}\``);
    return `| \`${name}\` | ${type} | ${shown.join(', ')} | ${help} |\n`;
  });
  const [prose] = readFileSync(METRICS_PAGE, 'utf8').split(HEADING);
  return `${prose}${HEADING}\n| Metric | Type | Labels after \`redis_cluster\` | Meaning |\n|---|---|---|---|\n${rows.join('')}`;
}
