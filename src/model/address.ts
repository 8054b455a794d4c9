// No message here repeats the text that it was given, since it may hold a password.
import { UserError } from './errors.js';

export interface Address {
  host: string;
  port: number;
}

export const formatAddress = ({ host, port }: Address): string =>
  host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;

export function parseAddress(text: string, { defaultPort = NaN, lowestPort = 1 } = {}): Address {
  const [, ipv6, name, digits] = /^(?:\[([\da-f:.]+(?:%\w+)?)\]|([\w.-]+))(?::(\d{1,5}))?$/i.exec(text.trim()) ?? [];
  const [host, port] = [ipv6 ?? name, Number(digits ?? defaultPort)];
  if (host === undefined || !(port >= lowestPort && port <= 65_535)) {
    throw new UserError('Write an address as host:port, with a port from 1 to 65535 and an IPv6 host in brackets.');
  }
  return { host: host.toLowerCase(), port };
}

export const MAX_NODES = 2000;

export interface TlsFiles {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  serverName?: string;
}

export interface Access {
  username?: string;
  password?: string;
  passwordFile?: string;
  /** Present where the connection uses TLS. */
  tls?: TlsFiles;
}

export interface Endpoint extends Address {
  access: Access;
  /** Dialled when `host` cannot be reached. */
  fallbackHost?: string;
  /** Names besides `host` that the server's certificate may carry. */
  aliases?: string[];
}
