import { type Logger, pino } from 'pino';

export type Log = Pick<Logger, 'debug' | 'info' | 'warn' | 'error'>;

// Only sentences are logged, never error objects: those of a Redis client can carry a command's arguments.
const levelAsWord = { level: (level: string): object => ({ level }) };

/** JSON lines on stderr, for `serve`. */
export function serviceLog(level: string): Logger {
  return pino({ level, base: null, formatters: levelAsWord, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}

/** Plain lines on stderr, for a person at a terminal. */
export function terminalLog(level: string): Log {
  const write = (line: string): void => {
    const entry = JSON.parse(line) as { level: string; msg: string };
    console.error(`${entry.level}: ${entry.msg}`);
  };
  return pino({ level, formatters: levelAsWord }, { write });
}
