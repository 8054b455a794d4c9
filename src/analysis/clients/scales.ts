// How to weigh connections for a cause. Their totals do not say which key their calls were for.
import { type ClientConnection, isListener } from '../../model/clients.js';
import { sumOf } from '../../model/compare.js';
import { type Evidence, type NodeEvidence, versus } from '../../model/evidence.js';
import { RESOURCES } from '../../model/resources.js';
import { type Cause, type CauseName, commandOf } from '../../model/subject.js';
import { explainedShare } from '../causes/explain.js';
import { BYTES_PER_CALL, ENOUGH_NAMED, FEWEST_TO_NAME_CLIENT, SHARE_TO_NAME_KEY, SIZE_OF_CALL } from '../tuning.js';

export interface Scale {
  amountOf: (connection: ClientConnection) => number;
  /** What the amounts would add up to if the cause were all of the excess. */
  whole: number;
  /** The causes that the same amounts could be for, this one too. */
  shareOfRivals?: number;
}

/** A finding's causes, with the size of the culprit's values where those are strings. */
export type SizedCause = Cause & { valueBytes?: number };

type Mark = (connection: ClientConnection) => boolean;

const OF_CALLS: CauseName[] = [
  'hot_key',
  'big_key',
  'hash_tag',
  'key_group',
  'expensive_command',
  'replica_reads',
  'redirects',
];
const OF_CONNECTIONS: CauseName[] = ['client_buffers', 'connections', 'pubsub'];
const NEW_SECONDS = 1;

const isOfCalls = ({ cause }: Cause): boolean => OF_CALLS.includes(cause);
const bytesOf = ({ rates }: ClientConnection): number => (rates ? rates.bytesIn + rates.bytesOut : 0);

function surplus(evidence: Evidence, figure: (node: NodeEvidence) => number | undefined): number {
  const { own, peers } = versus(evidence, figure);
  return Math.max(0, own - peers);
}

/** No server records who wrote a key. */
export const mayHaveClients = (cause: Cause, { skew }: Pick<Evidence, 'skew'>): boolean =>
  OF_CONNECTIONS.includes(cause.cause) || (isOfCalls(cause) && skew.resource !== 'memory');

/** What sets a cause's connections apart from those of the others: their last command, or the size of their calls. */
function markOf(cause: SizedCause, others: SizedCause[], { node, skew }: Evidence): Mark | undefined {
  const [command, { valueBytes }, connections] = [commandOf(cause), cause, node.connections ?? []];
  if (command) {
    const ranIt: Mark = (one) => one.lastCommands.includes(command);
    return connections.some((one) => bytesOf(one) > 0 && ranIt(one)) ? ranIt : undefined;
  }
  const { least, most } = SIZE_OF_CALL;
  const isAlike = (other: SizedCause): boolean =>
    Math.abs(Math.log((other.valueBytes ?? 0) / (valueBytes ?? 0))) < Math.log(most / least);
  if (!valueBytes || skew.resource !== 'bandwidth' || others.length === 0 || others.some(isAlike)) return undefined;
  const fits: Mark = (one) => {
    const part = bytesOf(one) / (one.rates?.commands ?? 0) / valueBytes;
    return part >= least && part <= most;
  };
  return sumOf(connections.filter(fits), bytesOf) >= (skew.excess * cause.share) / 2 ? fits : undefined;
}

function scaleOfCalls(cause: SizedCause, causes: SizedCause[], evidence: Evidence): Scale | undefined {
  const all = causes.filter(isOfCalls);
  const marks = new Map(
    all.map((one) => [
      one,
      markOf(
        one,
        all.filter((other) => other !== one),
        evidence,
      ),
    ]),
  );
  const [mark, isBytes] = [marks.get(cause), evidence.skew.resource === 'bandwidth' || cause.cause === 'redirects'];
  const command = mark && commandOf(cause);
  const callsOf = (name?: string): number =>
    surplus(evidence, ({ rates, commands }) => (name ? commands?.get(name)?.calls : rates.get('commands')));
  // Its few calls would be lost among a client's cheap ones.
  if (!isBytes && !mark && callsOf(commandOf(cause)) < callsOf() * SHARE_TO_NAME_KEY) return undefined;
  const weigh = (calls: number, bytes: number): number =>
    isBytes ? bytes : calls + (command ? 0 : bytes / BYTES_PER_CALL);
  const fits: Mark = mark ?? ((one) => ![...marks.values()].some((other) => other?.(one)));
  const rivals = all.filter((one) => (command ? commandOf(one) === command : marks.get(one) === mark));
  const unexplained = mark || explainedShare(causes) >= ENOUGH_NAMED ? 0 : 1 - explainedShare(causes);
  return {
    amountOf: (one) => (!isListener(one) && fits(one) ? weigh(one.rates?.commands ?? 0, bytesOf(one)) : 0),
    whole: weigh(callsOf(command), surplus(evidence, RESOURCES.bandwidth.measure)),
    shareOfRivals: explainedShare(rivals) + unexplained,
  };
}

export function scaleOf(cause: SizedCause, causes: SizedCause[], evidence: Evidence): Scale | undefined {
  const { excess } = evidence.skew;
  if (cause.cause === 'client_buffers') return { amountOf: ({ memory, weight }) => memory * weight, whole: excess };
  if (cause.usage === 'reconnects')
    return { amountOf: ({ ageSeconds }) => Number(ageSeconds <= NEW_SECONDS), whole: 2 * FEWEST_TO_NAME_CLIENT };
  if (cause.cause === 'connections')
    return { amountOf: ({ weight }) => weight, whole: surplus(evidence, RESOURCES.connections.measure) };
  if (cause.cause === 'pubsub') {
    const amountOf = (one: ClientConnection): number => (isListener(one) ? bytesOf(one) * one.weight : 0);
    return { amountOf, whole: surplus(evidence, ({ rates }) => rates.get('bytesOut')) };
  }
  return scaleOfCalls(cause, causes, evidence);
}
