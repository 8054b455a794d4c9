// Without CLIENT NO-TOUCH, asking for a length counts as a use, and would keep an abandoned key from being evicted.
import { idOf, type Place } from '../model/subject.js';
import type { Gate } from '../probes/gate.js';
import { askUse } from '../probes/key-use.js';

/** Idle times are whole seconds. */
const IDLE_ERROR_MS = 1500;

/** Repeats one kind of read only for keys that someone else has used since. The others cannot have changed. */
export class GentleReads<T> {
  private readonly known = new Map<string, { at: number; result: T }>();

  constructor(
    private readonly gate: Gate,
    private readonly read: (place: Place & { type?: string }) => Promise<T>,
  ) {}

  async of(place: Place & { type?: string }): Promise<T> {
    const [gate, last] = [this.gate, this.known.get(idOf(place))];
    if (last && !(await gate.link.prepareProbe()).noTouch) {
      const [idleSeconds = 0] = (await askUse(gate, 'IDLETIME', [place])) ?? [];
      if (idleSeconds * 1000 >= gate.clock.now() - last.at - IDLE_ERROR_MS) return last.result;
    }
    const result = await this.read(place);
    this.known.set(idOf(place), { at: gate.clock.now(), result });
    return result;
  }
}
