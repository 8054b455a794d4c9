import { setTimeout as sleep } from 'node:timers/promises';
import { verdict } from '../analysis/causes/explain.js';
import type { Log } from '../app/log.js';
import { messageOf } from '../model/errors.js';
import type { Finding, HotKey } from '../model/report.js';
import type { Settings } from '../model/settings.js';
import { describeCause, describeFinding } from '../output/sentences.js';
import { LoadInquiry } from './load-search.js';
import { MemoryInquiry } from './memory-search.js';
import type { Inquiry, Scene } from './searched-node.js';

const FAILURES_BEFORE_LIMITED = 3;

/** Keeps an inquiry going for as long as one shard's skew in one resource lasts on one node. */
export class Investigation {
  /** When the skew was last measured. */
  seenAt = performance.now();
  /** Set while the shard gives no data. The inquiry rests, and goes on where it was. */
  isSuspended = false;
  private readonly inquiry: Inquiry;
  private readonly lifetime = new AbortController();
  private failures = 0;
  private logged = '';

  constructor(
    public scene: Scene,
    private readonly settings: Settings,
    private readonly log: Log,
    predecessor?: Investigation,
  ) {
    const { resource } = scene.skew;
    const suspects = predecessor?.finding.causes.flatMap(({ key }) => key ?? []) ?? [];
    this.inquiry = resource === 'memory' ? new MemoryInquiry(suspects) : new LoadInquiry(resource, settings);
    void this.run();
  }

  get finding(): Finding {
    const { causes, search } = this.inquiry;
    const state = this.failures >= FAILURES_BEFORE_LIMITED && search.state === 'searching' ? 'limited' : search.state;
    return {
      ...this.scene.skew,
      causes: verdict(causes, state !== 'searching'),
      search: { ...search, state },
      names: this.scene.node.names,
    };
  }

  get hotKeys(): HotKey[] {
    return this.inquiry.hotKeys ?? [];
  }

  close(): void {
    this.lifetime.abort();
  }

  private async run(): Promise<void> {
    const { signal } = this.lifetime;
    const restMs = Math.min(2000, this.settings.rateWindowMs / 8);
    while (!signal.aborted) {
      let hasMore = false;
      try {
        hasMore = !this.isSuspended && (await this.inquiry.step(this.scene));
        this.failures = 0;
        if (!signal.aborted) this.logNews();
      } catch (error) {
        this.failures++;
        this.log.debug(`A probe of ${this.scene.skew.node} failed and will be repeated: ${messageOf(error)}.`);
      }
      if (!hasMore) await sleep(restMs, undefined, { signal }).catch(() => {});
    }
  }

  private logNews(): void {
    const { finding } = this;
    const [top] = finding.causes;
    const news = JSON.stringify([top?.cause, top?.command, top?.key, top?.tag]);
    if (top && news !== this.logged)
      this.log.info(`${describeFinding(finding)} ${describeCause(top, this.settings.keyNames, finding.names)}`);
    if (top) this.logged = news;
  }
}
