import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf } from '../../../src/model/errors.js';
import { slotOf } from '../../../src/model/keys/slot.js';
import type { Cluster } from '../redis.js';

/** As many as ioredis follows. */
const MOST_REDIRECTS = 16;
const LANES = 8;
const LONGEST_MS = 10 * 60_000;
/** What a shell, or the quoting of redis-cli, could take for its own. One character is one byte. */
export const AWKWARD_NAMES = ['plain', '\0\xff\xfe', 'a b\n\r\t', '","', "'$(x)`*", '\\', '\\x41\\"', '1) "', ''];

/** A cluster client that follows MOVED and ASK, writes under the given hash tags, and remembers what was acknowledged. */
export class Writer {
  writes = 0;
  asks = 0;
  readonly errors: string[] = [];
  /** Replies and final values that a lost or a revived write would explain. */
  readonly wrong: string[] = [];
  private readonly expected = new Map<string, string | null>();
  private readonly clients: Map<number, Redis>;
  private readonly ports: number[];
  private readonly lanes: Promise<void>[];
  private endsAt = performance.now() + LONGEST_MS;

  constructor(cluster: Cluster, tags: string[]) {
    this.clients = new Map(cluster.servers.map(({ port, client }) => [port, client.duplicate().on('error', () => {})]));
    this.ports = cluster.owners.map(({ port }) => port);
    this.lanes = Array.from({ length: LANES }, (_, lane) => this.write(lane, tags));
  }

  /** Stops writing, and reads back all that was written, and the keys that were there before. */
  async finish(planted: Map<string, string>): Promise<void> {
    this.endsAt = 0;
    await Promise.all(this.lanes);
    const entries = [...planted, ...this.expected];
    for (let at = 0; at < entries.length; at += 500)
      await Promise.all(entries.slice(at, at + 500).map(([key, value]) => this.expect(value, 'GET', key)));
    for (const client of this.clients.values()) client.disconnect();
  }

  private async write(lane: number, tags: string[]): Promise<void> {
    for (let n = lane; performance.now() < this.endsAt; n += LANES) {
      const tag = tags[Math.floor(n / LANES + lane * 7) % tags.length];
      const key = `${tag}:${n}:${AWKWARD_NAMES[n % AWKWARD_NAMES.length]}`;
      for (const count of ['1', '2', '3']) await this.expect(count, 'INCR', key);
      if (n % 3 === 0) await this.expect('1', 'DEL', key);
      this.expected.set(key, n % 3 === 0 ? null : '3');
      await this.expect('OK', 'SET', `${key}:expiring`, '1', 'PX', '5');
      // One key a tag is written throughout, so it is written before, while and after it moves.
      const lasting = `${tag}:lane${lane}`;
      const total = `${Number(this.expected.get(lasting) ?? 0) + 1}`;
      await this.expect(total, 'INCR', lasting);
      this.expected.set(lasting, total);
      await sleep(2);
    }
  }

  private async expect(wanted: string | null, command: string, key: string, ...more: string[]): Promise<void> {
    try {
      const reply = await this.send(command, Buffer.from(key, 'latin1'), more);
      if (command !== 'GET') this.writes++;
      if ((reply === null ? null : `${reply}`) !== wanted)
        this.wrong.push(`${command} ${JSON.stringify(key.slice(0, 80))} gave ${reply}, not ${wanted}`);
    } catch (error) {
      this.errors.push(messageOf(error));
    }
  }

  private async send(command: string, key: Buffer, more: string[]): Promise<string | number | null> {
    const slot = slotOf(key);
    let [port, isAsking] = [this.ports[slot] as number, false];
    for (let redirects = 0; ; redirects++) {
      const client = this.clients.get(port) as Redis;
      try {
        const replies = await Promise.all([isAsking && client.call('ASKING'), client.call(command, key, ...more)]);
        return replies[1] as string | number | null;
      } catch (error) {
        const [, kind, to] = /^(MOVED|ASK) \d+ .*:(\d+)$/.exec(messageOf(error)) ?? [];
        if (kind === undefined || redirects === MOST_REDIRECTS) throw error;
        [port, isAsking] = [Number(to), kind === 'ASK'];
        if (isAsking) this.asks++;
        else this.ports[slot] = port;
      }
    }
  }
}
