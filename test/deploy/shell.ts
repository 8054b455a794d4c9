import { cpSync } from 'node:fs';
import { delimiter, relative } from 'node:path';
import { Child, scratchFolder } from '../../scripts/lab/process.js';
import { ROOT } from '../../scripts/lab/programs.js';

/** A user's shell has none of the checkout's tools on its PATH. npm's cache spares the registry. */
const USER_ENV = {
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  NODE_ENV: undefined,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

/** Runs a program that must succeed, and gives its stdout. */
export async function succeed(command: string, args: string[], cwd?: string, env = {}): Promise<string> {
  const child = new Child(command, args, { cwd, env: { ...USER_ENV, ...env } });
  if ((await child.exited) !== 0) throw new Error(`${command} ${args.join(' ')}:\n${child.stdout}${child.stderr}`);
  return child.stdout;
}

/** The sources alone, so that building them cannot change dist/ under other tests. */
export function copyOfCheckout(): string {
  const folder = scratchFolder();
  const filter = (path: string) => !/^(\.git|\.tools|dist)$|(^|\/)node_modules$/.test(relative(ROOT, path));
  cpSync(ROOT, folder, { recursive: true, filter });
  return folder;
}
