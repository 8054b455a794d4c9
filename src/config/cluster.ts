// What flags and the config file both come down to.
import { readFileSync, statSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import { type Access, type Address, type Endpoint, formatAddress, MAX_NODES, type TlsFiles } from '../model/address.js';
import { messageOf, UserError } from '../model/errors.js';
import type { ServerUrl } from './address.js';

const MAX_FILE_BYTES = 1024 * 1024;

export interface ClusterConfig {
  name: string;
  /** Seeds lead to a Redis Cluster or a Tair proxy. Shards are plain servers. */
  kind: 'seeds' | 'shards';
  servers: Endpoint[];
  /** From an announced `host:port` to the address to dial. */
  addressMap: Record<string, Address>;
}

/** The text of a config, password or certificate file, without a byte-order mark. */
export function readSmallFile(path: string, what: string): string {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error('it is larger than the limit of 1 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UserError(`Cannot read the ${what} ${path}: ${messageOf(error)}.`);
  }
}

/** Read afresh each time, so that a rotated secret is picked up. */
export function readPassword({ password, passwordFile }: Access): string | undefined {
  if (passwordFile === undefined) return password;
  const text = readSmallFile(passwordFile, 'password file').replace(/[\r\n]\s*$/, '');
  if (text === '') throw new UserError(`The password file ${passwordFile} is empty. Put the password in it.`);
  return text;
}

export function readCertificates({
  caFile,
  certFile,
  keyFile,
}: TlsFiles): Partial<Record<'ca' | 'cert' | 'key', string>> {
  const read = (path: string | undefined, what: string): string | undefined => {
    const text = path === undefined ? undefined : readSmallFile(path, what);
    if (text?.includes('-----BEGIN ') === false) throw new UserError(`The ${what} ${path} is not in PEM format.`);
    return text;
  };
  if ((certFile === undefined) !== (keyFile === undefined)) {
    throw new UserError('A certificate and its key go together. Give both files.');
  }
  return { ca: read(caFile, 'CA file'), cert: read(certFile, 'certificate file'), key: read(keyFile, 'key file') };
}

export function readSecureContext(files: TlsFiles): SecureContext {
  const certificates = readCertificates(files);
  try {
    return createSecureContext(certificates);
  } catch (error) {
    throw new UserError(
      `Cannot use the certificate ${files.certFile} with the key ${files.keyFile}: ${messageOf(error)}.`,
    );
  }
}

function accessTo(url: ServerUrl, given: Access): Access {
  if (url.tls === false && given.tls) {
    throw new UserError(`TLS settings are given, but ${formatAddress(url)} is written with redis://. Write rediss://.`);
  }
  const tls = given.tls ?? (url.tls ? {} : undefined);
  const hasPassword = given.password !== undefined || given.passwordFile !== undefined;
  // A lone word before the @ is the password, as for redis-cli, unless a password is given elsewhere.
  if (url.password === undefined && url.username !== undefined && !hasPassword) {
    return { username: given.username, password: url.username, tls };
  }
  const secret = url.password === undefined ? given : { password: url.password };
  return { ...secret, username: url.username ?? given.username, tls };
}

/** Joins URLs with the credentials given beside them, and checks that the files can be read. */
export function endpointsOf(urls: ServerUrl[], given: Access, kind: ClusterConfig['kind']): Endpoint[] {
  if (urls.length > MAX_NODES) throw new UserError(`A cluster may have at most ${MAX_NODES} servers. Split it.`);
  // The seeds of one cluster share their credentials, so they need be written only once.
  const shared = kind === 'seeds' ? urls.find((url) => (url.username ?? url.password) !== undefined) : undefined;
  const sharedTls = kind === 'seeds' ? urls.find((url) => url.tls)?.tls : undefined;
  readPassword(given);
  if (given.tls) readSecureContext(given.tls);
  return urls.map((url) => {
    const { username, password } = (url.username ?? url.password) === undefined && shared ? shared : url;
    const access = accessTo({ ...url, username, password, tls: url.tls ?? sharedTls }, given);
    return { host: url.host, port: url.port, access };
  });
}
