// A scan of every key of several nodes at once, for `keys` and `plan`.
import { sumOf } from '../model/compare.js';
import { messageOf, UserError } from '../model/errors.js';
import { buildKeysReport, type KeysReport } from '../model/keys-report.js';
import { Census, type LargeKey } from '../model/keys/census.js';
import { keyToBytes } from '../model/keys/name.js';
import type { Attendance } from '../model/settings.js';
import type { ListedKey } from '../probes/listing.js';
import { Scan } from '../probes/scan.js';
import { addDetails, measureClosely } from '../probes/sizes.js';
import { LARGE_KEY_BYTES } from '../probes/slow-keys.js';
import { ExpirySample, withLastingShares } from './expiries.js';
import { sampleKeys } from './measure.js';
import type { SearchedNode } from './searched-node.js';

/** Up to here every key is sent to us, and totals are exact. */
const MOST_KEYS_SENT = 100_000;
const SAMPLED_KEYS_SENT = 20_000;
/** Keys from this size, and this part of their node, are sized closely. */
const [LARGE_BYTES, LARGE_SHARE] = [64 * 1024, 0.001];
/** A node's largest key is a culprit where it is this many times the next. */
const STANDS_ALONE = 10;
const ATTEMPTS = 3;

interface ScanOptions extends Attendance {
  census: Census;
  /** Send every key, however many there are. */
  exact: boolean;
  onKey: (node: SearchedNode, key: ListedKey) => void;
}

async function stepFor(node: SearchedNode): Promise<number> {
  const keys = node.reading.keys ?? 0;
  if (keys <= MOST_KEYS_SENT) return 0;
  await sampleKeys(node, 200);
  return (keys * node.ledger.ordinaryKeyBytes) / SAMPLED_KEYS_SENT;
}

async function nextKeys(node: SearchedNode, scan: Scan, floor: number): Promise<ListedKey[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await scan.next(floor);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (attempt === ATTEMPTS) throw new UserError(`Lost ${node.address} during the scan: ${messageOf(error)}.`);
      await node.gate.pause(500);
    }
  }
}

/** Feeds the census, and says whether the scan reached the end. */
export async function scanAll(
  nodes: SearchedNode[],
  { census, exact, interrupt, onProgress, onKey }: ScanOptions,
): Promise<boolean> {
  const keysOf = (node: SearchedNode): number => node.reading.keys || 1;
  const allKeys = sumOf(nodes, keysOf);
  let seen = 0;
  const scanNode = async (node: SearchedNode): Promise<boolean> => {
    const scan = new Scan(node.gate, { step: exact ? 0 : await stepFor(node) });
    const large = Math.max(LARGE_BYTES, (node.reading.usedMemory ?? 0) * LARGE_SHARE);
    const largeSeen = new Set<string>();
    while (!scan.done && !interrupt.aborted) {
      const before = scan.progress;
      for (const listed of await nextKeys(node, scan, census.sizeToBeat)) {
        if (listed.bytes >= large) {
          // SCAN may return a key twice, which matters only for a large one.
          if (largeSeen.size === largeSeen.add(`${listed.db} ${listed.key}`).size) continue;
          listed.bytes = (await measureClosely(node.gate, listed)) ?? listed.bytes;
        }
        const name = keyToBytes(listed.key);
        const { bytes, weight, db, wholeName } = listed;
        census.add(name, 0, name.length, bytes, weight, { node: node.address, db, wholeName });
        onKey(node, listed);
      }
      seen += (scan.progress - before) * keysOf(node);
      onProgress(seen / allKeys);
    }
    if (scan.refused)
      throw new UserError(
        `${node.address} does not let us scan its keys. Permit SCAN and MEMORY USAGE on all keys; see docs/access.md.`,
      );
    return scan.done;
  };
  return (await Promise.all(nodes.map(scanNode))).every(Boolean);
}

async function describeAll(node: SearchedNode, keys: LargeKey[]): Promise<void> {
  const own = keys.filter((key) => key.node === node.address && !key.wholeName);
  const [first, second] = own;
  const standsAlone = first && first.bytes >= Math.max(LARGE_KEY_BYTES, STANDS_ALONE * (second?.bytes ?? 0));
  // A culprit's length is worth one use of it, unless that would keep it from being evicted.
  const culprit = standsAlone && node.reading.maxmemoryPolicy === 'noeviction' ? first : undefined;
  await addDetails(node.gate, own, (key) => key === culprit);
}

export async function reportKeys(nodes: SearchedNode[], top: number, options: Attendance): Promise<KeysReport> {
  const census = new Census(top);
  const totals = new Map(nodes.map((node) => [node, { node: node.address, keys: 0, bytes: 0 }]));
  const expiries = new Map(nodes.map((node) => [node, new ExpirySample(node.gate)]));
  const isWhole = await scanAll(nodes, {
    ...options,
    census,
    exact: false,
    onKey(node, listed) {
      const { bytes, weight } = listed;
      expiries.get(node)?.offer(listed);
      const total = totals.get(node) ?? { keys: 0, bytes: 0 };
      total.keys += weight;
      total.bytes += bytes * weight;
    },
  });
  const result = census.result();
  result.prefixes = await withLastingShares(result.prefixes, [...expiries.values()]);
  await Promise.all(nodes.map((node) => describeAll(node, result.keys)));
  // The server's own count beats one that is scaled up from a sample.
  for (const [node, total] of isWhole && result.estimated ? totals : []) total.keys = node.reading.keys ?? total.keys;
  return buildKeysReport(result, [...totals.values()], !isWhole);
}
