// A scripted node under simulated traffic, with an LRU clock that ticks in its cron and with LFU counters.
import { Dice } from '../../scripts/lab/dice.js';
import { Relatives } from '../../src/model/keys/masking/relatives.js';
import { Refusal } from '../../src/redis/reply.js';
import { SearchedNode } from '../../src/search/searched-node.js';
import { worker } from './evidence.js';
import { scriptedNode } from './scripted-node.js';

const SECONDS_PER_CALL = 10e-6;

/**
 * A flow is `{ keys, rate }`, with a `command`, a key's `bytes` and `type`, and its `reply` and `seconds` a call. With
 * `everyMs` its calls come in batches, and otherwise at random. With `zipf` the first keys are the busiest.
 */
export function simulatedNode(
  flows,
  { seed = 1, policy = 'noeviction', count = 5, isForked = () => false, hasTime = true, cronMs = 100.6 } = {},
) {
  const dice = new Dice(seed);
  const [entries, stats, shared] = [new Map(), new Map(), { usedAt: -100 }];
  const all = flows.map((flow) => ({
    command: 'get',
    bytes: 100,
    type: 'string',
    seconds: 1e-6,
    dueAt: flow.phaseMs ?? 0,
    ...flow,
  }));
  for (const { keys, bytes, type, isShared, isAbsent } of all)
    for (const key of isAbsent ? [] : keys)
      entries.set(key, { bytes, type, count, use: isShared ? shared : { usedAt: -100 } });
  const names = [...entries.keys()];
  const clockAt = (ms) => Math.floor((Math.floor(ms / cronMs) * cronMs) / 1000);
  const countOf = (entry, ms) => entry.count - (Math.floor(ms / 60_000) - (entry.minute ?? 0));
  function call(flow, ms) {
    const { keys, zipf, command, seconds } = flow;
    const entry = entries.get(
      keys[Math.floor(zipf ? (keys.length + 1) ** dice.next() - 1 : keys.length * dice.next())],
    );
    const [calls, time] = stats.get(command) ?? [0, 0];
    stats.set(command, [calls + 1, time + seconds]);
    if (!entry || isForked(ms)) return;
    const now = countOf(entry, ms);
    Object.assign(entry, {
      count: now + Number(now < 255 && dice.chance(1 / (Math.max(0, now - 5) * 10 + 1))),
      minute: Math.floor(ms / 60_000),
    });
    entry.use.usedAt = Math.max(entry.use.usedAt, clockAt(ms));
  }
  function runUntil(ms) {
    for (const flow of all) {
      for (
        ;
        flow.rate > 0 && flow.dueAt <= ms;
        flow.dueAt += flow.everyMs ?? (-1000 * Math.log(1 - dice.next())) / flow.rate
      ) {
        const calls = flow.everyMs ? Math.floor((flow.rate * flow.everyMs) / 1000 + dice.next()) : 1;
        for (let n = 0; n < calls; n++) call(flow, flow.dueAt);
      }
    }
  }
  const answers = {
    SCAN([, cursor, , asked]) {
      const end = Number(cursor) + asked;
      return [end >= names.length ? '0' : `${end}`, names.slice(Number(cursor), end)];
    },
    MEMORY: ([, , key]) => entries.get(key)?.bytes ?? null,
    TYPE: ([, key]) => entries.get(key)?.type ?? 'none',
    OBJECT([, subcommand, key]) {
      const entry = entries.get(key);
      if (!entry) return null;
      if (subcommand === 'REFCOUNT') return entry.use === shared ? 2 ** 31 - 1 : 1;
      return subcommand === 'FREQ' ? countOf(entry, clock.time) : clockAt(clock.time) - entry.use.usedAt;
    },
  };
  const scripted = scriptedNode(
    (request) => (
      runUntil(clock.time),
      answers[request[0]]?.(request) ?? (answers[request[0]] ? null : new Refusal('ERR unknown'))
    ),
    '',
    0.02,
  );
  const { clock, gate } = scripted;
  Object.defineProperty(scripted, 'info', {
    get() {
      runUntil(clock.time);
      const lines = Array.from(
        stats,
        ([name, [calls, time]]) => `cmdstat_${name}:calls=${calls},usec=${Math.round(time * 1e6)}`,
      );
      const state = [
        `lru_clock:${clockAt(clock.time)}`,
        `maxmemory_policy:${policy}`,
        hasTime ? `server_time_usec:${Math.round(clock.time * 1000)}` : '',
        `rdb_bgsave_in_progress:${Number(isForked(clock.time))}`,
      ];
      return [...state, ...lines, '# Keyspace', `db0:keys=${names.length},expires=0`].join('\r\n');
    },
  });
  clock.time = 3000;
  const commands = {};
  for (const { command, rate, seconds } of all.filter((flow) => flow.rate > 0))
    commands[command] = [(commands[command]?.[0] ?? 0) + rate, (commands[command]?.[1] ?? 0) + rate * seconds];
  const sum = (amountOf) => all.reduce((total, flow) => total + flow.rate * amountOf(flow), 0);
  const rates = {
    cpuSeconds: sum(({ seconds }) => seconds + SECONDS_PER_CALL),
    bytesIn: sum(() => 30),
    bytesOut: sum(({ bytes, reply = bytes }) => reply),
  };
  const evidence = worker({ ...rates, misses: sum(({ isAbsent = false }) => Number(isAbsent)) }, commands);
  const node = new SearchedNode('a:1', gate, new Relatives(), { rateWindowMs: 60_000 });
  node.commands.rates = evidence.commands;
  return { node, evidence, flows: all, scripted };
}
