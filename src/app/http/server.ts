import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer, Server as TlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { RequestHandler } from 'express';
import type { WebConfig } from '../../config/web-file.js';
import { formatAddress } from '../../model/address.js';
import { messageOf, UserError } from '../../model/errors.js';
import { type AppOptions, createApp } from './app.js';

export interface ListenAddress {
  /** Absent for all addresses. */
  host?: string;
  port: number;
}

const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: 'the port is already in use',
  EACCES: 'this user may not use that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

async function guardOf(web: WebConfig | undefined): Promise<RequestHandler> {
  const isAllowed = web?.users.size ? (await import('./basic-auth.js')).basicAuth(web.users) : undefined;
  return async (request, response, next) => {
    if (web) response.set(web.headers);
    if (!isAllowed || (await isAllowed(request.get('Authorization')))) return next();
    response.status(401).set('WWW-Authenticate', 'Basic').type('text').send('Unauthorized\n');
  };
}

export interface WebServer {
  url: string;
  /** Swaps certificates, users and headers. */
  reconfigure(web: WebConfig): Promise<void>;
}

export async function listen(
  address: ListenAddress,
  web: WebConfig | undefined,
  options: Omit<AppOptions, 'guard'>,
): Promise<WebServer> {
  let guard = await guardOf(web);
  const app = createApp({ ...options, guard: (...args) => guard(...args) });
  const server: Server = web?.tls ? createTlsServer(web.tls, app) : createServer(app);
  // Prometheus keeps its connection between scrapes.
  server.keepAliveTimeout = 5 * 60_000;
  try {
    await once(server.listen(address.port, address.host), 'listening');
  } catch (error) {
    const reason = LISTEN_PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    const wanted = formatAddress({ host: address.host ?? '', port: address.port });
    throw new UserError(`Cannot listen on ${wanted}: ${reason}. Choose another with --web.listen-address.`);
  }
  const { address: host, port } = server.address() as AddressInfo;
  return {
    url: `${web?.tls ? 'https' : 'http'}://${formatAddress({ host, port })}`,
    async reconfigure(next) {
      if (next.tls?.requestCert !== web?.tls?.requestCert)
        throw new UserError('Turning TLS or client certificates on or off needs a restart.');
      if (next.tls && server instanceof TlsServer) server.setSecureContext(next.tls);
      guard = await guardOf(next);
    },
  };
}
