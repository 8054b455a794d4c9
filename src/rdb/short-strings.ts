import type { Census } from '../model/keys/census.js';
import type { Input } from './input.js';
import { type Layout, textKeyBytes } from './memory.js';
import { STRING } from './values.js';

export const EXPIRY_MILLISECONDS = 252;
/** Lengths below this take one byte. */
const SHORT = 64;
/** An expiry, a type, two short strings, and a word to look ahead. */
const LONGEST_RECORD = 9 + 1 + 2 * SHORT + 4;

/** Whether the second to fifth byte of a value could be digits. */
const mayBeInteger = (word: number): boolean => ((word | (word + 0x06060606)) & 0xf0f0f0f0) === 0x30303030;

/**
 * The fast lane for what most backups consist of: runs of short strings with short names, too small for the list of
 * the largest. It stops ahead of anything else, and leaves that to the general reader.
 */
export class ShortStrings {
  /** By expiry, length of name and length of value. Looking a size up avoids branches that are hard to predict. */
  private readonly sizes = new Int32Array(2 * SHORT * SHORT);
  private layout?: Layout;

  constructor(
    private readonly input: Input,
    private readonly census: Census,
  ) {}

  readRun(layout: Layout, savedAt: number): void {
    const { input, census, sizes } = this;
    const { window, view } = input;
    if (layout !== this.layout) sizes.fill(0);
    this.layout = layout;
    let at = input.at;
    for (const last = input.end - LONGEST_RECORD; at < last;) {
      let type = at;
      let expires = 0;
      if (view.getUint8(at) === EXPIRY_MILLISECONDS) {
        if (input.timeAt(at + 1) < savedAt) break;
        type += 9;
        expires = 1;
      }
      const nameLength = view.getUint8(type + 1);
      if (view.getUint8(type) !== STRING || nameLength >= SHORT || nameLength === 0) break;
      const nameEnd = type + 2 + nameLength;
      const length = view.getUint8(nameEnd);
      if (length >= SHORT || mayBeInteger(view.getInt32(nameEnd + 2, true))) break;
      const kind = (expires * SHORT + nameLength) * SHORT + length;
      const bytes = (sizes[kind] ||= textKeyBytes(layout, nameLength, length, expires === 1));
      if (bytes > census.sizeToBeat) break;
      census.add(window, type + 2, nameEnd, bytes, 1, undefined, expires === 1);
      at = nameEnd + 1 + length;
    }
    input.at = at;
  }
}
