// Kinds of flags. This file loads for `--help`, so it imports nothing heavy.
import { Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../config/units.js';
import { messageOf, UserError } from '../model/errors.js';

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

export function numberWhere(isValid: (value: number) => boolean, wanted: string): (text: string) => number {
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

export function command(name: string, description: string, examples: string, options: Option[] = []): Command {
  const built = new Command(name).description(description).addHelpText('after', examples);
  return options.reduce((all, option) => all.addOption(option), built);
}
