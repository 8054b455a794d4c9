// Plain JavaScript, because it runs before any package is installed.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/typescript')) {
  execSync('npm ci --include=dev --global=false --ignore-scripts', { stdio: ['ignore', 2, 2] });
}
