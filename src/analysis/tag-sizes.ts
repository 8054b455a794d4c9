// From some of a tag's keys to its total.
import { sumOf } from '../model/compare.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { Key } from '../model/keys/name.js';
import type { KeyFacts, TagFacts } from '../model/subject.js';
import { FEWEST_TO_SCALE_UP } from './tuning.js';

export function byTag(keys: KeyFacts[]): Map<Key, KeyFacts[]> {
  const tags = new Map<Key, KeyFacts[]>();
  for (const facts of keys) {
    const tag = hashTagOf(facts.key);
    if (tag !== undefined && !tags.get(tag)?.push(facts)) tags.set(tag, [facts]);
  }
  return tags;
}

/**
 * Each key that was seen stands for `scale` keys, of `usualBytes` where that is known better. An outlier stands only
 * for itself, and so does each of a few.
 */
export function scaleUp(tag: Key, seen: KeyFacts[], scale: number, usualBytes?: number): TagFacts {
  const bytes = sumOf(seen, 'bytes');
  const usual = seen.filter((facts) => facts.bytes <= bytes * Math.max(1 / FEWEST_TO_SCALE_UP, 3 / seen.length));
  const unseen = usual.length < FEWEST_TO_SCALE_UP ? 0 : usual.length * (scale - 1);
  const each = usualBytes ?? sumOf(usual, 'bytes') / (usual.length || 1);
  return { tag, keys: seen.length + unseen, bytes: bytes + unseen * each };
}
