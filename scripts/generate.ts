// Rewrites every generated file. Tests fail when one of them is out of date.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deploymentFiles } from '../deploy/generate.js';
import { writeDashboards } from '../grafana/generate.js';
import { ROOT } from './lab/programs.js';
import { METRICS_PAGE, metricsPage } from './metrics-page.js';

writeDashboards();
for (const [path, text] of Object.entries(deploymentFiles())) writeFileSync(join(ROOT, path), text);
writeFileSync(METRICS_PAGE, metricsPage());
