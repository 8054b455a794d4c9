import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server as Listener, type Socket } from 'node:net';
import { join } from 'node:path';
import { Transform } from 'node:stream';
import { stringify } from 'yaml';
import { scratchFolder } from '../process.js';
import type { Cluster } from '../redis.js';

/**
 * Stands before each primary, by `address_map`, and shows each request before it passes it on. That lets a script be
 * interrupted at a chosen command, however fast the machine is.
 */
export class Tap {
  /** The request is held until this has ended. */
  onRequest?: (text: string) => void | Promise<void>;
  private readonly configFile = join(scratchFolder(), 'clusters.yml');
  private readonly listeners: Listener[] = [];
  private readonly sockets = new Set<Socket>();

  static async start(cluster: Cluster): Promise<Tap> {
    const tap = new Tap();
    const map: Record<string, string> = {};
    for (const { address, port } of cluster.primaries) map[address] = await tap.listen(port);
    writeFileSync(
      tap.configFile,
      stringify({ clusters: [{ name: 'tapped', seeds: [cluster.url], address_map: map }] }),
    );
    return tap;
  }

  /** What makes `plan` go through the tap. */
  get planArguments(): string[] {
    return ['tapped', '--config.file', this.configFile];
  }

  stop(): void {
    for (const listener of this.listeners) listener.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async listen(port: number): Promise<string> {
    const listener = createServer({ noDelay: true }, (client) => {
      const server = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => client.destroy());
      this.sockets.add(client);
      client.on('error', () => {});
      client.on('close', () => this.sockets.delete(client) && server.end());
      const show = new Transform({
        transform: (chunk: Buffer, _, pass) => {
          const words = chunk
            .toString('latin1')
            .replace(/[*$]\d+\r\n/g, '')
            .replaceAll('\r\n', ' ');
          Promise.resolve(this.onRequest?.(words)).then(() => pass(null, chunk), pass);
        },
      });
      client.pipe(show).pipe(server).pipe(client);
    });
    this.listeners.push(listener);
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  }
}
