import type { LoadCase } from '../analysis/causes/rule.js';
import { explainLoad } from '../analysis/load/explain.js';
import { ENOUGH_NAMED } from '../analysis/tuning.js';
import type { Context } from '../model/settings.js';
import { type Scene, Search } from './search.js';
import { TRAFFIC_SOURCES } from './traffic-sources.js';

const COMMANDSTATS_WAIT_MS = 20_000;

/** Asks one source of traffic after another until the excess of CPU or bandwidth has a name. */
export class LoadSearch extends Search {
  private readonly openedAt = this.context.clock.now();
  private namedShare = 0;

  constructor(
    scene: Scene,
    context: Context,
    private readonly resource: LoadCase['resource'],
  ) {
    super(scene, context);
  }

  protected async step(): Promise<boolean> {
    const [{ node }, { clock }, { evidence }] = [this.scene, this.context, this];
    const mayStillCome =
      !node.gate.permissions.isRefused('commandstats') && clock.now() - this.openedAt < COMMANDSTATS_WAIT_MS;
    if (!evidence.node.commands && mayStillCome) return false;
    let best = explainLoad(evidence, this.resource, { sightings: [] });
    let [hasSeenAll, updatedAt] = [false, clock.now()];
    for (const source of TRAFFIC_SOURCES) {
      if (best.namedShare >= ENOUGH_NAMED) break;
      const answer = node.traffic.ask(source, this.namedShare < ENOUGH_NAMED);
      const diagnosis = await this.attempts.run(source, async () => {
        const traffic = await answer.traffic;
        return traffic && explainLoad(evidence, this.resource, traffic);
      });
      if (!diagnosis) continue;
      hasSeenAll ||= source !== 'slow log';
      if (diagnosis.namedShare >= best.namedShare) [best, updatedAt] = [diagnosis, answer.at];
    }
    const isLimited = best.namedShare < ENOUGH_NAMED && !(hasSeenAll && evidence.node.commands);
    ({ causes: this.causes, hotKeys: this.hotKeys, namedShare: this.namedShare } = best);
    this.status = { state: isLimited ? 'limited' : 'finished', progress: 1, updatedAt };
    return false;
  }
}
