// Clients that do little but be connected.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { type Command, encode } from './pipe.js';
import type { Traffic } from './plant.js';
import type { Server } from './redis.js';

/** Each is named as a pod of the service would be, sends `commands`, and then drops whatever it is sent. */
export async function holdOpen(
  { port }: Server,
  count: number,
  service: string,
  ...commands: Command[]
): Promise<Traffic> {
  const sockets: Socket[] = [];
  for (let n = 0; n < count; n++) {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    sockets.push(socket);
    socket.write([['CLIENT', 'SETNAME', `${service}-${1 + (n % 7)}`], ...commands].map(encode).join(''));
    await once(socket, 'data');
    socket.unref().resume();
  }
  return { stop: async () => sockets.forEach((socket) => socket.destroy()) };
}

/** Clients that each connect, send PING and leave, a bounded number of times. */
export function reconnecting({ port }: Server): Traffic {
  let left = 500_000;
  const again = (): void => {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    socket.on('data', () => socket.resetAndDestroy()).on('close', () => left-- > 0 && again());
    socket.write('PING\r\n');
  };
  again();
  return { stop: async () => void (left = 0) };
}
