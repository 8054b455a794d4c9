import type { Clock } from '../model/clock.js';
import type { Key } from '../model/keys/name.js';
import type { KeyFacts } from '../model/subject.js';

/** Sizing a key takes long only if it has very many parts, such as a stream's consumers, and those take memory. */
export const LARGE_KEY_BYTES = 2 ** 20;
/** Calls are made to take well under half of this. */
const SLOW_SECONDS = 0.004;
/** No call takes this long by chance. */
const SURELY_SLOW_SECONDS = 0.02;
/** MEMORY USAGE looks at five elements of these, however many they have. */
const QUICK_TYPES = new Set(['string', 'list', 'hash', 'set', 'zset']);
const REST_MS = 3_600_000;
/** A key is sized again only once the node's memory has changed by this part of the key. */
const CHANGED = 1 / 3;
const MOST_KEYS = 256;

interface SlowKey extends KeyFacts {
  seconds: number;
  at: number;
  usedMemory: number;
}

/** The keys that held the node while they were sized. Their sizes are remembered in place of being asked again. */
export class SlowKeys {
  private readonly keys = new Map<string, SlowKey>();

  constructor(
    private readonly clock: Clock,
    private readonly usedMemory: () => number,
  ) {}

  /** Takes the keys that one call sized. If it was slow, every large key among them is suspected. */
  note(sized: KeyFacts[], seconds: number): void {
    if (seconds < SLOW_SECONDS) return;
    for (const { key, db, bytes, wholeName } of sized) {
      if (bytes < LARGE_KEY_BYTES || wholeName || this.sizeOf(key, db) !== undefined) continue;
      this.keys.set(`${db} ${key}`, { key, db, bytes, seconds, at: this.clock.now(), usedMemory: this.usedMemory() });
    }
    for (const oldest of [...this.keys.keys()].slice(0, -MOST_KEYS)) this.keys.delete(oldest);
  }

  /** Lets go of a key that is gone, or whose type shows that something else slowed the call. */
  noteType(key: Key, db: number, type: string): void {
    const { seconds = 0 } = this.keys.get(`${db} ${key}`) ?? {};
    if (type === 'none' || (QUICK_TYPES.has(type) && seconds < SURELY_SLOW_SECONDS)) this.keys.delete(`${db} ${key}`);
  }

  /** Nothing for a key that may be sized. What the node has freed since may have been the key's, and is taken off. */
  sizeOf(key: Key, db: number): number | undefined {
    const known = this.keys.size === 0 ? undefined : this.keys.get(`${db} ${key}`);
    if (!known) return undefined;
    const growth = this.usedMemory() - known.usedMemory;
    const isDue = this.clock.now() - known.at > REST_MS && Math.abs(growth) > known.bytes * CHANGED;
    if (isDue) this.keys.delete(`${db} ${key}`);
    return isDue ? undefined : Math.max(1, known.bytes + Math.min(0, growth));
  }

  inDatabase(db: number): [Key, number][] {
    return [...this.keys.values()].flatMap(({ key, db: own }) => {
      const bytes = own === db ? this.sizeOf(key, db) : undefined;
      return bytes === undefined ? [] : [[key, bytes]];
    });
  }
}
