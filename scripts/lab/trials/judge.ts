// Compares what `diagnose` said in a trial with what taking each cause away showed.
import { largest, sumOf } from '../../../src/model/compare.js';
import { byResource, type SkewResource } from '../../../src/model/resources.js';
import type { Plant } from './causes.js';
import type { Excess } from './truth.js';

/** With this much of an excess a name does harm, and with less than the second as its true share it is innocent. */
const [HARMFUL_SHARE, INNOCENT_SHARE] = [0.2, 0.05];
/** Either of two causes this close may come first. */
const CLOSE_SHARES = 0.15;

interface Named {
  cause: string;
  culprit: string;
  share: number;
  members?: string[];
  clients?: { name?: string; user?: string }[];
}

export interface Finding {
  shard: string;
  resource: SkewResource;
  search: string;
  causes: Named[];
}

export interface Removed extends Omit<Plant, 'remove'> {
  /** How much of each excess went with it. */
  shares: Excess;
}

export interface Verdict {
  /** Keys, tags and groups that were blamed and are not to blame. */
  innocents: string[];
  /** In each resource that a cause was planted in, the first one named is the largest. For no cause, none is named. */
  isTopRight: boolean;
  /** Clients that were named and are behind nothing that was planted. */
  bystanders: string[];
  /** The top cause of each load has its own client first. Absent where no load with a client was planted. */
  isClientRight?: boolean;
  /** For each planted cause, how far its share was from the truth. */
  errors: { resource: SkewResource; points: number }[];
  said: string[];
  truth: string[];
}

const percent = (share: number): string => `${Math.round(share * 100)}%`;

function isNameOf({ cause, culprit, members = [] }: Named, plant: Removed): boolean {
  if (plant.culprit === '') return cause === plant.cause;
  if (plant.culprit !== undefined) return culprit === plant.culprit;
  return cause === 'key_group' && 2 * members.filter((key) => plant.keys.includes(key)).length > members.length;
}

/** What would go with the named thing: the plants that it covers, or its part of one. */
function trueShareOf(named: Named, resource: SkewResource, plants: Removed[]): number {
  const keys = named.members ?? [named.culprit.split(' ').at(-1) ?? ''];
  return sumOf(plants, (plant) => {
    const covered = plant.keys.filter((key) => keys.includes(key)).length;
    return plant.shares[resource] * (isNameOf(named, plant) ? 1 : covered / (plant.keys.length || 1));
  });
}

/** `checkout` of the connection `checkout-7`. It is empty for a client that has only a host. */
const serviceOf = ({ name, user }: { name?: string; user?: string }): string =>
  name?.split('-')[0] ?? (user === 'default' ? '' : (user ?? ''));

/** Those that reconnect leave before they have a name. */
const isServiceOf = ({ client, cause }: Removed, service: string): boolean =>
  service === (client ?? (cause === 'connections' ? '' : undefined));

function isClientRight(topOf: (resource: SkewResource) => Named | undefined, plants: Removed[]): boolean | undefined {
  const loads = plants.filter(({ resource }) => resource === 'cpu' || resource === 'bandwidth');
  const verdicts = loads.flatMap(({ resource }) => {
    const [top, rivals] = [topOf(resource), loads.filter((plant) => plant.resource === resource)];
    const [largestPlant] = largest(rivals, ({ shares }) => shares[resource]);
    const { client } = rivals.find((plant) => top && isNameOf(top, plant)) ?? largestPlant ?? {};
    return client === undefined ? [] : [serviceOf(top?.clients?.[0] ?? {}) === client];
  });
  return verdicts.length > 0 ? verdicts.every(Boolean) : undefined;
}

/** Two plants with one name, such as redirects from two clients, are one cause. The larger one's client stands for it. */
function joined(all: Removed[]): Removed[] {
  const ranked = largest(all, ({ shares, resource }) => shares[resource]);
  const isSame = (one: Removed, other: Removed): boolean =>
    one === other ||
    (one.keys.length === 0 && (['cause', 'culprit', 'resource'] as const).every((it) => one[it] === other[it]));
  return ranked
    .filter((one) => ranked.find((other) => isSame(one, other)) === one)
    .map((one) => ({
      ...one,
      shares: byResource((it) => sumOf(ranked, (other) => (isSame(one, other) ? other.shares[it] : 0))),
    }));
}

export function judgeTrial(findings: Finding[], shard: string, removed: Removed[]): Verdict {
  const plants = joined(removed);
  const all = findings.flatMap((finding) => finding.causes.map((named) => ({ ...named, finding })));
  const describe = ({ finding, cause, culprit, share, clients = [] }: (typeof all)[number]): string =>
    `${finding.shard === shard ? '' : 'elsewhere '}${finding.resource} ${cause} ${culprit} ${percent(share)} (${[finding.search, ...clients.map(serviceOf)].join(', ')})`;
  const namedIn = (resource: SkewResource): Named[] =>
    all.filter(
      ({ finding, cause }) => finding.shard === shard && finding.resource === resource && cause !== 'unexplained',
    );
  const hasKeys = ({ cause, culprit }: Named): boolean =>
    cause === 'expensive_command' ? /^\w+ .*[:_/-]/.test(culprit) : culprit !== '';
  const innocents = all.filter(
    (named) =>
      hasKeys(named) &&
      named.share >= HARMFUL_SHARE &&
      (named.finding.shard !== shard || trueShareOf(named, named.finding.resource, plants) < INNOCENT_SHARE),
  );
  const isTopRight = plants.every(({ resource }) => {
    const [top] = largest(namedIn(resource), 'share');
    const most = Math.max(...plants.map(({ shares }) => shares[resource]));
    return top && plants.some((plant) => isNameOf(top, plant) && plant.shares[resource] >= most - CLOSE_SHARES);
  });
  const errors = plants.map((plant) => {
    const said = sumOf(namedIn(plant.resource), (named) => (isNameOf(named, plant) ? named.share : 0));
    return { resource: plant.resource, points: Math.round(100 * Math.abs(said - plant.shares[plant.resource])) };
  });
  return {
    innocents: innocents.map(describe),
    bystanders: all
      .filter(({ clients }) => clients?.some((one) => !removed.some((plant) => isServiceOf(plant, serviceOf(one)))))
      .map(describe),
    isClientRight: isClientRight((resource) => largest(namedIn(resource), 'share')[0], plants),
    isTopRight: plants.length > 0 ? isTopRight : all.every(({ cause }) => cause === 'unexplained'),
    errors,
    said: all.map(describe),
    truth: plants.map(({ resource, cause, culprit, keys, shares, client = '' }) =>
      `${resource} ${cause} ${culprit ?? `${keys.length} like ${keys[0]}`} ${percent(shares[resource])} ${client}`.trim(),
    ),
  };
}
