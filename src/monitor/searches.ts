import { findSkews } from '../analysis/skew/skews.js';
import { largest } from '../model/compare.js';
import type { Finding, HotKey, ShardReport } from '../model/report.js';
import type { SkewResource } from '../model/resources.js';
import type { Context } from '../model/settings.js';
import { keyOf } from '../model/subject.js';
import { ConnectionSearch } from '../search/connection-search.js';
import { LoadSearch } from '../search/load-search.js';
import { MemorySearch } from '../search/memory-search.js';
import type { Scene } from '../search/scene.js';
import type { Search } from '../search/search.js';
import { WatchedNode } from './node.js';

/** A shard that misses a few readings keeps its search. */
const KEEP_UNSEEN_MS = 60_000;

interface Open {
  search: Search;
  node: WatchedNode;
  /** When its skew was last measured. */
  seenAt: number;
}

const idOf = (shard: string, resource: SkewResource): string => `${shard} ${resource}`;
const findingOf = ({ search, node }: Omit<Open, 'seenAt'>): Finding => ({ ...search.finding, names: node.names });

/** Keeps one search open for each skew of a cluster. */
export class Searches {
  private open = new Map<string, Open>();

  constructor(
    private readonly nodes: ReadonlyMap<string, WatchedNode>,
    private readonly context: Context,
    private readonly onFinding: (finding: Finding) => void,
  ) {}

  /** Those whose shard gives data, worst first. */
  get current(): { finding: Finding; hotKeys: HotKey[] }[] {
    const active = [...this.open.values()].filter(({ search }) => !search.isSuspended);
    const found = active.map((open) => ({ finding: findingOf(open), hotKeys: open.search.hotKeys }));
    return largest(found, ({ finding }) => finding.ratio);
  }

  /** Opens a search for each skew in a reading, and closes those whose skew has ended. */
  update(shards: ShardReport[]): void {
    this.followRenames();
    const [{ open }, now] = [this, this.context.clock.now()];
    const ended = new Map(open);
    const skews = findSkews(shards, this.context.settings.limits, (shard, resource) => open.has(idOf(shard, resource)));
    for (const skew of skews) {
      const [id, node] = [idOf(skew.shard, skew.resource), this.nodes.get(skew.node)];
      if (!node) continue;
      const others = shards.filter(({ shard }) => shard !== skew.shard);
      const peers = others.flatMap(({ measures }) => this.nodes.get(measures[skew.resource]?.node ?? '') ?? []);
      const [scene, known] = [{ skew, node, peers }, open.get(id)];
      const search = known?.node === node ? known.search : this.begin(scene, known?.search);
      [search.scene, search.isSuspended] = [scene, false];
      open.set(id, { search, node, seenAt: now });
      ended.delete(id);
    }
    for (const [id, { search, seenAt }] of ended) {
      const { resource } = search.scene.skew;
      const isCalm = shards.some(({ shard, measures }) => idOf(shard, resource) === id && measures[resource]);
      search.isSuspended = true;
      if (!isCalm && now - seenAt < KEEP_UNSEEN_MS) continue;
      search.close();
      open.delete(id);
    }
  }

  close(): void {
    for (const { search } of this.open.values()) search.close();
  }

  private begin(scene: Scene & { node: WatchedNode }, predecessor?: Search): Search {
    const [{ node }, { resource }] = [scene, scene.skew];
    predecessor?.close();
    const suspects = predecessor?.finding.causes.flatMap((cause) => keyOf(cause) ?? []) ?? [];
    const search =
      resource === 'memory'
        ? new MemorySearch(scene, this.context, suspects)
        : resource === 'connections'
          ? new ConnectionSearch(scene, this.context)
          : new LoadSearch(scene, this.context, resource);
    void search.run(() => this.onFinding(findingOf({ search, node })));
    return search;
  }

  /** A slot move can change a shard's label. Its search stays with the node, and not with the label. */
  private followRenames(): void {
    const renamed = [...this.open].flatMap(([id, open]) => {
      const { shard, resource } = open.search.scene.skew;
      const newId = idOf(open.node.member.shard ?? shard, resource);
      return newId === id ? [] : [{ id, newId, open }];
    });
    for (const { id } of renamed) this.open.delete(id);
    for (const { newId, open } of renamed) {
      this.open.get(newId)?.search.close();
      this.open.set(newId, open);
    }
  }
}
