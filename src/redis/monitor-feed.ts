// Parses the feed of MONITOR as it arrives. Values never leave this file.
import { type Invocation, toInvocation } from '../model/commands.js';
import { detached } from '../model/detached.js';

/** Keys come early in a line. The rest is only counted. */
const MAX_LINE_KEPT = 4096;
const NEWLINE = 0x0a;
const HEAD = /^\+[\d.]+ \[(\d+) (\S+)\] /;
const ARGUMENT = /"((?:[^"\\]|\\.)*)"(?: |\r|$)/gy;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', a: '\x07', b: '\b' };

export interface Observed extends Invocation {
  db: number;
  /** The client's address, or `lua`. */
  client: string;
  /** About the size of the request. 0 for a command that a script ran. */
  requestBytes: number;
}

const unescape = (text: string): string =>
  text.replace(/\\(?:x([\da-f]{2})|(.))/g, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );

export class MonitorFeed {
  /** The code of the first error reply: the server refused MONITOR or WAIT. */
  refusal?: string;
  /** The line that is still coming in counts too. */
  longestLine = 0;
  private kept = '';
  private lineLength = 0;

  constructor(private readonly onCommand: (command: Observed) => void) {}

  write(chunk: Buffer): void {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      this.kept += chunk.toString('latin1', start, Math.min(end, start + MAX_LINE_KEPT - this.kept.length));
      this.lineLength += end - start;
      this.longestLine = Math.max(this.longestLine, this.lineLength);
      if (newline < 0) return;
      this.parseLine(this.kept, this.lineLength);
      [this.kept, this.lineLength, start] = ['', 0, newline + 1];
    }
  }

  private parseLine(line: string, length: number): void {
    this.refusal ??= /^-([A-Z]{2,16})/.exec(line)?.[1];
    const [head, db, client = ''] = HEAD.exec(line) ?? [];
    if (head === undefined) return;
    const body = line.slice(head.length);
    const args = Array.from(body.matchAll(ARGUMENT), ([, quoted = '']) => unescape(quoted));
    const invocation = toInvocation(args, length === line.length);
    if (!invocation) return;
    // A binary byte takes four characters in the feed. The kept part shows how common those are.
    const bytesPerCharacter = unescape(body).length / body.length;
    const requestBytes = client === 'lua' ? 0 : (length - head.length) * bytesPerCharacter + 4 * args.length;
    this.onCommand({
      command: detached(invocation.command),
      keys: invocation.keys.map(detached),
      db: Number(db),
      client: detached(client),
      requestBytes,
    });
  }
}
