#!/usr/bin/env node
import { CommanderError } from 'commander';
import { buildProgram } from './cli/program.js';
import { messageOf } from './errors.js';

const ERROR_STATUS = 2;

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') console.error(`error: cannot write the result: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? process.exitCode : ERROR_STATUS);
});

try {
  await buildProgram().parseAsync();
} catch (error) {
  // Commander has printed its own message already.
  if (!(error instanceof CommanderError)) console.error(`error: ${messageOf(error)}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_STATUS;
}
