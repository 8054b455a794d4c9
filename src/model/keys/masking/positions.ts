// Remembers, in fixed memory, which positions in key names have held different values.

const SLOTS = 2048;
const FILTER_BITS = 2 ** 18;
/** Each word sets one of 32 bits, so this stands for about 22 different words. */
const CROWD_BITS = 16;
const GREATEST_HOLD = 8;

export function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

const bitsSet = (bits: number): number => bits.toString(2).replaceAll('0', '').length;

/** A Bloom filter. It never forgets, and the fuller it is, the more it errs towards masking. */
export class Verdicts {
  private readonly bits = new Uint8Array(FILTER_BITS / 8);

  add(verdict: string, about: number): void {
    for (const bit of this.bitsOf(verdict, about)) this.bits[bit >> 3]! |= 1 << (bit & 7);
  }

  has(verdict: string, about: number): boolean {
    return this.bitsOf(verdict, about).every((bit) => this.bits[bit >> 3]! & (1 << (bit & 7)));
  }

  private bitsOf(verdict: string, about: number): number[] {
    return ['a', 'b', 'c'].map((salt) => hashOf(salt + verdict, about) % FILTER_BITS);
  }
}

/** Positions and values are hashes. What is under watch may be pushed out, but a verdict stays. */
export class Positions {
  private readonly owners = new Uint32Array(SLOTS);
  private readonly firstValues = new Uint32Array(SLOTS);
  private readonly wordsSeen = new Uint32Array(SLOTS);
  /** Grows with each sighting and shrinks with each rival, so positions that occur once cannot push out busy ones. */
  private readonly holds = new Uint8Array(SLOTS);

  constructor(private readonly verdicts: Verdicts) {}

  note(position: number, value: number, isWord: boolean): void {
    const { owners, holds, wordsSeen } = this;
    const slot = this.slotOf(position);
    if (owners[slot] !== position) {
      if (holds[slot]! > 0 && --holds[slot]! > 0) return;
      [owners[slot], this.firstValues[slot], wordsSeen[slot]] = [position, value, 0];
    }
    holds[slot] = Math.min(holds[slot]! + 1, GREATEST_HOLD);
    if (this.firstValues[slot] !== value) this.verdicts.add('varies', position);
    if (!isWord) return;
    wordsSeen[slot]! |= 1 << (value % 32);
    if (bitsSet(wordsSeen[slot]!) >= CROWD_BITS) this.verdicts.add('crowded', position);
  }

  /** Whether the position has held anything but this value. */
  varies(position: number, value: number): boolean {
    const slot = this.slotOf(position);
    if (this.owners[slot] === position && this.firstValues[slot] !== value) this.verdicts.add('varies', position);
    return this.verdicts.has('varies', position);
  }

  /** Whether it has held more different words than a programmer would make up. */
  isCrowded(position: number): boolean {
    return this.verdicts.has('crowded', position);
  }

  /** Of its two slots, the one that it has, or else the one held more weakly. */
  private slotOf(position: number): number {
    const [first, second] = [position % SLOTS, (position >>> 16) % SLOTS];
    if (this.owners[first] === position) return first;
    return this.owners[second] === position || this.holds[second]! < this.holds[first]! ? second : first;
  }
}
