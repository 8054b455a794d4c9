import type { Endpoint } from '../model/address.js';
import { type Clock, within } from '../model/clock.js';
import { UserError } from '../model/errors.js';
import type { Reading } from '../model/reading.js';
import { Connection } from './connection.js';
import { parseInfo } from './info.js';
import { NOT_REDIS } from './problems.js';
import { asNumber, asText, Refusal, type Reply, type Request } from './reply.js';
import { noUsage, type Usage } from './session.js';
import { throughProxy } from './tair.js';
import { type Member, textReply } from './topology.js';

const PROBE_TIMEOUT_MS = 10_000;
const NOT_THROUGH_PROXY = new Refusal('ERR not available through a proxy');
type Purpose = 'scrapes' | 'probes';

/** The way to one node. Scrapes and probes have a connection each, so that neither waits for the other. */
export class NodeLink {
  readonly usage = noUsage();
  readonly scrapes: Connection;
  /** The node as last read, by a scrape or for a probe. It stays while the node is down. */
  reading = parseInfo('');
  readAt = -Infinity;
  private readonly probes: Connection;
  private readonly borrowed = new Set<Connection>();
  private readonly setup: Request[];
  private readonly proxyIndex?: number;

  constructor(
    endpoint: Endpoint,
    member: Member,
    timeoutMs: number,
    private readonly clock: Clock,
  ) {
    [this.proxyIndex, this.scrapes] = [member.proxyIndex, new Connection(endpoint, timeoutMs, this.usage)];
    this.setup = member.cluster ? [['READONLY']] : [];
    const setup: Request[] = this.isProxied ? this.setup : [['CLIENT', 'NO-TOUCH', 'ON'], ...this.setup];
    this.probes = new Connection(endpoint, Math.max(PROBE_TIMEOUT_MS, timeoutMs), this.usage, setup);
  }

  get isProxied(): boolean {
    return this.proxyIndex !== undefined;
  }

  /** The node's state, and our own share in its counters at that moment. */
  async read(purpose: Purpose = 'scrapes'): Promise<{ reading: Reading; own: Usage }> {
    await this[purpose].open();
    // INFO counts its own request, but not its own reply.
    const { bytesOut } = this.usage;
    const [info, size] = await this.send(purpose, [['INFO'], ['DBSIZE']]);
    const reading = parseInfo(textReply(this.isProxied ? 'IINFO' : 'INFO', info));
    if ((reading.usedMemory ?? reading.version) === undefined) throw new UserError(NOT_REDIS);
    reading.keys ??= asNumber(size);
    [this.reading, this.readAt] = [reading, this.clock.now()];
    return { reading, own: { ...this.usage, bytesOut } };
  }

  async send(purpose: Purpose, requests: readonly Request[]): Promise<Reply[]> {
    const index = this.proxyIndex;
    if (index === undefined) return this[purpose].send(requests);
    const translated = requests.map((request) => throughProxy(request, index));
    const replies = (await this[purpose].send(translated.filter((request) => request !== undefined))).values();
    return translated.map((request) => (request ? (replies.next().value ?? null) : NOT_THROUGH_PROXY));
  }

  /** Connects ahead of a probe, so that connecting is not taken for its cost. Says whether reads leave idle times alone. */
  async prepareProbe(): Promise<{ noTouch: boolean }> {
    await this.probes.open();
    return { noTouch: !this.isProxied && asText(this.probes.setupReplies[0]) === 'OK' };
  }

  /**
   * Writes raw commands on a connection of their own, until the server closes it, `onData` declines or time is up.
   * `prepare` may use that connection and a second one first, and may call it off.
   */
  async stream(
    text: string,
    milliseconds: number,
    onData: (chunk: Buffer) => boolean,
    prepare?: (own: Connection, second: Connection) => Promise<boolean>,
  ): Promise<void> {
    const [connection, second] = this.borrow(2, milliseconds, []) as [Connection, Connection];
    try {
      const session = await connection.open();
      if (prepare && !(await prepare(connection, second))) return;
      const feed = session.stream(text, (chunk) => {
        if (!onData(chunk)) connection.close();
      });
      await within(milliseconds, feed, () => {});
    } finally {
      this.release([connection, second]);
    }
  }

  /** Further connections, which are made when they are first used. */
  borrow(count: number, timeoutMs = PROBE_TIMEOUT_MS, setup = this.setup): Connection[] {
    const made = Array.from(
      { length: count },
      () => new Connection(this.scrapes.endpoint, timeoutMs, this.usage, setup),
    );
    for (const connection of made) this.borrowed.add(connection);
    return made;
  }

  release(connections: Connection[]): void {
    for (const connection of connections) {
      connection.close();
      this.borrowed.delete(connection);
    }
  }

  close(): void {
    for (const connection of [this.scrapes, this.probes, ...this.borrowed]) connection.close();
  }
}
