import { Command } from 'commander';
import { VERSION } from '../model/version.js';
import { checkConfigCommand } from './commands/check-config.js';
import { diagnoseCommand } from './commands/diagnose.js';
import { keysCommand } from './commands/keys.js';
import { planCommand } from './commands/plan.js';
import { rulesCommand } from './commands/rules.js';
import { serveCommand } from './commands/serve.js';
import { choice } from './flags.js';

const COMMANDS = [serveCommand, diagnoseCommand, keysCommand, planCommand, rulesCommand, checkConfigCommand];
const EXAMPLES = `
Examples:
  redis-skew-exporter --redis.addr redis://10.0.0.1:6379    export metrics; for its flags, see: serve --help
  redis-skew-exporter diagnose redis://10.0.0.1:6379        which shard is off, and why
  redis-skew-exporter keys dump.rdb                         the largest keys in a backup
  redis-skew-exporter plan redis://10.0.0.1:6379            which slots to move`;

/** Commander quotes a mistyped argument, which may hold a password. */
const withoutSecrets = (message: string): string =>
  message.replace(/(unknown option '[^=]*)=.*'/s, "$1'").replace(/'[^']*@/s, "'…@");

export function buildProgram(): Command {
  const program = new Command('redis-skew-exporter')
    .description('Notices when one shard of Redis Cluster, Valkey or Tair stays above the others, and names the cause.')
    .version(VERSION)
    .addHelpText('after', EXAMPLES)
    .exitOverride();
  for (const command of COMMANDS.map((build) => build())) {
    command.addOption(choice('--log.level <level>', 'what to log', ['info', 'debug', 'warn', 'error']));
    command.configureOutput({ outputError: (message, write) => write(withoutSecrets(message)) });
    program.addCommand(command.exitOverride(), { isDefault: command.name() === 'serve' });
  }
  return program;
}
