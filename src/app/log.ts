import type { Writable } from 'node:stream';
import { type Logger, pino } from 'pino';
import type { Log } from '../model/log.js';

// Only sentences are logged, never error objects: those of a Redis client can carry a command's arguments.
const levelAsWord = { level: (level: string): object => ({ level }) };

/** Node would queue without end for a pipe that nobody reads. */
const MOST_BYTES_QUEUED = 256 * 1024;

/** JSON lines on stderr, for `serve`. Lines that cannot be written are dropped, and counted once writing works again. */
export function serviceLog(level: string, stream: Writable = process.stderr): Logger {
  let lost = 0;
  const afterWrite = (lines: number, error?: Error | null): void => {
    if (error) lost += lines;
    else if (lost > 0 && stream.writableLength === 0) reportLoss();
  };
  const reportLoss = (): void => {
    const lines = lost;
    lost = 0;
    const msg = `Dropped ${lines} log lines that could not be written.`;
    const line = JSON.stringify({ level: 'warn', time: new Date().toISOString(), msg });
    stream.write(`${line}\n`, (error) => afterWrite(lines, error));
  };
  const write = (line: string): void => {
    if (stream.writableLength > MOST_BYTES_QUEUED) lost++;
    else stream.write(line, (error) => afterWrite(1, error));
  };
  return pino({ level, base: null, formatters: levelAsWord, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}

/** Plain lines on stderr, for a person at a terminal. */
export function terminalLog(level: string): Log {
  const write = (line: string): void => {
    const entry = JSON.parse(line) as { level: string; msg: string };
    console.error(`${entry.level}: ${entry.msg}`);
  };
  return pino({ level, formatters: levelAsWord }, { write });
}
