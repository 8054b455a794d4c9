// Learns from sampled keys which parts of a name are ids, even though they look like words.
import { detached } from '../../detached.js';
import { hashTagOf } from '../hash-tag.js';
import type { Key } from '../name.js';
import { type Part, partsOf, startsField, unescapeInPlace } from './parts.js';
import { hashOf, Positions, Verdicts } from './positions.js';

const BYTES_READ = 256;
const TAG_EXAMPLES = 96;
const MOST_AT_ONCE = 1000;

interface Place {
  part: Part;
  /** The same for the parts of two names that stand in for each other. */
  position: number;
  /** False where no word ties the name to a family, as in `mylist` and `wombat:17`. */
  hasFamily: boolean;
}

/** Numbers are shown anyway, so `shard1` and `shard2` count as one value. */
const valueOf = ({ text }: Part): number => hashOf(text.replace(/\d+/g, '0'));
const isWordLike = ({ grade, text }: Part): boolean => grade === 'word' || (grade === 'short' && !/\d/.test(text));
const shapeOf = (tag: Key): number => hashOf(tag.replace(/\d/g, '0'));

/**
 * A part's position is what stands before it, with `*` for all but the first word and the vocabulary. It does not
 * depend on what has been learnt, so it never changes. The first part goes by the first common word after it.
 */
function placesOf([first, ...rest]: Part[]): Place[] {
  if (!first) return [];
  const anchor = rest.find(({ grade }) => grade === 'common');
  const following = anchor ? hashOf(anchor.lead, valueOf(anchor)) : hashOf(rest[0]?.lead ?? '');
  const places = [{ part: first, position: hashOf('first', following), hasFamily: anchor !== undefined }];
  let before = first.grade === 'common' || isWordLike(first) ? valueOf(first) : hashOf('*');
  let isInId = false;
  for (const part of rest) {
    const isCommon = part.grade === 'common';
    // An id with punctuation in it fills one position, however many parts it has.
    if (isInId && !isCommon && !startsField(part)) continue;
    const position = hashOf(part.lead.replace(/[{}]/g, ''), before);
    places.push({ part, position, hasFamily: true });
    before = hashOf(isCommon ? `${valueOf(part)}` : '*', position);
    isInId = !isCommon;
  }
  return places;
}

/** What one cluster's sampled keys say about each other. It takes at most about 100 KB, however many it is fed. */
export class Relatives {
  private readonly verdicts = new Verdicts();
  private readonly positions = new Positions(this.verdicts);
  /** One key for each kind of tag and each position that it was seen in. */
  private readonly examples = new Map<number, { shape: number; key: Key }>();
  private hasSeenTags = false;

  /** Takes keys that were seen together. A few say as much as thousands. */
  addSome(keys: Key[]): void {
    const step = Math.ceil(keys.length / MOST_AT_ONCE);
    for (let index = 0; index < keys.length; index += step) this.add(keys[index] as Key);
  }

  add(key: Key): void {
    const head = key.slice(0, BYTES_READ);
    const parts = partsOf(unescapeInPlace(head));
    const places = placesOf(parts);
    // Now and then a token starts with what looks like a word, and in time those would add up to a crowd.
    const tokensEnd = parts.findLast((part) => part.grade === 'opaque' && !startsField(part))?.start ?? 0;
    for (const { part, position } of places) {
      const isCommon = part.grade === 'common';
      const isWord = (isCommon || isWordLike(part)) && part.start >= tokensEnd;
      // Unrelated families begin with different common words.
      if (!isCommon || part !== parts[0]) this.positions.note(position, valueOf(part), isWord);
    }
    this.noteTag(head, places);
  }

  /** Those of a name's parts that vary among its relatives. Numbers and dates are harmless even if they do. */
  idsAmong(parts: Part[]): Part[] {
    const { positions } = this;
    const isId = ({ part, position, hasFamily }: Place, index: number): boolean => {
      if (part.grade === 'number' || part.grade === 'date') return false;
      // `wait` among a queue's job numbers is no id, but `admin` among scores of user names is.
      if (part.grade === 'common') return index > 0 && positions.isCrowded(position);
      if (part.end > BYTES_READ) return true;
      return hasFamily ? positions.varies(position, valueOf(part)) : positions.isCrowded(position);
    };
    return placesOf(parts)
      .filter(isId)
      .map(({ part }) => part);
  }

  /** Sampled keys under this tag, or under one that differs only in its digits. */
  keysUnder(tag: Key): Key[] {
    const own = shapeOf(tag);
    return [...this.examples.values()].filter(({ shape }) => shape === own).map(({ key }) => key);
  }

  /** Whether other tags were seen while no key under this one was kept, so that nothing vouches for its words. */
  isStranger(tag: Key): boolean {
    if (this.hasSeenTags && this.keysUnder(tag).length === 0) this.verdicts.add('stranger', hashOf(tag));
    return this.verdicts.has('stranger', hashOf(tag));
  }

  private noteTag(key: Key, places: Place[]): void {
    const tag = hashTagOf(key);
    if (tag === undefined) return;
    this.hasSeenTags = true;
    const start = key.indexOf(tag);
    const inside = places.filter(({ part }) => part.start > start && part.start < start + tag.length);
    if (this.examples.size === TAG_EXAMPLES || inside.some(({ part }) => part.grade === 'opaque')) return;
    const shape = shapeOf(tag);
    const kind = hashOf(`${inside[0]?.position}`, shape);
    if (!this.examples.has(kind)) this.examples.set(kind, { shape, key: detached(key) });
  }
}
