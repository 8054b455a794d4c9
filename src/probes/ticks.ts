// Times the first use of keys after a tick of the LRU clock. At the tick every idle time becomes 1 or more, and it
// falls to 0 at the key's next use.
import { takesKeys } from '../model/commands.js';
import { sumOf } from '../model/compare.js';
import type { CommandRates } from '../model/reading.js';
import { byDatabase, type Place } from '../model/subject.js';
import type { Poll, Wait } from '../model/traffic.js';
import { parseCommandStats, parseLruClock } from '../redis/info.js';
import { asNumber, asText, type Request } from '../redis/reply.js';
import { asArgument, inOneRead } from './ask.js';
import type { Gate, Send } from './gate.js';
import { CRON_MS, TICK_MS, TickTimer } from './tick-timer.js';

/** Between looks: while the tick is due, and where it is late or nothing says when it is. */
const [DUE_MS, OVERDUE_MS] = [2, 10];
/** So many looks follow each other at once, where the tick is expected and after it. */
const [QUICK_LOOKS_BEFORE, QUICK_LOOKS_AFTER] = [16, 3];
/** After those, a look comes each millisecond for so long, and then ever more seldom. */
const [STEADY_MS, SLOWING] = [12, 1.5];
/** When the keys that are not in every look are looked at. Those that are looked at once join at the third. */
const SELDOM_MS = [12, 40, 130, 420];
const ONCE_MS = 130;
const REQUEST_BYTES = 50;
const OUR_COMMAND = /^(object|memory|type)/;

export interface Watched<T> {
  always: T[];
  seldom: T[];
  once: T[];
  /** The keys in `once` wait until the clients have made so many calls, since a pause would make them all look cold. */
  leastCalls: number;
}

interface Look<T> {
  at: number;
  clock?: number;
  stats: string;
  idle: Map<T, number | undefined>;
}

/** One write, which the server reads and runs in one piece. */
async function look<T extends Place>(gate: Gate, send: Send, keys: T[]): Promise<Look<T> | undefined> {
  const requests: Request[] = [
    ['INFO', 'server'],
    ['INFO', 'commandstats'],
  ];
  const places = new Map<T, number>();
  for (const [db, own] of byDatabase(keys)) {
    if (db !== 0) requests.push(['SELECT', db]);
    for (const place of own) places.set(place, requests.push(['OBJECT', 'IDLETIME', asArgument(place.key)]) - 1);
    if (db !== 0) requests.push(['SELECT', 0]);
  }
  const sentAt = gate.clock.now();
  const { replies } = (await send(requests)) ?? {};
  if (!replies) return undefined;
  const idle = new Map([...places].map(([place, index]) => [place, asNumber(replies[index])]));
  const [server = '', stats = ''] = replies.slice(0, 2).map(asText);
  return { at: (sentAt + gate.clock.now()) / 2, clock: parseLruClock(server), stats, idle };
}

function commandsBetween(first: CommandRates, { stats }: Look<unknown>): CommandRates {
  const commands: CommandRates = new Map();
  for (const [name, { calls, seconds }] of parseCommandStats(stats)) {
    const was = first.get(name) ?? { calls: 0, seconds: 0 };
    if (calls > was.calls && takesKeys(name) && !OUR_COMMAND.test(name))
      commands.set(name, { calls: calls - was.calls, seconds: seconds - was.seconds });
  }
  return commands;
}

/** A key that no longer exists maps to nothing. */
function waitsOf<T>(looks: Look<T>[], lead: number, always: T[]): Map<T, Wait | undefined> {
  const [start = 0, counts] = [looks[0]?.at, parseCommandStats(looks[0]?.stats ?? '')];
  const polls = looks.map((one): Poll => ({
    seconds: (one.at - start) / 1000,
    commands: commandsBetween(counts, one),
  }));
  const waits = new Map<T, Wait | undefined>();
  for (const [index, { idle }] of looks.entries()) {
    for (const [place, seconds] of idle) {
      const wait = waits.get(place) ?? { lead, end: always.includes(place) ? polls.at(-1) : undefined };
      wait[seconds === 0 ? 'after' : 'before'] = polls[index];
      waits.set(place, seconds === undefined ? undefined : wait);
    }
  }
  return waits;
}

export class Ticks {
  private readonly timer: TickTimer;

  constructor(private readonly gate: Gate) {
    this.timer = new TickTimer(gate);
  }

  /** Watches the next tick. Gives nothing if the server does not show its clock or idle times. */
  async watch<T extends Place>(watched: Watched<T>): Promise<Map<T, Wait | undefined> | undefined> {
    return this.timer.atNextTurn('idle_time', async (send) => {
      const [always = []] = inOneRead(watched.always, REQUEST_BYTES);
      const seldom = [...watched.always.slice(always.length), ...watched.seldom];
      const tick = await this.firstLook(send, always);
      const looks = tick && (await this.follow(send, tick.first, { ...watched, always, seldom }));
      return looks && waitsOf(looks, tick.lead, tick.first.idle.size > 0 ? always : []);
    });
  }

  private async firstLook<T extends Place>(
    send: Send,
    keys: T[],
  ): Promise<{ first: Look<T>; lead: number } | undefined> {
    const [{ gate, timer }, startedAt] = [this, this.gate.clock.now()];
    let quick = 0;
    return timer.awaitTick(await look(gate, send, []), startedAt + 3 * TICK_MS, async () => {
      // A tick that came before the first look is met again a second later.
      const isDue = (gate.clock.now() - startedAt + CRON_MS) % TICK_MS < 3 * CRON_MS;
      const isExpected = Math.abs(gate.clock.now() - timer.expectedAt) < 2 * DUE_MS && quick++ < QUICK_LOOKS_BEFORE;
      if (!isExpected) await gate.pause(isDue ? DUE_MS : OVERDUE_MS);
      return look(gate, send, isDue ? keys : []);
    });
  }

  private async follow<T extends Place>(send: Send, first: Look<T>, watched: Watched<T>): Promise<Look<T>[]> {
    const { gate } = this;
    const [looks, settled] = [[first], new Set<T>()];
    const settle = ({ idle }: Look<T>): void => idle.forEach((seconds, place) => seconds || settled.add(place));
    const unused = (keys: T[]): T[] => keys.filter((place) => !settled.has(place));
    const elapsed = (): number => gate.clock.now() - first.at;
    const calls = (): number =>
      sumOf(commandsBetween(parseCommandStats(first.stats), looks.at(-1) ?? first).values(), 'calls');
    const lookAt = async (keys: T[]): Promise<boolean> => {
      for (const part of inOneRead(unused(keys), REQUEST_BYTES)) {
        const one = await look(gate, send, part);
        if (!one || one.clock !== first.clock) return false;
        looks.push(one);
        settle(one);
      }
      return true;
    };
    settle(first);
    let { once } = watched;
    for (const dueMs of SELDOM_MS) {
      while (unused(watched.always).length > 0 && elapsed() * SLOWING < dueMs + STEADY_MS / 2) {
        if (looks.length > QUICK_LOOKS_AFTER) await gate.pause(elapsed() < STEADY_MS ? 1 : elapsed() * (SLOWING - 1));
        if (!(await lookAt(watched.always))) return looks;
      }
      if (elapsed() < dueMs) await gate.pause(dueMs - elapsed());
      if (!(await lookAt([...watched.always, ...watched.seldom]))) return looks;
      if (dueMs < ONCE_MS || once.length === 0 || calls() < watched.leastCalls) continue;
      if (!(await lookAt(once))) return looks;
      once = [];
    }
    return looks;
  }
}
