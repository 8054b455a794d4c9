// A walk over every key of several nodes at once, for `keys` and `plan`.
import { sumOf } from '../model/compare.js';
import { messageOf, UserError } from '../model/errors.js';
import { buildKeysReport, type KeysReport } from '../model/keys-report.js';
import { Census, type LargeKey } from '../model/keys/census.js';
import { keyToBytes } from '../model/keys/name.js';
import type { WatchedNode } from '../monitor/node.js';
import type { Roster } from '../monitor/roster.js';
import type { ListedKey } from '../probes/listing.js';
import { Sweep } from '../probes/scan.js';
import { addDetails, measureClosely } from '../probes/sizes.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import { sampleKeys } from './measure.js';

/** Up to here every key is sent to us, and totals are exact. */
const MOST_KEYS_SENT = 100_000;
const SAMPLED_KEYS_SENT = 20_000;
/** Keys from this size, and this part of their node, are sized closely. */
const [LARGE_BYTES, LARGE_SHARE] = [64 * 1024, 0.001];
/** A node's largest key is a culprit where it is this many times the next. */
const STANDS_ALONE = 10;
const ATTEMPTS = 3;

export interface WalkOptions {
  census: Census;
  /** Send every key, however many there are. */
  exact: boolean;
  interrupt: AbortSignal;
  onProgress: (done: number) => void;
  onKey: (node: WatchedNode, key: ListedKey, name: Buffer) => void;
}

/** The primaries with slots, or the one node asked for. All must answer, or the result would look whole and not be. */
export function nodesToWalk({ members, nodes }: Roster, only?: string): WatchedNode[] {
  const chosen = members.filter(({ address, role, shard }) =>
    only === undefined ? role === 'primary' && shard !== undefined : address === only.toLowerCase(),
  );
  if (chosen.length === 0)
    throw new UserError(`--node is none of this cluster's. Use one of: ${[...nodes.keys()].join(', ')}.`);
  return chosen.map(({ address }) => {
    const node = nodes.get(address);
    if (node?.state) return node;
    throw new UserError(
      `Cannot use ${address}: ${node?.problem?.message ?? 'it is loading its data, or the cluster has given up on it'}.`,
    );
  });
}

async function stepFor(node: WatchedNode): Promise<number> {
  const keys = node.reading?.keys ?? 0;
  if (keys <= MOST_KEYS_SENT) return 0;
  await sampleKeys(node, 200);
  return (keys * node.ledger.ordinaryMean) / SAMPLED_KEYS_SENT;
}

async function nextKeys(node: WatchedNode, sweep: Sweep, floor: number): Promise<ListedKey[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await sweep.next(floor);
    } catch (error) {
      if (attempt === ATTEMPTS)
        throw new UserError(`Lost ${node.member.address} during the walk: ${messageOf(error)}.`);
      await node.prober.pause(500);
    }
  }
}

/** Feeds the census, and says whether the walk reached the end. */
export async function walk(
  nodes: WatchedNode[],
  { census, exact, interrupt, onProgress, onKey }: WalkOptions,
): Promise<boolean> {
  const keysOf = (node: WatchedNode): number => node.reading?.keys || 1;
  const allKeys = sumOf(nodes, keysOf);
  let seen = 0;
  const walkNode = async (node: WatchedNode): Promise<boolean> => {
    const sweep = new Sweep(node.prober, { step: exact ? 0 : await stepFor(node) });
    const large = Math.max(LARGE_BYTES, (node.reading?.usedMemory ?? 0) * LARGE_SHARE);
    const largeSeen = new Set<string>();
    while (!sweep.done && !interrupt.aborted) {
      const before = sweep.progress;
      for (const swept of await nextKeys(node, sweep, census.sizeToBeat)) {
        if (swept.bytes >= large) {
          // SCAN may return a key twice, which matters only for a large one.
          if (largeSeen.size === largeSeen.add(`${swept.db} ${swept.key}`).size) continue;
          swept.bytes = (await measureClosely(node.prober, swept)) ?? swept.bytes;
        }
        const name = keyToBytes(swept.key);
        census.add(name, 0, name.length, swept.bytes, swept.weight, {
          node: node.member.address,
          db: swept.db,
          wholeName: swept.wholeName,
        });
        onKey(node, swept, name);
      }
      seen += (sweep.progress - before) * keysOf(node);
      onProgress(seen / allKeys);
    }
    if (sweep.refused)
      throw new UserError(
        `${node.member.address} does not let us walk its keys. Permit SCAN and MEMORY USAGE on all keys; see docs/access.md.`,
      );
    return sweep.done;
  };
  return (await Promise.all(nodes.map(walkNode))).every(Boolean);
}

async function describeAll(node: WatchedNode, keys: LargeKey[]): Promise<void> {
  const own = keys.filter((key) => key.node === node.member.address && !key.wholeName);
  const [first, second] = own;
  const standsAlone = first && first.bytes >= Math.max(LARGE_KEY_BYTES, STANDS_ALONE * (second?.bytes ?? 0));
  // A culprit's length is worth one use of it, unless that would keep it from being evicted.
  const culprit = standsAlone && node.reading?.maxmemoryPolicy === 'noeviction' ? first : undefined;
  for (const db of new Set(own.map((key) => key.db)))
    await addDetails(
      node.prober,
      own.filter((key) => key.db === db),
      (key) => key === culprit,
    );
}

export async function reportKeys(
  nodes: WatchedNode[],
  top: number,
  options: Pick<WalkOptions, 'interrupt' | 'onProgress'>,
): Promise<KeysReport> {
  const census = new Census(top);
  const totals = new Map(nodes.map((node) => [node, { node: node.member.address, keys: 0, bytes: 0 }]));
  const isWhole = await walk(nodes, {
    ...options,
    census,
    exact: false,
    onKey(node, { bytes, weight }) {
      const total = totals.get(node) ?? { keys: 0, bytes: 0 };
      total.keys += weight;
      total.bytes += bytes * weight;
    },
  });
  const result = census.result();
  await Promise.all(nodes.map((node) => describeAll(node, result.keys)));
  // The server's own count beats one that is scaled up from a sample.
  for (const [node, total] of isWhole && result.estimated ? totals : []) total.keys = node.reading?.keys ?? total.keys;
  return buildKeysReport(result, [...totals.values()], !isWhole);
}
