import { Command } from 'commander';
import { formatAddress } from '../../model/address.js';

export function checkConfigCommand(): Command {
  return new Command('check-config')
    .description('check a config file and the files that it names, without connecting to anything')
    .argument('<file>', 'a YAML file of clusters')
    .addHelpText('after', '\nExamples:\n  redis-skew-exporter check-config clusters.yml')
    .action(async (file: string) => {
      const clusters = (await import('../../config/clusters-file.js')).readClustersFile(file);
      const lines = clusters.map(
        ({ name, kind, servers }) => `  ${name}: ${kind} ${servers.map(formatAddress).join(', ')}`,
      );
      console.log([`The config is valid. Clusters: ${clusters.length}`, ...lines].join('\n'));
    });
}
