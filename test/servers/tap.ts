// Stands between an exporter and a cluster, so that a test can act at an exact point of their talk, with no race.
import { connect } from 'node:net';
import { Transform } from 'node:stream';
import type { Cluster, Server } from '../../scripts/lab/redis.js';
import { file, listener, serve } from './helpers.js';

export interface Tap {
  user?: string;
  /** The requests go on to the node once this has resolved. */
  onRequest?(text: string, node: Server): unknown;
  /** `connection` is the same for all replies on one connection. */
  onReply?(text: string, node: Server, connection: object): void;
}

const passing = (look: (text: string) => unknown) =>
  new Transform({
    transform: (chunk: Buffer, _, done) =>
      void Promise.resolve(look(chunk.toString('latin1'))).then(() => done(null, chunk), done),
  });

function tapOn(node: Server, tap: Tap) {
  return listener((socket) => {
    const upstream = connect({ port: node.port, host: '127.0.0.1', noDelay: true });
    const requests = passing((text) => tap.onRequest?.(text, node));
    const replies = passing((text) => tap.onReply?.(text, node, socket));
    for (const stream of [upstream, requests]) stream.on('error', () => socket.destroy());
    socket.setNoDelay().on('close', () => upstream.destroy());
    socket.pipe(requests).pipe(upstream).pipe(replies).pipe(socket);
  });
}

export async function watchThrough(tap: Tap, target: Cluster, ...args: string[]) {
  const addresses = await Promise.all(target.servers.map(async (node) => [node.address, await tapOn(node, tap)]));
  const seed = `redis://${tap.user ? `${tap.user}:any@` : ''}${addresses[0][1]}`;
  const clusters = [{ name: 'tapped', seeds: [seed], address_map: Object.fromEntries(addresses) }];
  return serve(['--config.file', file('clusters.yml', { clusters }), ...args]);
}
