import { createHash } from 'node:crypto';
import { compare } from 'bcryptjs';

const MOST_REMEMBERED = 100;
/** A check takes about 100 ms of our only thread, so a flood of guesses must not queue without end. */
const MOST_WAITING = 10;

/** Checks `Authorization` headers against bcrypt hashes, and remembers the good ones, since bcrypt is slow by design. */
export function basicAuth(users: Map<string, string>): (header: string | undefined) => Promise<boolean> {
  const checks = new Map<string, Promise<boolean>>();
  let queue: Promise<unknown> = Promise.resolve();
  let waiting = 0;
  return async (header) => {
    const encoded = /^Basic +(\S+)$/i.exec(header ?? '')?.[1] ?? '';
    const [, user, password = ''] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
    if (user === undefined) return false;
    const id = createHash('sha256').update(encoded).digest('hex');
    const known = checks.get(id);
    if (known) return known;
    if (waiting >= MOST_WAITING) return false;
    // An unknown user takes as long as a known one, so that timing does not tell names.
    const [anyHash = ''] = users.values();
    const check = queue.then(
      async () => (await compare(password, users.get(user) ?? anyHash).catch(() => false)) && users.has(user),
    );
    queue = check;
    checks.set(id, check);
    waiting++;
    const isValid = await check;
    waiting--;
    if (!isValid || checks.size > MOST_REMEMBERED) checks.delete(id);
    return isValid;
  };
}
