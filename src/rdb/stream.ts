import type { Input } from './input.js';
import { allocated, type Layout, nodeBytes } from './memory.js';
import { skipString } from './strings.js';

const ID_BYTES = 16;
const TIME_BYTES = 8;
const STRUCT_BYTES = 64;

/**
 * Sizes the radix tree that holds ascending entry ids. Its nodes are most of a long list of pending entries, and
 * there are one or two for each id, depending on how many ids share a millisecond.
 */
class RadixTree {
  private keys = 0;
  private nodes = 1;
  /** Bit `n` is set where a node starts at byte `n` of the latest id. */
  private starts = 1;
  private readonly latest = new Uint8Array(ID_BYTES);

  readId(input: Input): void {
    const bytes = input.window;
    const start = input.take(ID_BYTES);
    let shared = 0;
    while (shared < ID_BYTES - 1 && bytes[start + shared] === this.latest[shared]) shared++;
    for (let at = shared; at < ID_BYTES; at++) this.latest[at] = bytes[start + at]!;
    if (this.keys++ > 0) {
      this.startNode(shared);
      this.startNode(shared + 1);
      this.starts &= (2 << shared) - 1;
      this.startNode(shared + 1);
    }
    this.startNode(ID_BYTES);
  }

  bytes(layout: Layout): number {
    return this.nodes * layout.radixNode + this.keys * layout.radixKey;
  }

  private startNode(depth: number): void {
    if ((this.starts & (1 << depth)) === 0) this.nodes++;
    this.starts |= 1 << depth;
  }
}

function readConsumer(input: Input, layout: Layout, revision: number): number {
  const nameLength = skipString(input);
  input.skip(revision >= 3 ? 2 * TIME_BYTES : TIME_BYTES); // Last seen, last active.
  const pending = new RadixTree();
  for (let left = input.length(); left > 0; left--) pending.readId(input);
  return STRUCT_BYTES + nameLength + pending.bytes(layout);
}

function readGroup(input: Input, layout: Layout, revision: number): number {
  let bytes = STRUCT_BYTES + skipString(input);
  input.skipLengths(revision >= 2 ? 3 : 2); // Last delivered id, entries read.
  const pending = new RadixTree();
  for (let left = input.length(); left > 0; left--) {
    pending.readId(input);
    input.skip(TIME_BYTES);
    input.length(); // Deliveries.
    bytes += layout.pendingEntry;
  }
  for (let left = input.length(); left > 0; left--) bytes += readConsumer(input, layout, revision);
  if (revision >= 5) input.skip(input.length() * ID_BYTES); // Pending entries that XNACK released.
  return bytes + pending.bytes(layout);
}

/** What `XADD ... IDMP` remembers in order to drop repeated entries. */
function readProducers(input: Input): number {
  let bytes = 0;
  input.skipLengths(2); // For how long, and how many.
  for (let producers = input.length(); producers > 0; producers--) {
    bytes += STRUCT_BYTES + skipString(input);
    for (let left = input.length(); left > 0; left--) {
      bytes += allocated(32 + skipString(input));
      input.skipLengths(2); // The entry's id.
    }
  }
  input.skipLengths(2); // Counts of added and repeated entries.
  return bytes;
}

/** `revision` runs from 1 (Redis 5) to 5 (Redis 8.8), and each one only adds fields. */
export function readStream(input: Input, layout: Layout, revision: number): { bytes: number; elements: number } {
  let bytes = STRUCT_BYTES;
  const index = new RadixTree();
  for (let left = input.length(); left > 0; left--) {
    if (input.length() !== ID_BYTES) throw input.damaged('a stream node has no id');
    index.readId(input);
    bytes += nodeBytes(layout, skipString(input));
  }
  const elements = input.length();
  input.skipLengths(revision >= 2 ? 7 : 2); // Last id; first id, highest deleted id, entries added.
  for (let left = input.length(); left > 0; left--) bytes += readGroup(input, layout, revision);
  if (revision >= 4) bytes += readProducers(input);
  return { bytes: bytes + index.bytes(layout), elements };
}
