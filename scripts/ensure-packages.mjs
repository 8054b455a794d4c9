// Plain JavaScript, because it runs before any package is installed.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * For `npm install -g <git URL>`, npm runs a second install in a temporary clone, and that one inherits `-g`. It throws
 * away the folder that the first install is filling with dependencies, and links the clone in its place. Left so, npm
 * reports success and installs nothing that runs. An empty folder mends it, because the dependencies come bundled.
 */
function undoLinkToClone() {
  const { name } = JSON.parse(readFileSync('package.json', 'utf8'));
  const target = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), name);
  if (!existsSync(target) || realpathSync(target) !== realpathSync('.')) return;
  unlinkSync(target);
  mkdirSync(target);
}

// npm sets this variable only while it prepares a clone, so the link that `npm link` makes is left alone.
if (process.env._PACOTE_NO_PREPARE_) undoLinkToClone();

if (!existsSync('node_modules/typescript')) {
  execSync('npm ci --include=dev --global=false --ignore-scripts --no-audit --no-fund', { stdio: ['ignore', 2, 2] });
}
