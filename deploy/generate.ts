import { stringify } from 'yaml';
import { dashboardFiles } from '../grafana/generate.js';
import { rulesCommand } from '../src/app/commands/rules.js';
import { DEFAULT_LIMITS } from '../src/model/limits.js';
import { renderRules } from '../src/output/rules/render.js';

/** kustomize reads no file outside its folder, so the dashboards are copied in, each on one line. */
function dashboardConfigMaps(): string {
  const configMaps = Object.entries(dashboardFiles()).map(([file, json]) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    // The label that Grafana's sidecar looks for.
    metadata: { name: file.replace('.json', '-dashboard'), labels: { grafana_dashboard: '1' } },
    data: { [file]: `${JSON.stringify(JSON.parse(json))}\n` },
  }));
  const documents = configMaps.map((map) => stringify(map, { lineWidth: 0, blockQuote: 'literal', singleQuote: true }));
  return `# Written by \`npm run generate\` from grafana/.\n${documents.join('---\n')}`;
}

/** The text of the generated rules and manifests, by path. */
export function deploymentFiles(): Record<string, string> {
  const options = { sustainMs: rulesCommand().opts<{ sustain: number }>().sustain, limits: DEFAULT_LIMITS };
  return {
    'alerts/redis-skew.rules.yml': renderRules(options),
    'deploy/kubernetes/prometheus-rule.yaml': renderRules(options, 'operator'),
    'deploy/kubernetes/dashboards.yaml': dashboardConfigMaps(),
  };
}
