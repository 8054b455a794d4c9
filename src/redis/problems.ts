// Turns what goes wrong with a server into a sentence with cause and fix. No sentence quotes the server.
import { UserError } from '../model/errors.js';
import type { Refusal } from './reply.js';

/** The server could not be reached at all. */
export class Unreachable extends UserError {}

export const NOT_REDIS = 'it sent something that is not a Redis reply. Check the port, and whether it needs rediss://';
export const noAnswer = (): Unreachable =>
  new Unreachable(
    'it gave no answer in time. Check that it runs and is reachable, whether it needs rediss://, and --redis.timeout',
  );

const UNREACHABLE: Record<string, string> = {
  ECONNREFUSED: 'it refused the connection. Check that it runs and that the address is right',
  ENOTFOUND: 'its name does not resolve. Check the host name',
  EAI_AGAIN: 'its name does not resolve. Check the host name and DNS',
  EHOSTUNREACH: 'there is no route to it. Check the address and the network',
  ENETUNREACH: 'there is no route to it. Check the address and the network',
  ETIMEDOUT: 'the connection timed out. Check the address and the firewall',
};

const BY_CODE: [RegExp, string][] = [
  [/ALTNAME/, 'its certificate is for another name. Set --redis.tls.server-name, or tls.server_name, to a name in it'],
  [/HAS_EXPIRED|NOT_YET_VALID/, 'its certificate has expired or is not yet valid. Renew it, and check the clock'],
  [
    /ALERT_(CERTIFICATE|BAD_CERT|UNKNOWN_CA|HANDSHAKE)/,
    'it wants a client certificate that it trusts. Set --redis.tls.cert-file and .key-file, or tls.cert_file and key_file',
  ],
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_/,
    'its certificate is not trusted. Set --redis.tls.ca-file, or tls.ca_file, to the authority that signed it',
  ],
  [/^ERR_SSL|EPROTO/, 'the TLS handshake failed. If it does not use TLS, write redis://'],
  [
    /^$|ECONNRESET|EPIPE/,
    'it closed the connection. Check that it runs, whether it needs rediss://, and whether it wants a client certificate',
  ],
];

export function socketProblem(error?: NodeJS.ErrnoException): UserError {
  if (error instanceof UserError) return error;
  // The client's own errors, which have no code, are all about replies that it cannot place.
  if (error && error.code === undefined) return new UserError(NOT_REDIS);
  const code = error?.code ?? '';
  if (UNREACHABLE[code]) return new Unreachable(UNREACHABLE[code]);
  return new UserError(BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? `the connection failed with ${code}`);
}

export function refusalProblem(command: string, { code, text }: Refusal): UserError {
  if (code === 'NOAUTH')
    return new UserError('it wants a password. Set REDIS_PASSWORD, --redis.password-file or password_file');
  const rule = `+${command.toLowerCase().replace(' ', '|')}`;
  if (code === 'NOPERM') return new UserError(`the user may not run ${command}. Grant ${rule} in its ACL`);
  if (code === 'LOADING') return new UserError('it is loading its data. Wait until it has finished');
  if (code === 'BUSY') return new UserError('it is busy running a script. Wait, or end the script');
  if (code === 'DENIED') return new UserError('it is in protected mode. Give it a password');
  if (/max number of clients/.test(text)) return new UserError('it has reached maxclients. Raise that limit');
  if (command === 'AUTH') return new UserError(`it refused the user name or password (${code}). Check both`);
  return new UserError(`it refused ${command} with ${code}. Check that the command is enabled`);
}
