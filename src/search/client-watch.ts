// What is known of a node's clients. Its searches share each look.
import type { Channel, ClientConnection, ClientCounts } from '../model/clients.js';
import { listChannels } from '../probes/channels.js';
import { listClients, listClientsById } from '../probes/clients.js';
import type { Gate } from '../probes/gate.js';

const BETWEEN_LOOKS_MS = 1000;
const [FRESH_MS, SHORTEST_FRESH_MS] = [60_000, 5000];
/** A look that took long rests for this many times as long. */
const REST_TIMES = 10;

function withRates(now: ClientConnection, before: ClientConnection, seconds: number): ClientConnection {
  const rate = (counter: keyof ClientCounts): number =>
    Math.max(0, (now.totals?.[counter] ?? 0) - (before.totals?.[counter] ?? 0)) / seconds;
  return {
    ...now,
    weight: before.weight,
    lastCommands: [...before.lastCommands, ...now.lastCommands],
    rates: { commands: rate('commands'), bytesIn: rate('bytesIn'), bytesOut: rate('bytesOut') },
  };
}

export class ClientWatch {
  private seen: { connections?: ClientConnection[]; channels?: Channel[] } = {};
  private dueAt = -Infinity;
  private looking?: Promise<void>;

  constructor(
    private readonly gate: Gate,
    private readonly rateWindowMs: number,
  ) {}

  /** What an earlier skew saw is no evidence for this one. */
  get current(): ClientWatch['seen'] {
    if (!this.looking && this.gate.clock.now() > this.dueAt + FRESH_MS) this.seen = {};
    return this.seen;
  }

  /** Looks again, if that is due. */
  refresh(): Promise<void> {
    if (this.gate.clock.now() >= this.dueAt) this.looking ??= this.look().finally(() => (this.looking = undefined));
    return this.looking ?? Promise.resolve();
  }

  private async look(): Promise<void> {
    const { gate } = this;
    const startedAt = gate.clock.now();
    this.seen = { channels: await listChannels(gate), connections: await this.timeConnections() };
    const freshMs = Math.min(FRESH_MS, Math.max(SHORTEST_FRESH_MS, this.rateWindowMs));
    this.dueAt = startedAt + Math.max(freshMs, REST_TIMES * (gate.clock.now() - startedAt - BETWEEN_LOOKS_MS));
  }

  /** Rates need a second look, where the server counts for each connection. */
  private async timeConnections(): Promise<ClientConnection[] | undefined> {
    const { gate } = this;
    const [startedAt, first] = [gate.clock.now(), await listClients(gate)];
    if (!first?.some(({ totals }) => totals)) return first;
    const firstAt = (startedAt + gate.clock.now()) / 2;
    await gate.pause(BETWEEN_LOOKS_MS);
    const ids = first.map(({ id }) => id);
    const [againAt, second] = [gate.clock.now(), await listClientsById(gate, ids)];
    const seconds = ((againAt + gate.clock.now()) / 2 - firstAt) / 1000;
    const latest = new Map(second?.map((now) => [now.id, now]));
    return first.map((before) => withRates(latest.get(before.id) ?? before, before, seconds));
  }
}
