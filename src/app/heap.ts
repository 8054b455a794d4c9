import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Both halves together. The next doubling gives each 4 MiB, which holds the garbage of a scrape of 30 nodes. */
const GROW_BELOW_BYTES = 4.5 * 2 ** 20;
/** Starting up would double the young space several times before an observer could stop it. */
const START_UP_MS = 3000;

/**
 * Left alone, V8 lets the garbage of scrapes pile up to several times the live heap. Its size limits can be set only
 * on Node's command line, and the old space's would end a large fleet's exporter. So this limits growth instead.
 * It must run before the libraries load.
 */
export function keepHeapSmall(): void {
  let factor = 1;
  setFlagsFromString('--heap-growing-percent=30');
  setFlagsFromString('--semi-space-growth-factor=1');
  const observer = new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    const wanted = young && young.space_size < GROW_BELOW_BYTES ? 2 : 1;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${(factor = wanted)}`);
  });
  setTimeout(() => observer.observe({ entryTypes: ['gc'] }), START_UP_MS).unref();
}
