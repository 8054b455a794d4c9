// Each prefix's share without expiry on a live cluster. PTTL counts a keyspace hit, so only a sample is asked.
import { Census, type PrefixFacts } from '../model/keys/census.js';
import { keyToBytes } from '../model/keys/name.js';
import { dataMemory } from '../model/reading.js';
import type { Gate } from '../probes/gate.js';
import type { ListedKey } from '../probes/listing.js';
import { addExpiries } from '../probes/sizes.js';

const KEYS_ASKED = 2000;
const LONGEST_NAME = 1024;
/** A prefix needs so many keys in the sample, unless those are all that it has. */
const FEWEST_ASKED = 10;

/** Draws a node's keys with a chance in proportion to their size. */
export class ExpirySample {
  private readonly drawn: ListedKey[] = [];
  private readonly step: number;
  private carry = 0;

  constructor(private readonly gate: Gate) {
    this.step = (gate.reading.keys ?? 0) <= KEYS_ASKED ? 0 : dataMemory(gate.reading) / KEYS_ASKED;
  }

  offer(listed: ListedKey): void {
    const [step, bytes] = [this.step, listed.bytes * listed.weight];
    if (bytes === 0 || listed.key.length > LONGEST_NAME || listed.wholeName) return;
    if (bytes < step && (this.carry += bytes) < step) return;
    if (bytes < step) this.carry -= step;
    this.drawn.push({ ...listed, bytes: Math.max(bytes, step) });
  }

  /** Where all of a database's keys expire, or none does, INFO has said so already. */
  async addTo(census: Census): Promise<void> {
    for (const { index, keys, expires } of this.gate.reading.databases) {
      const [own, isMixed] = [this.drawn.filter(({ db }) => db === index), expires > 0 && expires < keys];
      for (const { key, bytes, ttlMs } of isMixed ? await addExpiries(this.gate, own) : own)
        census.add(keyToBytes(key), 0, key.length, bytes, 1, undefined, isMixed ? ttlMs !== undefined : expires > 0);
    }
  }
}

export async function withLastingShares(prefixes: PrefixFacts[], samples: ExpirySample[]): Promise<PrefixFacts[]> {
  const census = new Census(1);
  await Promise.all(samples.map((sample) => sample.addTo(census)));
  const asked = new Map(census.result(Infinity).prefixes.map((facts) => [facts.prefix, facts]));
  return prefixes.map((facts) => {
    const { keys = 0, lastingShare } = asked.get(facts.prefix) ?? {};
    return { ...facts, lastingShare: keys >= Math.min(FEWEST_ASKED, facts.keys) ? lastingShare : undefined };
  });
}
