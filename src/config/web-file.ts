// The part of exporter-toolkit's web config that is supported. Its other keys are refused.
import type { ServerOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { UserError } from '../model/errors.js';
import { readCertificates, readSecureContext } from './cluster.js';
import { filledText, located, mapping, readYamlFile } from './yaml-file.js';

export interface WebConfig {
  tls?: ServerOptions;
  /** From user name to bcrypt hash. */
  users: Map<string, string>;
  headers: Record<string, string>;
}

const TLS_VERSIONS = { TLS12: 'TLSv1.2', TLS13: 'TLSv1.3' } as const;
const version = z.enum(['TLS12', 'TLS13'], 'Use TLS12 or TLS13.');
const header = filledText.regex(/^[ -~]+$/, 'A header holds printable ASCII only.').optional();
const bcryptHash = filledText.regex(
  /^\$2[aby]\$\d\d\$[./A-Za-z\d]{53}$/,
  'Give a bcrypt hash, as `htpasswd -nB NAME` prints it.',
);

export function readWebFile(path: string): WebConfig {
  const file = filledText.transform((name) => resolve(dirname(path), name));
  const tls = mapping({
    cert_file: file,
    key_file: file,
    client_ca_file: file.optional(),
    client_auth_type: z
      .enum(['NoClientCert', 'RequireAndVerifyClientCert'], 'Use NoClientCert or RequireAndVerifyClientCert.')
      .default('NoClientCert'),
    min_version: version.default('TLS12'),
    max_version: version.default('TLS13'),
  });
  const toOptions = (written: z.output<typeof tls>): ServerOptions => {
    const requestCert = written.client_auth_type === 'RequireAndVerifyClientCert';
    if (requestCert !== (written.client_ca_file !== undefined)) {
      throw new UserError('client_ca_file and client_auth_type: RequireAndVerifyClientCert go together. Give both.');
    }
    const files = { caFile: written.client_ca_file, certFile: written.cert_file, keyFile: written.key_file };
    readSecureContext(files);
    const [minVersion, maxVersion] = [TLS_VERSIONS[written.min_version], TLS_VERSIONS[written.max_version]];
    return { ...readCertificates(files), requestCert, minVersion, maxVersion };
  };
  const headers = mapping({
    'Content-Security-Policy': header,
    'Strict-Transport-Security': header,
    'X-Content-Type-Options': header,
    'X-Frame-Options': header,
    'X-XSS-Protection': header,
  });
  const config = readYamlFile(
    path,
    mapping({
      tls_server_config: tls.transform(located(toOptions)).optional(),
      http_server_config: mapping({ headers }).optional(),
      basic_auth_users: z.record(z.string(), bcryptHash).optional(),
    }),
  );
  // A file that was emptied by accident must not open the door.
  if (Object.keys(config).length === 0)
    throw new UserError(`The web config ${path} is empty. Fill it in, or leave out --web.config.file.`);
  return {
    tls: config.tls_server_config,
    users: new Map(Object.entries(config.basic_auth_users ?? {})),
    headers: config.http_server_config?.headers ?? {},
  };
}
