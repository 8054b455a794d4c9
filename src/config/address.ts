// No message here repeats the text that it was given, since a URL may hold a password.
import { type Address, parseAddress } from '../model/address.js';
import { UserError } from '../model/errors.js';

export interface ServerUrl extends Address {
  /** Absent where no scheme says. */
  tls?: boolean;
  username?: string;
  password?: string;
}

const DEFAULT_PORT = 6379;

function decodeCredential(text: string | undefined): string | undefined {
  try {
    return text ? decodeURIComponent(text) : undefined;
  } catch {
    throw new UserError('The credentials in the URL hold a bare %. Write it as %25, or use a password file.');
  }
}

/** Not `new URL`, which cuts a password at `/`, `?` or `#` and then takes its first half for the host. */
export function parseServerUrl(text: string): ServerUrl {
  const [, scheme, credentials, address = ''] = /^(?:(\w+):\/\/)?(?:(.*)@)?(.*?)(?:\/\d*)?$/s.exec(text.trim()) ?? [];
  if (scheme !== undefined && !/^(redis|valkey)s?$/i.test(scheme)) {
    throw new UserError('Start the address with redis://, or with rediss:// for TLS, or write host:port.');
  }
  const [, username, password] = /^([^:]*)(?::(.*))?$/s.exec(credentials ?? '') ?? [];
  return {
    ...parseAddress(address, { defaultPort: DEFAULT_PORT }),
    tls: scheme === undefined ? undefined : /^(redis|valkey)s$/i.test(scheme),
    username: decodeCredential(username),
    password: decodeCredential(password),
  };
}

/** URLs with commas between them. A comma before an `@` belongs to the password. */
export function parseServerUrls(text: string): ServerUrl[] {
  const urls = text.split(/,\s*(?=\w+:\/\/)/).flatMap((piece) => piece.split(/,(?![^@]*@)/));
  return urls.filter((url, index) => index === 0 || url.trim() !== '').map(parseServerUrl);
}
