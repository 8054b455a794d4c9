// Through a Tair proxy, a shard is reached by commands of the proxy's own, or by a key that it holds.
import type { Request } from './reply.js';

const ROUTED_BY_KEY = new Set('MEMORY TYPE OBJECT PTTL STRLEN LLEN HLEN SCARD ZCARD XLEN XINFO SELECT'.split(' '));

/** The request as the proxy takes it for one shard, or nothing where it cannot be aimed at one. */
export function throughProxy(request: Request, index: number): Request | undefined {
  const [command, ...args] = request;
  if (command === 'INFO') return ['IINFO', index, ...args];
  if (command === 'SCAN') return args.includes('TYPE') ? undefined : ['ISCAN', index, ...args];
  return ROUTED_BY_KEY.has(command) ? request : undefined;
}
