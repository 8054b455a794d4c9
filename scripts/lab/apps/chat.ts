import { setTimeout as sleep } from 'node:timers/promises';
import { createAdapter, createShardedAdapter } from '@socket.io/redis-adapter';
import { Server as SocketServer } from 'socket.io';
import { type Traffic, value } from '../plant.js';
import type { Cluster } from '../redis.js';
import { connectTo, repeat } from './app.js';

const SERVERS = 16;

/** socket.io servers, of which one broadcasts. With the classic adapter, all subscribe on the first node. */
export async function startChat(cluster: Cluster, namespace: string, isSharded: boolean): Promise<Traffic> {
  const publisher = connectTo(cluster, 'chat-publisher').setMaxListeners(2 * SERVERS);
  const subscribers = Array.from({ length: SERVERS }, (_, n) =>
    isSharded
      ? connectTo(cluster, `chat-${n}`, { shardedSubscribers: true })
      : cluster
          .primary(0)
          .client.duplicate({ connectionName: `chat-${n}` })
          .on('error', () => {}),
  );
  await Promise.all(subscribers.map((subscriber) => subscriber.ping()));
  const [first] = subscribers.map((subscriber) => {
    const adapter = (isSharded ? createShardedAdapter : createAdapter)(publisher, subscriber);
    return new SocketServer({ adapter }).of(namespace);
  });
  const broadcasts = repeat(1, () => sleep(10).then(() => first?.emit('news', value(5000))));
  return {
    async stop() {
      await broadcasts.stop();
      await publisher.ping();
      for (const client of [publisher, ...subscribers]) client.disconnect();
    },
  };
}
