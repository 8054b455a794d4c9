import type { Endpoint } from '../model/address.js';
import { within } from '../model/clock.js';
import { UserError } from '../model/errors.js';
import { noAnswer, socketProblem, Unreachable } from './problems.js';
import { Refusal, type Reply, type Request } from './reply.js';
import { CLIENT_NAME, noUsage, Session, type Usage } from './session.js';

/** Longer than a request may take, since TLS across regions needs several round trips. */
const CONNECT_TIMEOUT_MS = 5000;

/** A connection that is made again, with freshly read secrets, whenever it is needed and gone. */
export class Connection {
  /** The server's replies to `setup`. */
  setupReplies: Reply[] = [];
  private session?: Session;
  private opening?: Promise<Session>;
  private closed = false;

  constructor(
    readonly endpoint: Endpoint,
    private readonly timeoutMs: number,
    private readonly usage: Usage = noUsage(),
    private readonly setup: Request[] = [],
  ) {}

  async send(requests: readonly Request[]): Promise<Reply[]> {
    const session = await this.open();
    const replies = await this.inTime(session, this.timeoutMs, session.send(requests));
    // A password was set after we connected. The next connection logs in with it.
    if (replies[0] instanceof Refusal && replies[0].code === 'NOAUTH') session.fail(socketProblem());
    return replies;
  }

  async open(): Promise<Session> {
    if (this.opening) return this.opening;
    if (this.session && !this.session.failure) return this.session;
    const { fallbackHost } = this.endpoint;
    this.opening = this.dial(this.endpoint)
      .catch((error: unknown) => {
        if (error instanceof Unreachable && fallbackHost) return this.dial({ ...this.endpoint, host: fallbackHost });
        throw error;
      })
      .finally(() => (this.opening = undefined));
    return this.opening;
  }

  close(): void {
    this.closed = true;
    this.session?.fail(new UserError('the connection was closed'));
  }

  private async dial(endpoint: Endpoint): Promise<Session> {
    if (this.closed) throw new UserError('the connection was closed');
    const session = new Session(endpoint, this.usage);
    this.session = session;
    try {
      const opened = session.open([['CLIENT', 'SETNAME', CLIENT_NAME], ...this.setup]);
      this.setupReplies = (await this.inTime(session, Math.max(CONNECT_TIMEOUT_MS, this.timeoutMs), opened)).slice(1);
      return session;
    } catch (error) {
      session.fail(socketProblem(error as Error));
      throw error;
    }
  }

  /** A request that timed out is still queued at the server, so the session ends with it. */
  private inTime<T>(session: Session, milliseconds: number, work: Promise<T>): Promise<T> {
    return within(milliseconds, work, () => {
      session.fail(noAnswer());
      throw session.failure;
    });
  }
}
