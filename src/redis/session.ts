import type { Socket } from 'node:net';
import { AbstractConnector, Redis, ReplyError } from 'ioredis';
import { readPassword } from '../config/cluster.js';
import type { Endpoint } from '../model/address.js';
import { UserError } from '../model/errors.js';
import { NOT_REDIS, refusalProblem, socketProblem } from './problems.js';
import { Refusal, type Reply, type Request } from './reply.js';
import { dial } from './socket.js';

export const CLIENT_NAME = 'redis-skew-exporter';
const MAX_REPLY_MIB = 16;
const TOO_LONG = `it sent a reply over the limit of ${MAX_REPLY_MIB} MiB. Check that it is a Redis server`;
const HUGE_LIST = /^[*%~>|]\d{7}/;

/** What the exporter itself has made a server do. In and out are as the server sees them. */
export interface Usage {
  bytesIn: number;
  bytesOut: number;
  commands: number;
  cpuSeconds: number;
}

export const noUsage = (): Usage => ({ bytesIn: 0, bytesOut: 0, commands: 0, cpuSeconds: 0 });

/** One socket to one server. It never reconnects, queues or resends: after any failure it stays failed. */
export class Session {
  failure?: UserError;
  private readonly client: Redis;
  private readonly socket: Socket;
  private bytesSinceRequest = 0;
  /** Takes what arrives in place of the client. */
  private feed?: (chunk: Buffer) => void;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly usage: Usage,
  ) {
    const socket = (this.socket = dial(endpoint, (chunk) => this.receive(chunk)));
    socket.on('error', (error) => this.fail(socketProblem(error)));
    // The handshake is ours: the client's own would keep the password and add to the server's error counts.
    this.client = new Redis({
      Connector: class extends AbstractConnector {
        constructor() {
          super(0);
        }
        connect = async (): Promise<Socket> => socket;
      },
      // This only has it wait for the TLS handshake.
      tls: endpoint.access.tls && {},
      protocol: 2,
      lazyConnect: true,
      disableClientInfo: true,
      enableReadyCheck: false,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      retryStrategy: null,
    });
    this.client.on('error', (error: Error) => this.fail(socketProblem(error)));
    this.client.on('end', () => this.fail(socketProblem()));
  }

  /** Connects and logs in. The server may refuse any of `setup`. */
  async open(setup: Request[]): Promise<Reply[]> {
    const { access } = this.endpoint;
    const password = readPassword(access);
    await this.client.connect().catch(() => this.throwFailure());
    const credentials = access.username === undefined ? [password] : [access.username, password ?? ''];
    const login: Request[] = credentials[0] === undefined ? [] : [['AUTH', ...(credentials as string[])]];
    const replies = await this.send([...login, ...setup]);
    const [verdict] = replies.splice(0, login.length);
    if (verdict instanceof Refusal && !/without any password|no password is set/.test(verdict.text)) {
      const hint = password === password?.trim() ? '' : '. Note that the password begins or ends with white space';
      throw new UserError(refusalProblem('AUTH', verdict).message + hint);
    }
    return replies;
  }

  /** Sends the requests in one write. */
  async send(requests: readonly Request[]): Promise<Reply[]> {
    const settle = (error: Error): Refusal =>
      error instanceof ReplyError ? new Refusal(error.message) : this.throwFailure();
    this.bytesSinceRequest = 0;
    this.usage.commands += requests.length;
    const call = ([command, ...args]: Request): Promise<unknown> => this.client.callBuffer(command, args).catch(settle);
    return Promise.all(this.counted(() => requests.map(call))) as Promise<Reply[]>;
  }

  /** Writes raw text, and hands all that comes back to `onData` until the server closes the connection. */
  async stream(text: string, onData: (chunk: Buffer) => void): Promise<void> {
    if (this.failure) throw this.failure;
    const closed = new Promise((resolve) => this.client.once('end', resolve));
    this.feed = onData;
    this.counted(() => this.socket.write(text));
    await closed;
  }

  fail(problem: UserError): void {
    if (this.failure) return;
    this.failure = problem;
    this.client.disconnect();
    this.socket.destroy();
  }

  private throwFailure(): never {
    throw this.failure ?? socketProblem();
  }

  private receive(chunk: Buffer): void {
    this.usage.bytesOut += chunk.length;
    if (this.feed) return this.feed(chunk);
    // The decoder allocates a list at whatever length the reply claims.
    if (this.bytesSinceRequest === 0 && HUGE_LIST.test(chunk.toString('latin1', 0, 8)))
      return this.fail(new UserError(NOT_REDIS));
    this.bytesSinceRequest += chunk.length;
    if (this.bytesSinceRequest <= MAX_REPLY_MIB * 2 ** 20) this.socket.emit('data', chunk);
    else this.fail(new UserError(TOO_LONG));
  }

  private counted<T>(write: () => T): T {
    const { socket } = this;
    const before = socket.bytesWritten;
    socket.cork();
    const result = write();
    socket.uncork();
    this.usage.bytesIn += socket.bytesWritten - before;
    return result;
  }
}
