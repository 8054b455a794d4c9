// Flags that several commands share. This file loads for `--help`, so it imports nothing heavy.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration, parseSize } from '../config/units.js';
import { messageOf, UserError } from '../model/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.js';
import { byResource, RESOURCES, SKEW_RESOURCES, type SkewResource } from '../model/resources.js';

/** A flag whose text is parsed, and whose default is written as a user would write it. */
export function flag<T>(flags: string, description: string, parse: (text: string) => T, fallback?: string): Option {
  const option = new Option(flags, description).argParser((text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
  return fallback === undefined ? option : option.default(parse(fallback), fallback);
}

/** A flag with a few allowed words, in any letter case. The first is the default. */
export function choice(flags: string, description: string, words: readonly [string, ...string[]]): Option {
  const parse = (text: string): string => {
    if (words.includes(text.toLowerCase())) return text.toLowerCase();
    throw new UserError(`Use one of: ${words.join(', ')}.`);
  };
  return flag(flags, `${description}: ${words.join(', ')}`, parse, words[0]);
}

function numberWhere(isValid: (value: number) => boolean, wanted: string): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isFinite(value) && isValid(value)) return value;
    throw new UserError(`Use ${wanted}.`);
  };
}

export const wholeNumberUpTo = (most: number): ((text: string) => number) =>
  numberWhere((value) => Number.isInteger(value) && value >= 1 && value <= most, `a whole number from 1 to ${most}`);

export function durationBetween(shortest: string, longest: string): (text: string) => number {
  return (text) => {
    const milliseconds = parseDuration(text);
    if (milliseconds >= parseDuration(shortest) && milliseconds <= parseDuration(longest)) return milliseconds;
    throw new UserError(`Use a duration from ${shortest} to ${longest}.`);
  };
}

export type LimitFlags = Record<'threshold' | `floor.${SkewResource}`, number>;

export function thresholdFlag(): Option {
  const aboveOne = numberWhere((value) => value > 1, 'a ratio above 1, such as 1.2 for 20%');
  return flag(
    '--threshold <ratio>',
    'the ratio to the other shards that counts as skew',
    aboveOne,
    `${DEFAULT_LIMITS.threshold}`,
  );
}

function floorFlag(resource: SkewResource): Option {
  const { noun, unit, floor } = RESOURCES[resource];
  const description = `the smallest ${noun} excess${unit === 'bytesPerSecond' ? ' a second' : ''} that counts`;
  if (unit !== 'cores') return flag(`--floor.${resource} <size>`, description, parseSize, `${floor / 2 ** 20}MiB`);
  const cores = numberWhere((value) => value >= 0, 'a number of cores, such as 0.05');
  return flag(`--floor.${resource} <cores>`, description, cores, `${floor}`);
}

export const limitFlags = (): Option[] => [thresholdFlag(), ...SKEW_RESOURCES.map(floorFlag)];

export function limitsFrom(flags: LimitFlags): Limits {
  return { threshold: flags.threshold, floors: byResource((resource) => flags[`floor.${resource}`]) };
}

export const withOptions = (command: Command, options: Option[]): Command =>
  options.reduce((built, option) => built.addOption(option), command);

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

export const trafficSamplingFlag = (): Option =>
  choice('--traffic-sampling <mode>', 'MONITOR a node with load skew for a second; a large write can then stall it', [
    'off',
    'on',
  ]);
