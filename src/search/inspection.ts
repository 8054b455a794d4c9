// Once a cause has a name, finds out how its culprit is used and which clients are behind it.
import { clientsBehind } from '../analysis/clients/blame.js';
import { mayHaveClients, type SizedCause } from '../analysis/clients/scales.js';
import { isAboutKeys, usageOf } from '../analysis/usage.js';
import type { Caller, Client } from '../model/clients.js';
import type { Context } from '../model/settings.js';
import { type Cause, commandOf, dbOf, groupOf, idOf, keyOf, tagOf } from '../model/subject.js';
import type { Traits } from '../model/usage.js';
import { loggedCallers } from '../probes/commands.js';
import { Attempts } from './attempts.js';
import { evidenceOf, type Scene } from './scene.js';
import type { SearchedNode } from './searched-node.js';
import { TraitReader } from './traits.js';

const [SHORTEST_REST_MS, LONGEST_REST_MS] = [3000, 30_000];

interface Known {
  reader?: TraitReader;
  last?: { at: number; traits: Traits };
  clients?: Client[];
}

const idOfCause = (cause: Cause): string =>
  [
    cause.cause,
    commandOf(cause),
    idOf({ db: dbOf(cause), key: keyOf(cause) ?? tagOf(cause) ?? groupOf(cause)?.pattern }),
  ].join();

export class Inspection {
  private known = new Map<string, Known>();
  private logged?: { at: number; callers: Caller[] };
  /** What fails here leaves the advice general, and is no setback for the search. */
  private readonly attempts: Attempts;

  constructor(
    private readonly context: Context,
    address: string,
  ) {
    this.attempts = new Attempts(context.faults, address);
  }

  /** Clients are compared with those of `peer`, and are not looked for without one. */
  async describe(causes: Cause[], scene: Scene, peer?: SearchedNode): Promise<Cause[]> {
    const { node } = scene;
    const entries = causes.map((cause) => ({ cause, known: this.known.get(idOfCause(cause)) ?? {} }));
    this.known = new Map(entries.map(({ cause, known }) => [idOfCause(cause), known]));
    const needsClients = peer && causes.some((cause) => mayHaveClients(cause, scene));
    const callers = needsClients && (await this.attempts.run('clients', () => this.look(node, causes, peer)));
    const described: SizedCause[] = [];
    for (const { cause, known } of entries) {
      const traits = isAboutKeys(cause) && (await this.attempts.run('traits', () => this.traitsOf(node, cause, known)));
      described.push(
        traits ? { ...cause, ...usageOf(cause, causes, traits, evidenceOf(scene)), valueBytes: traits.bytes } : cause,
      );
    }
    return described.map((cause, index) => {
      const { known } = entries[index] as (typeof entries)[number];
      const clients = callers
        ? clientsBehind(cause, described, evidenceOf(scene), { peer: peer?.evidence, callers })
        : [];
      // A load that comes in bursts is not there at every look.
      if (clients.length > 0) known.clients = clients;
      return { ...cause, clients: known.clients };
    });
  }

  private get restMs(): number {
    return Math.min(LONGEST_REST_MS, Math.max(SHORTEST_REST_MS, this.context.settings.rateWindowMs / 2));
  }

  private async look(node: SearchedNode, causes: Cause[], peer?: SearchedNode): Promise<Caller[]> {
    const [{ clock, settings }, { logged }] = [this.context, this];
    await Promise.all([node.clients.refresh(), peer?.clients.refresh()]);
    if (causes.some(commandOf) && clock.now() - (logged?.at ?? -Infinity) >= this.restMs)
      this.logged = { at: clock.now(), callers: await loggedCallers(node.gate, settings.rateWindowMs / 1000) };
    return node.traffic.callers ?? (causes.some(commandOf) ? (this.logged?.callers ?? []) : []);
  }

  private async traitsOf(node: SearchedNode, cause: Cause, known: Known): Promise<Traits> {
    const at = this.context.clock.now();
    if (known.last && at - known.last.at < this.restMs) return known.last.traits;
    known.last = { at, traits: await (known.reader ??= new TraitReader(node)).read(cause) };
    return known.last.traits;
  }
}
