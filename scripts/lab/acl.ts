// The ACL lines of docs/access.md, so that what is tested is what is documented.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './programs.js';
import type { Cluster } from './redis.js';

const docs = readFileSync(join(ROOT, 'docs', 'access.md'), 'utf8').replaceAll('\\|', '|');
const found = (pattern: RegExp): string | undefined => pattern.exec(docs)?.[1];

export const aclBlock = (name: string): string => found(new RegExp(`acl:${name} -->\n\`\`\`\n(.*)`)) ?? '';
export const aclOfVersion = (name: string): string =>
  found(new RegExp(`\\| ${name} \\| \`(.*)\``)) ?? aclOfVersion('redis-6.2');
export const optionalGrant = (command: string): string =>
  `ACL SETUSER skew ${found(new RegExp(`^\\| \`(\\+${command}.*?)\``, 'm'))}`;

export async function grant({ servers }: Cluster, ...lines: string[]): Promise<void> {
  for (const [command = '', ...args] of lines.map((line) => line.split(' ')))
    await Promise.all(servers.map((node) => node.call(command, ...args)));
}

export const urlAsSkew = (cluster: Cluster): string => `redis://skew:PASSWORD@${cluster.primary(0).address}`;
