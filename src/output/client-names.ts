import type { Client } from '../model/clients.js';
import { type KeyNameStyle, type NameContext, showKey } from '../model/keys/name.js';

/** What tells it apart best. Names are masked as keys are. A host is shown as a node's is, unless all is hidden. */
export function showClient(client: Client, style: KeyNameStyle, names?: NameContext): { kind: string; text: string } {
  const { name, user, library, host } = client;
  const show = (text: string): string => showKey(text, style, names);
  if (name) return { kind: 'client', text: show(name) };
  if (user && user !== 'default') return { kind: 'user', text: show(user) };
  if (host) return { kind: 'host', text: style === 'hidden' ? show(host) : host };
  return { kind: 'library', text: show(library) };
}
