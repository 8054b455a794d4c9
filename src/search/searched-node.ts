import { CommandHistory } from '../analysis/skew/command-rates.js';
import { NodeCounters } from '../analysis/skew/counters.js';
import type { NodeEvidence } from '../model/evidence.js';
import { Relatives } from '../model/keys/masking/relatives.js';
import { countSlots } from '../model/keys/slot.js';
import type { NodeState, Reading } from '../model/reading.js';
import type { Settings } from '../model/settings.js';
import { Gate } from '../probes/gate.js';
import { Sampler } from '../probes/sample.js';
import { ClientWatch } from './client-watch.js';
import { KeySearch } from './key-search.js';
import { Ledger } from './ledger.js';
import { Pulse } from './pulse.js';
import { TrafficSources } from './traffic-sources.js';

/** A node as searches see it: the gate to it, and what has been learnt of it. */
export class SearchedNode {
  readonly counters: NodeCounters;
  readonly commands: CommandHistory;
  readonly sampler: Sampler;
  readonly pulse: Pulse;
  readonly traffic: TrafficSources;
  readonly clients: ClientWatch;
  /** A restart of the node gives it a new one. */
  ledger = new Ledger();
  /** Several skewed shards may look for twins here, and share this search. */
  twinSearch?: KeySearch;

  constructor(
    readonly address: string,
    readonly gate: Gate,
    readonly relatives: Relatives,
    settings: Settings,
  ) {
    this.counters = new NodeCounters(settings.rateWindowMs / 1000);
    this.commands = new CommandHistory(settings.rateWindowMs / 1000);
    this.sampler = new Sampler(gate);
    this.pulse = new Pulse(gate);
    this.traffic = new TrafficSources(this, settings);
    this.clients = new ClientWatch(gate, settings.rateWindowMs);
  }

  get reading(): Reading {
    return this.gate.reading;
  }

  /** As of its last reading. */
  get latest(): NodeState {
    const [{ address, reading }, { rates, rateSeconds }] = [this, this.counters];
    return { address, reading, rates, rateSeconds };
  }

  get evidence(): NodeEvidence {
    const { gate, commands, ledger } = this;
    const { keys, tags, ordinaryKeyBytes, sampledKeys, families, orphanedKeys } = ledger;
    const sizes = { keys, tags, ordinaryKeyBytes, sampledKeys, families, orphanedKeys };
    const commandsSeen = commands.rates && commands.seen;
    const slots = gate.slots && countSlots(gate.slots);
    return { ...this.latest, slots, commands: commands.rates, commandsSeen, ...this.clients.current, ...sizes };
  }
}
