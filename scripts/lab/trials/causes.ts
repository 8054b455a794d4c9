// The kinds of key and command that a trial may draw, each at a random strength.
import type { SkewResource } from '../../../src/model/resources.js';
import type { CauseName } from '../../../src/model/subject.js';
import { type Command, driveInStep, fill, type Flow, hammer, type KeyType, plantKey, value } from '../plant.js';
import type { Server } from '../redis.js';
import type { Namer, Stage } from './stage.js';

export interface Plant {
  resource: SkewResource;
  /** What a right answer is called. A group is right if it has these keys, whatever its pattern. */
  cause: CauseName;
  culprit?: string;
  keys: string[];
  /** The name or ACL user of the service that is behind it. */
  client?: string;
  remove(): Promise<unknown>;
}

/** `bytes` and `bytesPerSecond` are the excess to aim at. */
export interface Place {
  stage: Stage;
  server: Server;
  bytes: number;
  bytesPerSecond: number;
}

export type Kind = (place: Place) => Promise<Plant>;

const anyFamily = (stage: Stage): Namer =>
  stage.dice.chance(0.3) ? stage.dice.pick(stage.ordinary) : stage.newFamily();
const namesOn = ({ stage, server }: Place, namer: Namer, count: number): string[] =>
  Array.from({ length: Math.round(count) }, () => stage.nameOn(server, namer));

function underNewTag({ stage, server }: Place, count: number): { tag: string; keys: string[] } {
  const word = stage.newWord();
  const tag = stage.nameOn(server, (dice) => `{${word}:${dice.whole(1, 9999)}}`);
  return { tag, keys: Array.from({ length: Math.round(count) }, (_, n) => `job:${tag}:${n}`) };
}

const setAll = ({ stage }: Place, keys: string[], bytes: number): Promise<void> =>
  fill(stage.cluster, keys.length, (n) => ['SET', keys[n]!, value(Math.round(bytes))]);

function inMemory({ stage }: Place, cause: CauseName, keys: string[], culprit?: string): Plant {
  return {
    resource: 'memory',
    cause,
    culprit,
    keys,
    remove: () => fill(stage.cluster, keys.length, (n) => ['DEL', keys[n]!]),
  };
}

/** The callers of a slow command wait for its replies. Otherwise a busy machine would let them pile up without end. */
export function underLoad({ stage }: Place, plant: Omit<Plant, 'remove'>, flow: Flow): Plant {
  const client = stage.anyService();
  const flows = [{ ...flow, client: stage.podOf(client) }];
  const traffic = plant.cause === 'expensive_command' ? driveInStep(flows) : stage.drive(flows);
  // Its keys can be large enough to skew memory too.
  const deleteKeys = (): Promise<void> => fill(stage.cluster, plant.keys.length, (n) => ['DEL', plant.keys[n]!]);
  return { ...plant, client, remove: () => traffic.stop().then(deleteKeys) };
}

/** Reads, from the shard's replica at times, or writes. */
async function hotStrings(
  place: Place,
  cause: CauseName,
  keys: string[],
  perSecond: number,
  culprit?: string,
): Promise<Plant> {
  const [{ dice, cluster }, bytes] = [place.stage, Math.round(place.bytesPerSecond / perSecond)];
  await setAll(place, keys, bytes);
  const [isWritten, text] = [dice.chance(0.25), value(bytes)];
  const replica = isWritten || dice.chance(0.5) ? undefined : cluster.replicas[cluster.primaries.indexOf(place.server)];
  const commandOf = (): Command => (isWritten ? ['SET', dice.pick(keys), text] : ['GET', dice.pick(keys)]);
  return underLoad(
    place,
    { resource: 'bandwidth', cause, culprit, keys },
    { server: replica ?? place.server, perSecond, commandOf },
  );
}

const WHOLE_READS: [KeyType, string, ...number[]][] = [
  ['hash', 'hgetall'],
  ['set', 'smembers'],
  ['zset', 'zrange', 0, -1],
  ['list', 'lrange', 0, -1],
];

export const KEY_KINDS = {
  async 'big key'(place) {
    const { dice, cluster } = place.stage;
    const [key = ''] = namesOn(place, anyFamily(place.stage), 1);
    const type = dice.pick<KeyType>(['string', 'list', 'hash', 'set', 'zset', 'stream']);
    await plantKey(cluster, key, type, Math.round(place.bytes), Math.round(dice.scale(200, 3000)));
    return inMemory(place, 'big_key', [key], key);
  },
  async 'heavy tag'(place) {
    const { tag, keys } = underNewTag(place, place.stage.dice.scale(8, 10_000));
    const bytes = Math.round(place.bytes / keys.length);
    const fields = Array.from({ length: 11 }, (_, n) => [`field${n}`, n]).flat();
    if (place.stage.dice.chance(0.5)) await setAll(place, keys, bytes);
    else await fill(place.stage.cluster, keys.length, (n) => ['HSET', keys[n]!, 'data', value(bytes), ...fields]);
    return inMemory(place, 'hash_tag', keys, tag);
  },
  async 'group of large keys'(place) {
    const keys = namesOn(place, anyFamily(place.stage), place.stage.dice.scale(6, 40));
    await setAll(place, keys, place.bytes / keys.length);
    return inMemory(place, 'key_group', keys);
  },
  async 'group of small keys'(place) {
    const keys = namesOn(place, place.stage.newFamily(), place.stage.dice.scale(500, 8000));
    await setAll(place, keys, place.bytes / keys.length);
    return inMemory(place, 'key_group', keys);
  },
  'hot large value'(place) {
    const keys = namesOn(place, anyFamily(place.stage), 1);
    return hotStrings(place, 'hot_key', keys, place.stage.dice.scale(40, 600), keys[0]);
  },
  async 'hot small value'(place) {
    const [key = ''] = namesOn(place, anyFamily(place.stage), 1);
    await setAll(place, [key], 20);
    const client = place.stage.newWord();
    await place.server.call('ACL', 'SETUSER', client, 'on', 'nopass', '~*', '+@all');
    const traffic = hammer(place.server, ['--user', client, '-a', 'any', 'GET', key]);
    return { resource: 'cpu', cause: 'hot_key', culprit: key, keys: [key], client, remove: () => traffic.stop() };
  },
  'hot tag'(place) {
    const { tag, keys } = underNewTag(place, place.stage.dice.scale(5, 300));
    return hotStrings(place, 'hash_tag', keys, place.stage.dice.scale(400, 1200), tag);
  },
  'group of warm keys'(place) {
    const keys = namesOn(place, anyFamily(place.stage), place.stage.dice.scale(6, 30));
    return hotStrings(place, 'key_group', keys, place.stage.dice.scale(400, 1200));
  },
  async 'expensive command'(place) {
    const { dice, cluster } = place.stage;
    const [[key = ''], [type, command, ...range]] = [
      namesOn(place, place.stage.newFamily(), 1),
      dice.pick(WHOLE_READS),
    ];
    const perSecond = dice.scale(40, 150);
    await plantKey(cluster, key, type, place.bytesPerSecond / perSecond, 8);
    const plant = {
      resource: 'bandwidth',
      cause: 'expensive_command',
      culprit: `${command} ${key}`,
      keys: [key],
    } satisfies Partial<Plant>;
    return underLoad(place, plant, { server: place.server, perSecond, commandOf: () => [command, key, ...range] });
  },
  async 'command without keys'(place) {
    const flow = {
      server: place.server,
      perSecond: place.stage.dice.scale(100, 200),
      commandOf: () => ['KEYS', '*nothing'],
    };
    return underLoad(place, { resource: 'cpu', cause: 'expensive_command', culprit: 'keys', keys: [] }, flow);
  },
} satisfies Record<string, Kind>;
