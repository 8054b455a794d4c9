// Finds the programs that the demo, tests and benchmarks run, and unpacks missing ones into .tools/.
// Nothing is installed system-wide, so no service starts and root is not needed.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TOOLS = join(ROOT, '.tools');

interface DebianProgram {
  package: string;
  /** Where the package puts it. */
  file: string;
  /** What it may be called on PATH. */
  names: string[];
}

const inUsrBin = (debianPackage: string, ...names: string[]): DebianProgram => ({
  package: debianPackage,
  file: `usr/bin/${names[0]}`,
  names,
});

const DEBIAN_PROGRAMS = {
  'redis-server': inUsrBin('redis-server', 'redis-server', 'valkey-server'),
  'redis-cli': inUsrBin('redis-server', 'redis-cli', 'valkey-cli'),
  'redis-benchmark': inUsrBin('redis-server', 'redis-benchmark', 'valkey-benchmark'),
  'redis-check-rdb': inUsrBin('redis-server', 'redis-check-rdb', 'valkey-check-rdb'),
  prometheus: inUsrBin('prometheus', 'prometheus'),
  promtool: inUsrBin('prometheus', 'promtool'),
  alertmanager: inUsrBin('prometheus-alertmanager', 'prometheus-alertmanager', 'alertmanager'),
  amtool: inUsrBin('prometheus-alertmanager', 'amtool'),
  redis_exporter: inUsrBin('prometheus-redis-exporter', 'prometheus-redis-exporter', 'redis_exporter'),
  'systemd-analyze': inUsrBin('systemd', 'systemd-analyze'),
  chromium: { package: 'chromium', file: 'usr/lib/chromium/chromium', names: ['chromium', 'google-chrome'] },
} satisfies Record<string, DebianProgram>;

function onPath(name: string): string | undefined {
  return (process.env['PATH'] ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
}

function run(command: string, args: string[]): void {
  execFileSync(command, args, { stdio: ['ignore', 'ignore', 'pipe'] });
}

/**
 * Debian's Alertmanager reads its templates from a fixed path under /usr/share, and no flag changes that.
 * Our copy gets a path of the same length through descriptor 9, which its launcher opens on the unpacked folder.
 */
function relocateTemplates(folder: string): void {
  for (const name of ['prometheus-alertmanager', 'amtool']) {
    const file = join(folder, 'usr', 'bin', name);
    const fixed = '/usr/share/prometheus/alertmanager';
    const relocated = '/dev/fd/9/templates'.padEnd(fixed.length, '/');
    writeFileSync(file, readFileSync(file, 'latin1').replaceAll(fixed, relocated), 'latin1');
  }
  symlinkSync('usr/share/prometheus/alertmanager', join(folder, 'templates'));
}

/** Unpacks a package, and those of its dependencies that the system lacks, into a folder of its own. */
function unpackDebian(name: string): string {
  const folder = join(TOOLS, 'debian', name);
  if (existsSync(folder)) return folder;
  console.error(`Unpacking Debian's ${name} into .tools/`);
  const [lists, archives] = [join(TOOLS, 'apt', 'lists'), join(TOOLS, 'apt', name)];
  const apt = [`Dir::State::Lists=${lists}`, `Dir::Cache=${archives}`, 'Debug::NoLocking=1'].flatMap((o) => ['-o', o]);
  mkdirSync(join(archives, 'archives', 'partial'), { recursive: true });
  mkdirSync(join(lists, 'partial'), { recursive: true });
  run('apt-get', [...apt, 'update']);
  run('apt-get', [...apt, 'install', '--download-only', '--reinstall', '--no-install-recommends', '--yes', name]);
  mkdirSync(`${folder}.partial`, { recursive: true });
  for (const file of readdirSync(join(archives, 'archives')).filter((entry) => entry.endsWith('.deb'))) {
    run('dpkg-deb', ['--extract', join(archives, 'archives', file), `${folder}.partial`]);
  }
  if (name === 'prometheus-alertmanager') relocateTemplates(`${folder}.partial`);
  renameSync(`${folder}.partial`, folder);
  rmSync(archives, { recursive: true });
  return folder;
}

/** A launcher that points the program at the libraries unpacked beside it. It keeps the process id. */
function launcher(folder: string, name: string, file: string): string {
  const path = join(folder, name);
  const libraries = ['', '/pulseaudio', '/systemd'].map((sub) => `$here/usr/lib/$(uname -m)-linux-gnu${sub}`).join(':');
  const script = `#!/bin/sh\nhere=$(dirname "$0")\nLD_LIBRARY_PATH="${libraries}" exec "$here/${file}" "$@" 9<"$here"\n`;
  if (!existsSync(path)) writeFileSync(path, script, { mode: 0o755 });
  return path;
}

export function program(name: keyof typeof DEBIAN_PROGRAMS): string {
  const wanted: DebianProgram = DEBIAN_PROGRAMS[name];
  const installed = wanted.names.map(onPath).find(Boolean);
  if (installed) return installed;
  try {
    return launcher(unpackDebian(wanted.package), name, wanted.file);
  } catch (cause) {
    throw new Error(`Install ${name} and put it on PATH. Fetching Debian's ${wanted.package} failed.`, { cause });
  }
}

/** The bin folder of a conda-forge package, or nothing where micromamba is missing. */
function condaPackage(name: string, version: string): string | undefined {
  const folder = join(TOOLS, 'conda', `${name}-${version}`);
  if (!existsSync(join(folder, 'bin', name))) {
    if (!onPath('micromamba')) return undefined;
    console.error(`Installing conda-forge's ${name} ${version} into .tools/`);
    run('micromamba', ['create', '-y', '-p', folder, '--override-channels', '-c', 'conda-forge', `${name}=${version}`]);
  }
  return join(folder, 'bin');
}

const CONDA_PROGRAMS = { kustomize: '5.8.1', 'docker-compose': '5.5.1' };

/** A program that Debian 12 lacks, or nothing where micromamba is missing. */
export function condaProgram(name: keyof typeof CONDA_PROGRAMS): string | undefined {
  const bin = condaPackage(name, CONDA_PROGRAMS[name]);
  if (bin) return join(bin, name);
  if (process.env['REQUIRE_ALL_SERVERS']) throw new Error(`Missing ${name}. It needs micromamba.`);
  if (!process.env['VITEST_WORKER_ID']) console.error(`Running without ${name}. For that, install micromamba.`);
  return undefined;
}

export interface ServerBuild {
  /** Such as `redis-7.0` or `valkey-9.1`. */
  name: string;
  path: string;
}

function describeServer(path: string): ServerBuild {
  const banner = spawnSync(path, ['--version'], { encoding: 'utf8' }).stdout;
  return { name: `${/valkey/i.test(banner) ? 'valkey' : 'redis'}-${/v=(\d+\.\d+)/.exec(banner)?.[1]}`, path };
}

const CONDA_SERVERS = [
  ['redis-server', '6.2.6'],
  ['redis-server', '7.4.7'],
  ['redis-server', '8.8.0'],
  ['valkey-server', '9.1.0'],
] as const;
const MAIN_SERVERS = ['redis-6.2', 'redis-7.0', 'redis-8.8', 'valkey-9.1'];

/** The server on PATH, or Debian's. */
export function defaultServer(): ServerBuild {
  return describeServer(program('redis-server'));
}

let available: ServerBuild[] | undefined;

/** Every server that can be had here: five with micromamba, else the one at hand. */
export function availableServers(): ServerBuild[] {
  if (available) return available;
  const fromConda = CONDA_SERVERS.flatMap(([name, version]) => {
    const bin = condaPackage(name, version);
    return bin ? [describeServer(join(bin, name))] : [];
  });
  const byName = new Map([...fromConda, defaultServer()].map((build) => [build.name, build]));
  const missing = MAIN_SERVERS.filter((name) => !byName.has(name)).join(', ');
  if (missing && process.env['REQUIRE_ALL_SERVERS']) {
    throw new Error(`Missing servers: ${missing}. They need micromamba and Debian 12.`);
  }
  if (missing && !process.env['VITEST_WORKER_ID']) {
    console.error(`Running on ${[...byName.keys()].join(', ')} only. For ${missing}, install micromamba.`);
  }
  available = [...byName.values()].toSorted((a, b) => a.name.localeCompare(b.name));
  return available;
}

/** Redis 6.2, 7.0, 8.8 and Valkey 9.1, as far as they can be had. */
export function mainServers(): ServerBuild[] {
  return availableServers().filter(({ name }, _, all) => all.length === 1 || name !== 'redis-7.4');
}
