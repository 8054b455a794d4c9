#!/usr/bin/env node
import { CommanderError } from 'commander';
import { buildProgram } from './app/program.js';
import { guardOutput } from './app/streams.js';
import { messageOf } from './model/errors.js';

const ERROR_STATUS = 2;

guardOutput(ERROR_STATUS);

try {
  await buildProgram().parseAsync();
} catch (error) {
  // Commander has printed its own message already.
  if (!(error instanceof CommanderError)) console.error(`error: ${messageOf(error)}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_STATUS;
}
