import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { ClusterConfig } from '../config/cluster.js';
import type { KeyNameStyle } from '../model/keys/name.js';
import type { ClusterReport } from '../model/report.js';
import type { Settings } from '../model/settings.js';
import { Watcher } from '../monitor/watcher.js';
import { News } from './news.js';

/** One watcher for each configured cluster. They share nothing, so one's faults stay its own. */
export class Fleet {
  private watchers = new Map<string, Watcher>();

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly keyNames: KeyNameStyle,
  ) {}

  /** A cluster whose config has not changed keeps its watcher, and so its rates and causes. */
  configure(clusters: ClusterConfig[]): void {
    const previous = this.watchers;
    this.watchers = new Map(
      clusters.map((config) => {
        let watcher = previous.get(config.name);
        if (watcher && isDeepStrictEqual(watcher.config, config)) {
          previous.delete(config.name);
        } else {
          const log = this.log.child({ redis_cluster: config.name });
          watcher = new Watcher(config, this.settings, log);
          void watcher.run(new News(log, this.keyNames));
        }
        return [config.name, watcher];
      }),
    );
    for (const watcher of previous.values()) void watcher.close();
  }

  close(): Promise<unknown> {
    return Promise.all([...this.watchers.values()].map((watcher) => watcher.close()));
  }

  has(name: string): boolean {
    return this.watchers.has(name);
  }

  /** Reads one cluster afresh, or all. */
  read(name: string | undefined, deadlineMs = Infinity): Promise<ClusterReport[]> {
    const chosen = [...this.watchers.values()].filter(({ config }) => name === undefined || config.name === name);
    return Promise.all(chosen.map((watcher) => watcher.read(Math.min(deadlineMs, this.settings.timeoutMs))));
  }
}
