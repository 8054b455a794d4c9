// A module's data labels each of its parts, so it can be stepped over without the module.
import type { Input } from './input.js';
import { skipString } from './strings.js';

const [END, SIGNED, UNSIGNED, FLOAT, DOUBLE, STRING] = [0, 1, 2, 3, 4, 5];
const SIXTY_FOUR_BITS = 0x81;

/** The name that TYPE gives, such as `ReJSON-RL`: the first nine characters of the id in base64url. */
export function readModuleName(input: Input): string {
  const first = input.byte();
  if (first !== SIXTY_FOUR_BITS) {
    input.length(first);
    return 'module';
  }
  return input.window.toString('base64url', input.take(8), input.at).slice(0, 9);
}

/** Gives the data's size in the file, with compressed strings at their full length. */
export function skipModuleData(input: Input): number {
  let bytes = 0;
  for (;;) {
    const start = input.offset;
    const part = input.length();
    if (part === END) return bytes;
    if (part === STRING) {
      bytes += 2 + skipString(input);
      continue;
    }
    if (part === SIGNED || part === UNSIGNED) input.length();
    else if (part === FLOAT || part === DOUBLE) input.skip(part === FLOAT ? 4 : 8);
    else throw input.damaged("a part of a module's data is of no known kind");
    bytes += input.offset - start;
  }
}
