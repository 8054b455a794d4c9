import { type Address, type Endpoint, formatAddress } from '../model/address.js';
import type { Reading } from '../model/reading.js';
import type { Member, Topology } from './topology.js';

interface Stop {
  address: string;
  endpoint: Endpoint;
}

/** The way from a listed server, which comes first, to its primary, which comes last. */
interface Route {
  stops: Stop[];
  /** The last stop is a replica too, but leads no further. */
  isDeadEnd: boolean;
}

type ReadingOf = (address: string) => Reading | undefined;

const LONGEST_ROUTE = 8;
const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;
const DEAD_END = 'it is a replica, and leads to no primary. Check its replication, or list the primary';

const endOf = ({ stops }: Route): string => (stops.at(-1) as Stop).address;
const startOf = ({ stops }: Route): string => (stops[0] as Stop).address;

/** A replica's primary, dialled with the credentials of the listed server. */
function stopAt(upstream: Address, replica: Endpoint, listed: Endpoint): Stop {
  // Loopback means the replica's own machine, not ours.
  const host = LOOPBACK.test(upstream.host) && !LOOPBACK.test(replica.host) ? replica.host : upstream.host;
  const named = { host, port: upstream.port };
  return { address: formatAddress(named), endpoint: { ...named, aliases: [host, listed.host], access: listed.access } };
}

function retrace(known: Route, readingOf: ReadingOf): Route {
  const listed = known.stops[0] as Stop;
  const stops = [listed];
  for (let stop = listed; ; stops.push(stop)) {
    const { address, endpoint } = stop;
    const reading = readingOf(address);
    // A server that has gone silent still leads where it did.
    const onward = known.stops.findIndex((other) => other.address === address) + 1;
    const next = reading
      ? reading.upstream && stopAt(reading.upstream, endpoint, listed.endpoint)
      : onward > 0 && known.stops[onward];
    if (!next) return { stops, isDeadEnd: reading?.isReplica ?? (known.isDeadEnd && address === endOf(known)) };
    if (!reading && stop !== listed) stops.pop();
    if (stops.length === LONGEST_ROUTE || stops.some((other) => other.address === next.address))
      return { stops, isDeadEnd: true };
    stop = next;
  }
}

function membersOf(routes: Route[]): Member[] {
  const byPrimary = new Map<string, Route[]>();
  for (const route of routes) byPrimary.set(endOf(route), [...(byPrimary.get(endOf(route)) ?? []), route]);
  return routes.flatMap((route, index) => {
    const sharing = (byPrimary.get(endOf(route)) ?? []).slice(0, 2).map(startOf);
    const double =
      sharing.length > 1 ? `${sharing.join(' and ')} lead to the same server. List each shard once` : undefined;
    return route.stops.map((stop): Member => {
      const isLast = stop.address === endOf(route);
      const problem = double ?? (isLast && route.isDeadEnd ? DEAD_END : undefined);
      return { ...stop, role: isLast ? 'primary' : 'replica', shard: `${index}`, problem };
    });
  });
}

/** Plain servers, one a shard. One that is a replica stands for its primary. */
export class ListTopology implements Topology {
  private routes: Route[];
  private current: Member[];

  constructor(servers: Endpoint[]) {
    this.routes = servers.map((it) => ({ stops: [{ address: formatAddress(it), endpoint: it }], isDeadEnd: false }));
    this.current = membersOf(this.routes);
  }

  async members(): Promise<Member[]> {
    return this.current;
  }

  revise(readingOf: ReadingOf): Member[] | undefined {
    const outline = (routes: Route[]): string =>
      routes.map(({ stops, isDeadEnd }) => `${stops.map(({ address }) => address).join()} ${isDeadEnd}`).join('\n');
    const routes = this.routes.map((route) => retrace(route, readingOf));
    if (outline(routes) === outline(this.routes)) return undefined;
    [this.routes, this.current] = [routes, membersOf(routes)];
    return this.current;
  }
}
