// How much of a node's extra load is messages to its subscribers, and on which channel. No server counts by channel.
import { type Channel, isListener, isSubscriber } from '../../model/clients.js';
import { isPublish, mayReplyMuch, takesKeys } from '../../model/commands.js';
import { median, sumOf } from '../../model/compare.js';
import { type Evidence, type NodeEvidence, versus } from '../../model/evidence.js';
import type { Key } from '../../model/keys/name.js';
import { shapeOf } from '../../model/keys/patterns.js';
import { SOCKET_IO } from '../../model/libraries.js';
import type { Claim } from '../causes/rule.js';
import { MESSAGE_GROWTH, SAME_WORK, SMALLEST_MESSAGE_BYTES } from '../tuning.js';
import { type Model, totalOf, type Work } from './model.js';

export interface Messages extends Omit<Claim, 'amount'> {
  sure: Work;
  /** What they could be, if no key has those bytes. */
  most: Work;
}

/** Without a channel, it is those who listen by pattern or to channels that were not listed. */
interface Audience {
  channel?: Key;
  subscribers: number;
  isSharded: boolean;
}

export const hasSubscribers = ({ reading: { pubsub } }: Pick<NodeEvidence, 'reading'>): boolean =>
  pubsub.channels + pubsub.shardChannels + pubsub.patterns > 0;

function unlistedSubscribers(node: NodeEvidence): number {
  const { reading, channels, connections } = node;
  if (!hasSubscribers(node) || (channels && reading.pubsub.patterns === 0)) return 0;
  const unlisted = connections?.filter((one) => (channels ? one.patterns > 0 : isSubscriber(one)));
  return unlisted ? sumOf(unlisted, 'weight') : (reading.clients ?? 0);
}

/** Where its count is not known, any client with a subscription may be one. */
const subscribersOf = ({ subscribers }: Channel, { connections, reading }: NodeEvidence): number =>
  subscribers ?? (connections ? sumOf(connections.filter(isSubscriber), 'weight') : (reading.clients ?? 0));

/** Every node gets what PUBLISH sends, so only subscribers beyond a peer's set the node apart. */
function audiencesOf({ node, peers }: Evidence): Audience[] {
  const asked = peers.filter(({ channels, connections }) => channels ?? connections);
  const known = asked.length > 0 ? asked : peers;
  const onPeers = known.map((peer) => new Map(peer.channels?.map((one) => [one.channel, subscribersOf(one, peer)])));
  const listed = (node.channels ?? []).map((one) => ({
    ...one,
    subscribers: subscribersOf(one, node) - median(onPeers.map((counts) => counts.get(one.channel) ?? 0)),
  }));
  const mayBeSharded = !node.channels && node.reading.pubsub.shardChannels > 0;
  const unlisted = unlistedSubscribers(node) - (mayBeSharded ? 0 : median(known.map(unlistedSubscribers)));
  return [...listed, { subscribers: unlisted, isSharded: mayBeSharded }].filter(({ subscribers }) => subscribers > 0);
}

/** The most that they can have been sent: what the nodes with publishers took in beyond the others, once for each subscriber. */
function mostSentTo({ subscribers, isSharded }: Audience, { node, peers }: Evidence): Omit<Work, 'seconds'> {
  const callsOn = ({ commands }: NodeEvidence): number => commands?.get(isSharded ? 'spublish' : 'publish')?.calls ?? 0;
  const sources = (isSharded ? [node] : [node, ...peers]).filter(callsOn);
  const inputOf = ({ rates }: NodeEvidence): number => rates.get('bytesIn') ?? 0;
  const others = [node, ...peers].filter((one) => !sources.includes(one)).map(inputOf);
  const usual = others.length > 0 ? Math.min(...others) * (1 - SAME_WORK) : 0;
  const bytes = sumOf(sources, (one) => Math.max(inputOf(one) - usual, callsOn(one) * SMALLEST_MESSAGE_BYTES));
  return { calls: subscribers * sumOf(sources, callsOn), bytes: subscribers * bytes * MESSAGE_GROWTH };
}

function countedBytes({ node, peers }: Evidence): number | undefined {
  const sentBy = ({ connections = [] }: NodeEvidence): number =>
    sumOf(connections.filter(isListener), ({ rates, weight }) => (rates?.bytesOut ?? 0) * weight);
  if (!node.connections?.some(({ totals }) => totals)) return undefined;
  return sentBy(node) - median(peers.filter(({ connections }) => connections).map(sentBy));
}

/** A subscriber that has been idle was sent nothing. */
function receivingPart({ connections }: NodeEvidence): number {
  const subscribers = connections?.filter(isSubscriber);
  return subscribers ? subscribers.filter(({ idleSeconds }) => idleSeconds <= 1).length / (subscribers.length || 1) : 1;
}

/** Where keys are read too, only a search can show that none of them has the bytes. */
const readsKeys = ({ own }: Model): boolean =>
  [...own.commands.keys()].some((name) => takesKeys(name) && mayReplyMuch(name));

/** A channel is named only if no other could have had the messages. */
function channelAmong(audiences: Audience[], { reading, channels = [] }: NodeEvidence): Key | undefined {
  const names = audiences.flatMap(({ channel }) => channel ?? []);
  if (names.length < audiences.length) {
    const [pattern, ...others] = channels.flatMap(({ channel }) => SOCKET_IO.patternBeside(channel) ?? []);
    const isOnlyPattern = others.length === 0 && reading.pubsub.patterns === 1;
    return isOnlyPattern && names.every(SOCKET_IO.owns) ? pattern : undefined;
  }
  const [shape, ...others] = new Set(names.length === 1 ? names : names.map(shapeOf));
  return others.length === 0 ? shape : undefined;
}

export function messagesOf(evidence: Evidence, model: Model): Messages | undefined {
  const audiences = audiencesOf(evidence).map((one) => ({ ...one, ...mostSentTo(one, evidence) }));
  const [counted, extraBytes] = [countedBytes(evidence), model.surplus('bytesOut')];
  const most = Math.min(extraBytes, counted ?? sumOf(audiences, 'bytes') * receivingPart(evidence.node));
  if (audiences.length === 0 || most <= 0) return undefined;
  const able = audiences.filter(({ bytes }) => bytes >= most / 2);
  const suspects = able.length > 0 ? able : audiences;
  const channel = channelAmong(suspects, evidence.node);
  const subscribers = evidence.node.channels?.find((one) => one.channel === channel)?.subscribers;
  const publishing = totalOf([...model.own.commands.keys()].filter(isPublish).map((name) => model.extra(name)));
  const { own, peers } = versus(evidence, ({ rates }) => rates.get('commands'));
  // What publishers send to this node belongs to the messages too.
  const published = (model.surplus('bytesIn') * publishing.calls) / Math.max(publishing.calls, own - peers, 1);
  // Each delivery is larger than its PUBLISH, so these were for no subscriber.
  if (most < published / 2) return undefined;
  const workOf = (bytes: number): Work => ({
    calls: publishing.calls + Math.min(bytes / SMALLEST_MESSAGE_BYTES, sumOf(suspects, 'calls') || Infinity),
    seconds: publishing.seconds,
    bytes: bytes + Math.min(published, bytes),
  });
  const isSocketIo = suspects.every((one) => SOCKET_IO.owns(one.channel ?? channel ?? ''));
  const isSharded = suspects.every((one) => one.isSharded);
  return {
    subject: channel === undefined ? undefined : { kind: 'channel', channel },
    library: isSocketIo ? SOCKET_IO.name : undefined,
    usage: isSharded ? 'sharded_channel' : isSocketIo ? 'broadcast' : undefined,
    figure: subscribers ? { of: 'subscribers', count: subscribers } : undefined,
    sure: workOf(counted === undefined && readsKeys(model) ? 0 : most),
    most: workOf(most),
  };
}
