/** Three bytes can stand for 264. */
export const LZF_GREATEST_RATIO = 88;

/** From here on a native copy beats a loop. */
const LONG_MATCH = 128;

/** Fills `target[from, stop)` with what starts at `earlier`. Where the two overlap, each copy doubles the pattern. */
function repeat(target: Uint8Array, earlier: number, from: number, stop: number): number {
  if (from - earlier === 1) target.fill(target[earlier]!, from, stop);
  else
    for (let at = from; at < stop; at += at - earlier)
      target.copyWithin(at, earlier, Math.min(at, earlier + stop - at));
  return stop;
}

/**
 * Unpacks the first `wanted` bytes of the LZF data in `source[start, end)` into `target`.
 * False when the data is malformed or holds fewer.
 */
export function unpackLzf(source: Uint8Array, start: number, end: number, target: Uint8Array, wanted: number): boolean {
  let at = start;
  let written = 0;
  while (written < wanted) {
    if (at >= end) return false;
    const control = source[at++]!;
    if (control < 32) {
      const stop = Math.min(written + control + 1, wanted);
      if (at + stop - written > end) return false;
      while (written < stop) target[written++] = source[at++]!;
    } else {
      const length = 2 + (control >> 5 === 7 ? 7 + source[at++]! : control >> 5);
      if (at >= end) return false;
      let earlier = written - (((control & 0x1f) << 8) | source[at++]!) - 1;
      if (earlier < 0) return false;
      const stop = Math.min(written + length, wanted);
      if (length > LONG_MATCH) written = repeat(target, earlier, written, stop);
      else while (written < stop) target[written++] = target[earlier++]!;
    }
  }
  return true;
}
