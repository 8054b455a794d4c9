// The kinds of cause beyond keys that a trial may draw.
import { holdOpen, reconnecting } from '../connections.js';
import { type Command, fill, value } from '../plant.js';
import { loadScripts } from '../scenarios/nodes.js';
import { type Kind, underLoad } from './causes.js';

const KEYS_OF_REPLICA = 800;

const redirects: Kind = async (place) => {
  const { stage, server, bytesPerSecond } = place;
  const owner = stage.dice.pick(stage.cluster.primaries.filter((other) => other !== server));
  const perSecond = stage.dice.scale(400, 1500);
  const write = ['SET', stage.nameOn(owner, stage.newFamily()), value(Math.round(bytesPerSecond / perSecond))];
  const plant = { resource: 'bandwidth', cause: 'redirects', culprit: '' } as const;
  return underLoad(place, { ...plant, keys: [] }, { server, perSecond, commandOf: () => write });
};

export const OTHER_KINDS = {
  async 'pinned subscribers'({ stage, server, bytesPerSecond }) {
    const { dice, cluster } = stage;
    const [channel, client] = [`${stage.newWord()}:updates`, stage.newWord()];
    const [count, perSecond] = [dice.whole(8, 40), dice.scale(50, 200)];
    const subscribers = await holdOpen(server, count, client, ['SUBSCRIBE', channel]);
    const message = ['PUBLISH', channel, value(Math.round(bytesPerSecond / perSecond / count))];
    const publisher = stage.drive([{ server: dice.pick(cluster.primaries), perSecond, commandOf: () => message }]);
    const remove = (): Promise<void> => publisher.stop().then(() => subscribers.stop());
    return { resource: 'bandwidth', cause: 'pubsub', culprit: channel, keys: [], client, remove };
  },
  redirects,
  async 'idle connections'({ stage, server }) {
    const client = stage.newWord();
    const idle = await holdOpen(server, stage.dice.whole(600, 1500), client);
    return { resource: 'connections', cause: 'connections', culprit: '', keys: [], client, remove: () => idle.stop() };
  },
  async reconnects({ server }) {
    const traffic = reconnecting(server);
    return { resource: 'cpu', cause: 'connections', culprit: '', keys: [], remove: () => traffic.stop() };
  },
  async 'reads on a replica, or else redirects'(place) {
    const { stage, server, bytesPerSecond } = place;
    const { dice, cluster } = stage;
    const replica = cluster.replicas[cluster.primaries.indexOf(server)];
    if (!replica) return redirects(place);
    const [namer, perSecond] = [stage.newFamily(), dice.scale(1000, 2000)];
    const all = cluster.primaries.flatMap((one) =>
      Array.from({ length: KEYS_OF_REPLICA }, () => stage.nameOn(one, namer)),
    );
    const [text, own] = [
      value(Math.round(bytesPerSecond / perSecond)),
      all.filter((key) => cluster.ownerOf(key) === server),
    ];
    await fill(cluster, all.length, (n) => ['SET', all[n]!, text]);
    const plant = { resource: 'bandwidth', cause: 'replica_reads', culprit: '' } as const;
    const commandOf = (): Command => ['GET', dice.pick(own)];
    return underLoad(place, { ...plant, keys: [] }, { server: replica, perSecond, commandOf });
  },
  async 'a script for each call'({ stage, server, bytes }) {
    const bytesEach = Math.round(stage.dice.scale(1000, 8000));
    await loadScripts(server, bytes / bytesEach, bytesEach);
    const remove = (): Promise<unknown> => server.call('SCRIPT', 'FLUSH', 'SYNC');
    return { resource: 'memory', cause: 'server_overhead', culprit: 'scripts', keys: [], remove };
  },
} satisfies Record<string, Kind>;
