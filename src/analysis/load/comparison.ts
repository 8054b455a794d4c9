// What one source saw of a node's traffic, beside what it saw of a peer's.
import { mayCarryValue, takesKeys } from '../../model/commands.js';
import { sumOf } from '../../model/compare.js';
import type { Evidence, NodeEvidence } from '../../model/evidence.js';
import type { Key } from '../../model/keys/name.js';
import { fitsPattern } from '../../model/keys/patterns.js';
import { keyOf } from '../../model/subject.js';
import type { Traffic } from '../../model/traffic.js';
import type { Claim, CostlyCommand } from '../causes/rule.js';
import { type Holdings, isWeighty, type Standouts, standoutsOf } from '../causes/standouts.js';
import { type Compared, withoutTwins } from '../causes/twins.js';
import {
  COMMON_FAMILY,
  LARGE_REPLY_BYTES,
  MOST_CLAIMED,
  MOST_GROUP_ERROR,
  MOST_KEYS_OF_COMMON_GROUP,
  SHORT_REQUEST_BYTES,
  TWIN_MARGIN,
} from '../tuning.js';
import { fromBusyKeys } from './from-busy-keys.js';
import { fromRanking } from './from-ranking.js';
import { fromSightings } from './from-sample.js';
import { holdingsOf } from './holdings.js';
import { type Messages, messagesOf } from './messages.js';
import type { Load, LoadResource, Model, Totals, Work } from './model.js';
import { modelOf, totalsOf, wholeModelOf } from './totals.js';

export interface PeerTraffic {
  peer: NodeEvidence;
  traffic: Traffic;
}

function loadsOf(traffic: Traffic, node: Totals, model: Model, ofSkewed = traffic): Load[] {
  if ('ranking' in traffic) return fromRanking(traffic.ranking, node, model);
  if ('sightings' in traffic) return fromSightings(traffic.sightings, node, model);
  return fromBusyKeys(traffic, node, model, 'busy' in ofSkewed ? ofSkewed : traffic);
}

export class LoadComparison {
  readonly model: Model;
  readonly messages?: Messages;
  readonly cheapLoads: Load[];
  readonly costlyLoads: Load[];
  readonly costlyCommands: CostlyCommand[];
  /** The peers' whole load, where it is not known what that consists of. */
  readonly unmeasured: number;
  isCommandInDoubt = false;
  private readonly peerLoads: Load[];
  private readonly peerHoldings: Holdings;

  constructor(
    private readonly evidence: Evidence,
    private readonly resource: LoadResource,
    traffic: Traffic,
    private readonly onPeer?: PeerTraffic,
  ) {
    const whole = wholeModelOf(evidence);
    this.messages = messagesOf(evidence, whole);
    const model = (this.model = modelOf(whole, this.messages?.sure));
    const loads = loadsOf(traffic, model.own, model);
    this.cheapLoads = loads.filter(({ isExpensive }) => !isExpensive);
    this.costlyLoads = loads.filter(({ isExpensive }) => isExpensive);
    this.peerLoads = onPeer ? loadsOf(onPeer.traffic, totalsOf([onPeer.peer]), model, traffic) : [];
    this.peerHoldings = holdingsOf(
      this.peerLoads.filter(({ isExpensive }) => !isExpensive),
      this.costOf,
    );
    this.unmeasured = onPeer ? 0 : evidence.skew.value - evidence.skew.excess;
    const commands = new Set(this.costlyLoads.flatMap(({ command }) => command ?? []));
    this.costlyCommands = Array.from(commands, (command) => this.compareCommand(command));
  }

  get excess(): number {
    return this.evidence.skew.excess;
  }

  /** The largest key, tag or group that the peer could have unseen. */
  get peerMayHide(): number {
    return TWIN_MARGIN * this.unmeasured;
  }

  get compared(): Compared[] {
    return withoutTwins(holdingsOf(this.cheapLoads, this.costOf).singles, this.peerHoldings.singles, this.excess);
  }

  readonly costOf = (work: Work): number => this.model.costOf(work, this.resource);

  readonly isCommon = (pattern: Key): boolean => {
    const { sampledKeys } = this.evidence.node;
    return sampledKeys.filter((key) => fitsPattern(key, pattern)).length > sampledKeys.length * COMMON_FAMILY;
  };

  /** The node's other extra calls have requests too. A key that leaves no bytes for those has a twin that was missed. */
  hasRoomFor(claim: Claim, loads: Load[]): boolean {
    const [{ model }, key] = [this, keyOf(claim)];
    if (this.resource !== 'bandwidth' || key === undefined) return true;
    const allCalls = sumOf(model.own.commands.keys(), (command) => model.extra(command).calls);
    const ownCalls = sumOf(loads, (load) => (load.key === key ? load.calls : 0));
    // With small calls, those may well be its own, timed too low.
    if (claim.amount < ownCalls * LARGE_REPLY_BYTES) return true;
    const otherCalls = Math.max(0, allCalls - ownCalls);
    const requestBytes = Math.min(SHORT_REQUEST_BYTES, model.surplus('bytesIn') / (allCalls || 1));
    return claim.amount <= (this.excess - otherCalls * requestBytes) * MOST_CLAIMED;
  }

  standoutsAmong(loads: Load[]): Standouts {
    const [{ node, skew }, { isCommon }] = [this.evidence, this];
    return standoutsOf(holdingsOf(loads, this.costOf), this.peerHoldings, {
      excess: skew.excess,
      perKey: 0,
      peerScale: Math.max(1, (node.slots ?? 0) / (this.onPeer?.peer.slots || Infinity)),
      mostError: MOST_GROUP_ERROR.load,
      isCommon,
      isVague: (pattern, { own }) => own.keys > MOST_KEYS_OF_COMMON_GROUP && isCommon(pattern),
    });
  }

  /** A command counts only as far as the peers lack it. */
  private compareCommand(command: string): CostlyCommand {
    const { model, costOf } = this;
    const ofCommand = (loads: Load[]): Load[] => loads.filter((load) => load.isExpensive && load.command === command);
    const own = ofCommand(this.costlyLoads);
    // Redis 6.2 counts `cluster slots` as `cluster`.
    const counted = model.own.commands.has(command) ? command : (command.split(' ')[0] ?? '');
    const partOf = (field: 'calls' | 'seconds'): number =>
      model.extra(counted)[field] / (sumOf(own, field) || Infinity);
    const beyondPeers = Math.min(1, Math.max(partOf('seconds'), takesKeys(command) ? 0 : partOf('calls')));
    const whole = sumOf(own, costOf);
    const keysOf = (loads: Load[]): Holdings['singles'] =>
      holdingsOf(loads, costOf).singles.filter(({ subject }) => subject.kind === 'key');
    const weighty = withoutTwins(keysOf(own), keysOf(ofCommand(this.peerLoads)), this.excess).filter((one) =>
      isWeighty(one, this.excess),
    );
    const keys = weighty.filter(({ amount }) => this.onPeer || amount > TWIN_MARGIN * whole * (1 - beyondPeers));
    this.isCommandInDoubt ||= keys.length < weighty.length;
    // The ordinary replies of the node are none of its extra bytes.
    const mostBytes = model.surplus('bytesOut') + sumOf(own, 'calls') * SHORT_REQUEST_BYTES;
    const most = this.resource === 'bandwidth' && !takesKeys(command) && !mayCarryValue(command) ? mostBytes : Infinity;
    return { command, amount: Math.min(most, whole * beyondPeers), keys };
  }
}
