import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { UserError } from '../../model/errors.js';
import type { KeysReport } from '../../model/keys-report.js';
import { choice, command, flag, wholeNumberUpTo } from '../flags.js';
import { withProgress } from '../progress.js';
import { type ConnectionFlags, connectionFlags } from '../shared-flags.js';

interface KeysFlags extends ConnectionFlags {
  format: 'text' | 'json' | 'csv';
  top: number;
  node?: string;
}

const EXAMPLES = `
Examples:
  redis-skew-exporter keys redis://10.0.0.1:6379
  redis-skew-exporter keys redis://10.0.0.1:6379 --node 10.0.0.2:6379 --top 20
  redis-skew-exporter keys orders --config.file clusters.yml
  redis-skew-exporter keys dump.rdb
  redis-skew-exporter keys shard-*.rdb.gz --format csv > keys.csv`;

/** A URL, `host:port` or `user:password@host`, unless a file has that very name. */
const isAddress = (target: string): boolean => /:\/\/|:\d+(,|$)|:.*@/.test(target) && !existsSync(target);

async function fromBackups(paths: string[], flags: KeysFlags): Promise<KeysReport> {
  if (paths.some(isAddress)) throw new UserError('Give either one URL, with commas between seeds, or backup files.');
  if (flags.node !== undefined) throw new UserError('--node is for a live cluster. Give only that node’s backup.');
  const { readBackups } = await import('../../rdb/files.js');
  return withProgress('Reading', (onProgress) => readBackups(paths, flags.top, onProgress));
}

async function fromCluster(target: string, flags: KeysFlags): Promise<KeysReport> {
  const { visitCluster } = await import('./one-shot.js');
  const { listKeys } = await import('../../monitor/scans.js');
  return visitCluster(target, flags, 'Scanning', ({ roster }, attendance) => listKeys(roster, flags, attendance));
}

async function render(report: KeysReport, format: KeysFlags['format']): Promise<string> {
  if (format === 'text') return (await import('../../output/keys-text.js')).renderKeysText(report);
  const { renderKeysCsv, renderKeysJson } = await import('../../output/keys-data.js');
  return format === 'csv' ? renderKeysCsv(report) : renderKeysJson(report);
}

async function run(targets: [string, ...string[]], flags: KeysFlags): Promise<void> {
  const live = targets.length === 1 && (flags['config.file'] !== undefined || isAddress(targets[0]));
  const report = await (live ? fromCluster(targets[0], flags) : fromBackups(targets, flags));
  process.stdout.write(await render(report, flags.format));
}

export function keysCommand(): Command {
  const description = 'list the largest keys, hash tags and prefixes, of a live cluster or of its backups';
  return command('keys', description, EXAMPLES, [
    choice('--format <format>', 'how to print the report', ['text', 'json', 'csv']),
    flag('--top <count>', 'how many keys to list', wholeNumberUpTo(100_000), '500'),
    new Option('--node <host:port>', 'scan only this node of a live cluster'),
    ...connectionFlags('0.25'),
  ])
    .argument('<url-or-files...>', 'a cluster’s URL, its name in --config.file, or RDB files (one a shard)')
    .action(run);
}
