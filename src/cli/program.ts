import { Command } from 'commander';
import { VERSION } from '../version.js';
import { choice } from './flags.js';

export function buildProgram(): Command {
  const program = new Command('redis-skew-exporter').version(VERSION).exitOverride();
  for (const command of program.commands) {
    command.addOption(choice('--log.level <level>', 'what to log', ['info', 'debug', 'warn', 'error']));
  }
  return program;
}
