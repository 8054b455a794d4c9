import { connect, isIP, type Socket } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, connect as connectTls } from 'node:tls';
import { readSecureContext } from '../config/cluster.js';
import type { Endpoint } from '../model/address.js';

/** All sockets share it, since each chunk is copied before the next is read. */
const READ_BUFFER = Buffer.alloc(64 * 1024);

function tlsOptions({ access: { tls }, host, aliases = [] }: Endpoint): ConnectionOptions | undefined {
  if (!tls) return undefined;
  const names = tls.serverName ? [tls.serverName] : [...aliases, host];
  return {
    secureContext: readSecureContext(tls),
    servername: names.find((name) => !isIP(name)),
    checkServerIdentity: (_, certificate) => {
      const errors = names.map((name) => checkServerIdentity(name, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

/** What arrives goes to `onChunk` alone: the socket emits no `data` by itself. */
export function dial(endpoint: Endpoint, onChunk: (chunk: Buffer) => void): Socket {
  const callback = (length: number): true => {
    onChunk(Buffer.from(READ_BUFFER.subarray(0, length)));
    return true;
  };
  const options = { host: endpoint.host, port: endpoint.port, onread: { buffer: READ_BUFFER, callback } };
  const tls = tlsOptions(endpoint);
  return tls ? connectTls({ ...options, ...tls }) : connect(options);
}
