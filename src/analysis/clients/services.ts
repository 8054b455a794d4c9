// Groups a service's many connections.
import type { Identity } from '../../model/clients.js';
import { shapeOf } from '../../model/keys/patterns.js';

/** `checkout-7d9f8b6c-x2k4p` and `checkout-7d9f8b6c-bcdfg` are pods of one service, though the last part may be a word. */
const patternOf = (name: string): string => shapeOf(name).replace(/\*.*/s, '*');

const byName = ({ name }: Identity): string => name && `name ${patternOf(name)}`;
const byUser = ({ user }: Identity): string => (user && user !== 'default' ? `user ${user}` : '');

/** Each gives the same text for the connections of one service. The second also joins nameless ones across hosts. */
export const GROUPINGS = [
  (one: Identity): string => byName(one) || byUser(one) || `host ${one.host} ${one.library}`,
  (one: Identity): string => byName(one) || byUser(one) || (one.library && `library ${one.library}`),
];

/** What the members have in common. */
export function identityOf(members: Identity[]): Identity {
  const common = (part: keyof Identity, text = (one: Identity): string => one[part]): string => {
    const [first = '', ...others] = new Set(members.map(text));
    return others.length === 0 ? first : '';
  };
  const name = common('name') || common('name', (one) => patternOf(one.name));
  return { name, user: common('user'), library: common('library'), host: common('host') };
}
