import type { KeyNameStyle } from '../model/keys/name.js';
import type { Log } from '../model/log.js';
import type { ClusterReport, Finding, ShardReport } from '../model/report.js';
import type { Listener } from '../monitor/watcher.js';
import { culpritOf } from '../output/culprit.js';
import { describeCause, describeFinding } from '../output/sentences.js';
import { describeFilling } from '../output/verdict.js';

const idOf = ({ node, resource }: Finding): string => `${node} ${resource}`;

/** Logs what is new in a cluster, once, however often it is read meanwhile. */
export class News implements Listener {
  private open = new Map<string, string>();
  private wasUp = false;
  /** The primaries of the shards that are filling. */
  private filling = new Set<string>();

  /** For each open search, its leading cause. */
  private leading = new Map<string, string>();

  constructor(
    private readonly log: Log,
    private readonly keyNames: KeyNameStyle,
  ) {}

  onFinding(finding: Finding): void {
    const [top] = finding.causes;
    const news = top && `${top.cause} ${culpritOf(top, 'whole')}`;
    if (!top || !news || news === this.leading.get(idOf(finding))) return;
    this.leading.set(idOf(finding), news);
    this.log.info(`${describeFinding(finding)} ${describeCause(top, this.keyNames, finding.names)}`);
  }

  onReport({ up, problem, unreachable, nodes, shards, findings }: ClusterReport): void {
    const open = new Set(findings.map(idOf));
    this.leading = new Map([...this.leading].filter(([id]) => open.has(id)));
    const now = new Map<string, string>();
    const advice = up ? unreachable : problem;
    if (advice !== undefined) now.set('cluster', advice);
    for (const { address, state, problem: reason } of advice === undefined ? nodes : []) {
      if (state !== 'up') now.set(address, `Cannot use ${address}: ${reason}.`);
    }
    for (const [subject, message] of now) {
      if (this.open.get(subject) !== message) this.log[up ? 'warn' : 'error'](message);
    }
    for (const { address, state } of nodes) {
      if (state === 'up' && this.open.has(address)) this.log.info(`${address} answers again.`);
    }
    if (up && !this.wasUp)
      this.log.info(`Watching the cluster. Shards that answer: ${shards.length}. Nodes: ${nodes.length}.`);
    [this.open, this.wasUp] = [now, up];
    this.logFilling(shards);
  }

  private logFilling(shards: ShardReport[]): void {
    for (const report of shards) {
      const wasFilling = this.filling.has(report.primary);
      if (report.filling && !wasFilling) this.log.info(describeFilling(report));
      if (!report.filling && wasFilling) this.log.info(`Shard ${report.shard} on ${report.primary} is compared again.`);
    }
    this.filling = new Set(shards.filter(({ filling }) => filling).map(({ primary }) => primary));
  }
}
