import type { Redis } from 'ioredis';
import type { Server } from './redis.js';

export type Command = (string | number | Buffer)[];

export function encode(command: Command): string {
  const parts = command.map((part) => (Buffer.isBuffer(part) ? part.toString('latin1') : `${part}`));
  return `*${parts.length}\r\n${parts.map((part) => `$${part.length}\r\n${part}\r\n`).join('')}`;
}

/** Writes commands straight to a socket and skips their replies, which is many times quicker than a client. */
export class Pipe {
  private pending = '';
  private readonly opened: Promise<Redis>;

  constructor(server: Server, ...first: Command[]) {
    const client = server.client.duplicate({ lazyConnect: true }).on('error', () => {});
    this.opened = client.connect().then(() => {
      client.stream.removeAllListeners('data').resume();
      return client;
    });
    for (const command of first) this.add(command);
  }

  add(command: Command): number {
    this.pending += encode(command);
    return this.pending.length;
  }

  /** Sends what was added, without waiting. It is dropped while the server is far behind. */
  async send(): Promise<void> {
    const [text, { stream }] = [this.pending, await this.opened];
    this.pending = this.pending.slice(text.length);
    if (text && !stream.writableNeedDrain) stream.write(text, 'latin1');
  }

  /** Resolves once the server has run all that was added, or has gone. */
  async flush(): Promise<void> {
    const { stream } = await this.opened;
    const text = this.pending + encode(['ECHO', '<flushed>']);
    this.pending = '';
    if (stream.destroyed) return;
    await new Promise<void>((resolve) => {
      let tail = '';
      const finish = (): void => resolve(void stream.off('data', onData).off('close', finish));
      const onData = (chunk: Buffer): void => {
        tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - 16))).slice(-16);
        if (tail.endsWith('<flushed>\r\n')) finish();
      };
      stream.on('data', onData).on('close', finish).write(text, 'latin1');
    });
  }

  async close(): Promise<void> {
    (await this.opened).disconnect();
  }
}
