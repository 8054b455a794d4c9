// What happens when stdout or stderr cannot be written.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';

const STDOUT = 1;

/** Node drops the rest of a write that a filling disk takes only in part, and reports nothing. */
function finishShortWrites(): void {
  process.stdout._write = (chunk: Buffer, _encoding, done): void => {
    try {
      writeFileSync(STDOUT, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** A result that is lost ends the program with `errorStatus`. A message that is lost changes nothing. */
export function guardOutput(errorStatus: number): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code === 'EPIPE') process.exit();
    console.error(`error: cannot write the result: ${error.message}`);
    process.exit(errorStatus);
  });
  // Pipes and terminals are sockets. Asking `fstatSync` about a pipe would derail Node's resolving of symlinked packages.
  if (!(process.stdout instanceof Socket)) finishShortWrites();
}
