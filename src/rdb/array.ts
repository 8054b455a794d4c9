// The sparse array of Redis 8.8. In memory it is cut into slices, and a directory in blocks points to those.
import type { Input } from './input.js';
import { allocated, powerOfTwo } from './memory.js';
import { skipString } from './strings.js';

const [STRING, INTEGER, FLOAT, SHORT_STRING] = [0, 1, 2, 3];
const SLICE_POSITIONS = 4096;
const BLOCK_SLICES = 2048;
const MOST_IN_SPARSE_SLICE = 10;
const POINTER = 8;

function sliceBytes(elements: number, span: number): number {
  if (elements > MOST_IN_SPARSE_SLICE) return allocated(24 + POINTER * powerOfTwo(span));
  return elements === 0 ? 0 : allocated(32 + 10 * powerOfTwo(Math.max(elements, 4)));
}

/** Anything but a long string fits in its pointer. */
function readElement(input: Input): number {
  const tag = input.length();
  if (tag === STRING) return allocated(skipString(input) + 3);
  if (tag === SHORT_STRING) skipString(input);
  else if (tag === INTEGER || tag === FLOAT) input.skip(8);
  else throw input.damaged('an array element is of no known kind');
  return 0;
}

export function readArray(input: Input): { bytes: number; elements: number } {
  const elements = input.length();
  if (input.length() !== 0) input.length(); // Where ARINSERT goes on.
  let [bytes, blocks, slice, inSlice, first, last] = [0, 0, -1, 0, 0, 0];
  for (let left = elements; left > 0; left--) {
    const position = input.length();
    const itsSlice = Math.floor(position / SLICE_POSITIONS);
    if (itsSlice !== slice) {
      bytes += sliceBytes(inSlice, last - first + 1);
      if (Math.floor(itsSlice / BLOCK_SLICES) !== Math.floor(slice / BLOCK_SLICES)) blocks++;
      [slice, inSlice, first] = [itsSlice, 0, position];
    }
    inSlice++;
    last = position;
    bytes += readElement(input);
  }
  const directory = POINTER * (slice < BLOCK_SLICES ? powerOfTwo(slice + 1) : blocks * BLOCK_SLICES);
  return { bytes: bytes + sliceBytes(inSlice, last - first + 1) + directory, elements };
}
