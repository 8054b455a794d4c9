// Flags that several commands share.
import { Option } from 'commander';
import { parseSize } from '../config/units.js';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.js';
import { byResource, RESOURCES, SKEW_RESOURCES, type SkewResource } from '../model/resources.js';
import type { Settings } from '../model/settings.js';
import { choice, durationBetween, flag, numberWhere } from './flags.js';

export type LimitFlags = Record<'threshold' | `floor.${SkewResource}`, number>;

export function thresholdFlag(): Option {
  const aboveOne = numberWhere((value) => value > 1, 'a ratio above 1, such as 1.2 for 20%');
  const description = 'the ratio to the other shards that counts as skew';
  return flag('--threshold <ratio>', description, aboveOne, `${DEFAULT_LIMITS.threshold}`);
}

function floorFlag(resource: SkewResource): Option {
  const { noun, unit, floor } = RESOURCES[resource];
  const description = `the smallest ${noun} excess${unit === 'bytesPerSecond' ? ' a second' : ''} that counts`;
  const count = numberWhere((value) => Number.isInteger(value) && value >= 0, 'a whole number, such as 500');
  if (unit === 'count') return flag(`--floor.${resource} <count>`, description, count, `${floor}`);
  if (unit !== 'cores') return flag(`--floor.${resource} <size>`, description, parseSize, `${floor / 2 ** 20}MiB`);
  const cores = numberWhere((value) => value >= 0, 'a number of cores, such as 0.05');
  return flag(`--floor.${resource} <cores>`, description, cores, `${floor}`);
}

export const limitFlags = (): Option[] => [thresholdFlag(), ...SKEW_RESOURCES.map(floorFlag)];

export function limitsFrom({ threshold = DEFAULT_LIMITS.threshold, ...flags }: Partial<LimitFlags>): Limits {
  return { threshold, floors: byResource((resource) => flags[`floor.${resource}`] ?? RESOURCES[resource].floor) };
}

export interface ConnectionFlags {
  'config.file'?: string;
  'redis.user'?: string;
  'redis.passwordFile'?: string;
  'redis.tls.caFile'?: string;
  'redis.tls.certFile'?: string;
  'redis.tls.keyFile'?: string;
  'redis.tls.serverName'?: string;
  'redis.timeout': number;
  'scan.budget': number;
  'log.level': string;
}

export function connectionFlags(defaultBudget: string): Option[] {
  const share = numberWhere((value) => value > 0 && value <= 1, 'a share of a core above 0 and up to 1, such as 0.02');
  return [
    new Option('--config.file <file>', 'a YAML file of clusters'),
    new Option('--redis.user <name>', 'the ACL user').env('REDIS_USER'),
    new Option('--redis.password-file <file>', 'a file with the password (or env: REDIS_PASSWORD)'),
    new Option('--redis.tls.ca-file <file>', 'the authority that signed the servers’ certificates'),
    new Option('--redis.tls.cert-file <file>', 'a client certificate, for mutual TLS'),
    new Option('--redis.tls.key-file <file>', 'the client certificate’s key'),
    new Option('--redis.tls.server-name <name>', 'the name to expect in every server’s certificate'),
    flag('--redis.timeout <duration>', 'how long a node may take to answer', durationBetween('50ms', '1m'), '1s'),
    flag('--scan.budget <cores>', 'the share of a node’s core that a search may use', share, defaultBudget),
  ];
}

export type WatchFlags = ConnectionFlags & LimitFlags & { trafficSampling: 'on' | 'off' };

/** Those of the commands that look for skew and its causes. */
export function watchFlags(defaultBudget: string): Option[] {
  const sampling = 'MONITOR a node with load skew for a second; a large write can then stall it';
  return [
    ...connectionFlags(defaultBudget),
    choice('--traffic-sampling <mode>', sampling, ['off', 'on']),
    ...limitFlags(),
  ];
}

export function settingsFrom(flags: ConnectionFlags & Partial<WatchFlags>, rateWindowMs: number): Settings {
  const { 'redis.timeout': timeoutMs, 'scan.budget': budget, trafficSampling } = flags;
  return { limits: limitsFrom(flags), rateWindowMs, timeoutMs, budget, trafficSampling: trafficSampling === 'on' };
}
