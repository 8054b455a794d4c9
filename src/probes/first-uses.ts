// Counts the clients' commands from a tick of the LRU clock to the first use of keys. On a saturated node one turn of the
// event loop runs hundreds, so only a look that lands between two clients of the first turn tells the busiest keys apart.
import type { Place } from '../model/subject.js';
import type { Gap, Gaps } from '../model/traffic.js';
import type { Connection } from '../redis/connection.js';
import { asList, asText, type Reply, type Request } from '../redis/reply.js';
import { asArgument, inOneRead } from './ask.js';
import { COMMANDS_OF_GATE, type Gate, type Send } from './gate.js';
import { TICK_MS, TickTimer } from './tick-timer.js';

/** Gives the count of commands and the clock, and once that is no longer ARGV[1], a digit for each key: 1 if it was used. */
const SCRIPT = `
local commands = redis.call('INFO', 'stats'):match('total_commands_processed:(%d+)')
local clock, used = redis.call('INFO', 'server'):match('lru_clock:(%d+)'), {}
if clock ~= ARGV[1] then
  for i = 2, #ARGV do used[i - 1] = (redis.call('OBJECT', 'IDLETIME', ARGV[i]) or 1) == 0 and 1 or 0 end
end
return {commands, clock, table.concat(used)}`;
const [COMMANDS_A_LOOK, SECONDS_A_LOOK, SECONDS_A_KEY, FRAME_BYTES] = [3, 30e-6, 1e-6, 10];

export const MOST_CLOSELY = 40;
/**
 * A server takes its clients in the order in which they became ready, so a connection that always has a request moves to
 * the front within a few turns. Some are busy at a time, and one after another is replaced by one that begins at the back.
 */
const [CONNECTIONS, BUSY_AT_ONCE, LOOKS_IN_PLACE, LOOKS_A_NAP] = [12, 6, 6, 2];
const CONNECTION_BYTES = 64 * 1024;
/** Close looks begin this long before the tick is expected, and give way to slow ones after so many. */
const [LEAD_MS, MOST_LOOKS, MOST_UNANSWERED, LOOKS_AFTER_TICK] = [8, 500, 48, 12];
const SLOW_MS = 2;
/** A skew may end in the midst of a race, and then nobody says so. */
const ABANDONED_MS = 20_000;

interface Look {
  commands: number;
  clock: string;
  used: string;
}

function lookOf(reply: Reply | undefined): Look | undefined {
  const [commands, clock, used] = asList(reply).map(asText);
  return clock === undefined || used === undefined ? undefined : { commands: Number(commands), clock, used };
}

/** In the order in which the server ran them, with the clients' commands since the first. */
function inOrder(looks: Look[], commandsBeside = 0): Look[] {
  const sorted = looks.toSorted((a, b) => a.commands - b.commands);
  let ours = sorted[0]?.commands ?? 0;
  return sorted.map((look) => {
    const commands = look.commands - ours;
    ours += COMMANDS_A_LOOK + commandsBeside + look.used.length;
    return { ...look, commands };
  });
}

function gapOf(looks: Look[], index: number): Gap | undefined {
  const at = looks.findIndex(({ used }) => used[index] === '1');
  if (at === 0) return undefined;
  const [unused = 0, usedBy] = [looks.at(at < 0 ? -1 : at - 1)?.commands, looks[at]?.commands];
  return { unused: Math.max(0, unused), usedWithin: usedBy === undefined ? undefined : Math.max(1, usedBy - unused) };
}

function laneOf(look: number): number {
  const [place, replaced] = [look % BUSY_AT_ONCE, Math.floor(look / LOOKS_IN_PLACE)];
  return (place + BUSY_AT_ONCE * Math.floor((replaced + place) / BUSY_AT_ONCE)) % CONNECTIONS;
}

/** Its methods give nothing if the node does not allow this, and no gaps if they have missed the tick. */
export class FirstUses {
  private readonly timer: TickTimer;
  private lanes?: Connection[];
  private volleys = 0;

  constructor(private readonly gate: Gate) {
    this.timer = new TickTimer(gate);
  }

  /** Looks at each key once, as soon after the tick as it can. */
  sweep<T extends Place>(keys: T[]): Promise<Map<T, Gap> | undefined> {
    return this.atNextTurn(async (send, clock) => {
      const [parts, first] = [inOneRead(keys, FRAME_BYTES), await this.firstLook(send, clock)];
      const looks: Look[] = first ? [first] : [];
      for (const part of first ? parts : []) {
        const look = await this.look(send, clock, part);
        if (!look || look.clock !== first?.clock) break;
        looks.push(look);
      }
      const [, ...ofParts] = inOrder(looks, COMMANDS_OF_GATE);
      const unusedIn = ({ commands, used }: Look, at: number): [T, Gap][] =>
        (parts[at] ?? []).flatMap((key, index) => (used[index] === '0' ? [[key, { unused: commands }]] : []));
      return new Map(ofParts.flatMap(unusedIn));
    });
  }

  /** Looks at a few keys many times around the tick. */
  async closely<T extends Place>(all: T[]): Promise<Gaps<T> | undefined> {
    const [keys = []] = inOneRead(all, FRAME_BYTES * BUSY_AT_ONCE);
    const { gate, timer } = this;
    const hasRoom = gate.headroom.spareBytes >= CONNECTIONS * CONNECTION_BYTES;
    if (!hasRoom || gate.reading.freeConnections < 10 * CONNECTIONS) return undefined;
    return this.atNextTurn(async (send, clock) => {
      const hasCome = await this.firstLook(send, clock, timer.expectedAt - LEAD_MS);
      const looks = hasCome ? [] : inOrder(await this.volley(clock, keys));
      if (!hasCome && looks.length === 0) await this.firstLook(send, clock);
      return new Map(looks.length > 0 ? keys.map((key, index) => [key, gapOf(looks, index)]) : []);
    });
  }

  close(): void {
    this.gate.link.release(this.lanes ?? []);
    this.lanes = undefined;
  }

  private request(clock: string, keys: Place[]): Request {
    return [this.gate.permissions.evalCommand ?? '', SCRIPT, 0, clock, ...keys.map(({ key }) => asArgument(key))];
  }

  private async atNextTurn<R>(work: (send: Send, clock: string) => Promise<R>): Promise<R | undefined> {
    const { gate } = this;
    if (gate.mainDb !== 0 || !gate.permissions.evalCommand) return undefined;
    return this.timer.atNextTurn('first_uses', async (send) => {
      const clock = (await this.look(send, '', []))?.clock;
      return clock === undefined ? undefined : work(send, clock);
    });
  }

  private async look(send: Send, clock: string, keys: Place[]): Promise<Look | undefined> {
    const look = lookOf((await send([this.request(clock, keys)]))?.replies[0]);
    this.book(look);
    return look;
  }

  private book(look: Look | undefined): void {
    const keys = look?.used.length ?? 0;
    // The link has counted the script itself.
    this.gate.link.usage.commands += COMMANDS_A_LOOK - 1 + keys;
    this.gate.hits += keys;
  }

  /** Gives the first look after the tick, unless `until` comes before it. */
  private async firstLook(send: Send, clock: string, until = Infinity): Promise<Look | undefined> {
    const [{ gate, timer }, at] = [this, this.gate.clock.now()];
    const tick = await timer.awaitTick({ at, clock }, Math.min(until, at + 2 * TICK_MS), async () => {
      await gate.pause(Math.max(0, Math.min(SLOW_MS, until - gate.clock.now())));
      const look = await this.look(send, clock, []);
      return look && { ...look, at: gate.clock.now() };
    });
    return tick?.first;
  }

  /** Sends looks without waiting for their replies. Gives those that came after the tick. */
  private async volley(clock: string, keys: Place[]): Promise<Look[]> {
    const { gate, timer } = this;
    const lanes = (this.lanes ??= gate.link.borrow(CONNECTIONS));
    const own = ++this.volleys;
    gate.pause(ABANDONED_MS).then(
      () => own === this.volleys && this.close(),
      () => {},
    );
    await Promise.all(lanes.map((lane) => lane.open()));
    const [request, sent, looks] = [this.request(clock, keys), [] as Promise<void>[], [] as Look[]];
    let [answered, tickedAt] = [0, Infinity];
    const take = async (lane: Connection, at: number): Promise<void> => {
      const look = lookOf((await lane.send([request]).finally(() => answered++))[0]);
      this.book(look);
      gate.charge(SECONDS_A_LOOK + (look?.used.length ?? 0) * SECONDS_A_KEY);
      if (!look || look.clock === clock) return;
      tickedAt = Math.min(tickedAt, at);
      looks.push(look);
    };
    const endsAt = gate.clock.now() + TICK_MS / 10;
    while (sent.length < MOST_LOOKS && looks.length < LOOKS_AFTER_TICK && gate.clock.now() < endsAt) {
      for (let left = LOOKS_A_NAP; left > 0 && sent.length - answered < MOST_UNANSWERED; left--)
        sent.push(take(lanes[laneOf(sent.length)]!, gate.clock.now()).catch(() => {}));
      await gate.clock.nap();
    }
    await Promise.all(sent);
    if (looks.length > 0) timer.note(tickedAt);
    return looks;
  }
}
