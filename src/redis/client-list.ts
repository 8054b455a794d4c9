// Parses CLIENT LIST. It holds the name of each client's last command, and none of its arguments.
import { type ClientConnection, hostOf } from '../model/clients.js';
import { detached } from '../model/detached.js';
import { CLIENT_NAME } from './session.js';

const LONGEST_NAME = 256;
/** Replicas, the link to a primary, and the server's own clients for moving slots. */
const NO_CLIENT = /[SMEi]/;

function parseLine(line: string): ClientConnection | undefined {
  const fields = new Map(Array.from(line.matchAll(/([\w-]+)=(\S*)/g), ([, name, value]) => [name, value]));
  const text = (name: string): string => detached(fields.get(name)?.slice(0, LONGEST_NAME) ?? '');
  const number = (name: string): number => (/^\d{1,15}$/.test(fields.get(name) ?? '') ? Number(fields.get(name)) : 0);
  if (!number('id') || NO_CLIENT.test(text('flags')) || text('name') === CLIENT_NAME) return undefined;
  const totals = { commands: number('tot-cmds'), bytesIn: number('tot-net-in'), bytesOut: number('tot-net-out') };
  return {
    id: number('id'),
    address: text('addr'),
    host: hostOf(text('addr')),
    name: text('name'),
    user: text('user'),
    library: text('lib-name'),
    ageSeconds: number('age'),
    idleSeconds: number('idle'),
    memory: number('tot-mem'),
    channels: number('sub') + number('ssub'),
    patterns: number('psub'),
    lastCommands: [text('cmd').toLowerCase().replace('|', ' ')],
    totals: fields.has('tot-cmds') ? totals : undefined,
    weight: 1,
  };
}

export const parseClientList = (text: string): ClientConnection[] =>
  text.split('\n').flatMap((line) => parseLine(line) ?? []);
