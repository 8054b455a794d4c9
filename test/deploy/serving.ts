import { expect } from 'vitest';
import { Scrape } from '../../scripts/lab/exporter.js';
import { type Child, until } from '../../scripts/lab/process.js';

/** The main job: a ratio for each of three shards, and a clean end on SIGTERM. */
export async function expectToServeThreeShards(exporter: Child, port: number): Promise<void> {
  const shards = async () => {
    const scrape = new Scrape(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text());
    const labels = scrape.all('ratio', { resource: 'memory' }).map((series) => series.labels.shard);
    return labels.length === 3 && labels.toSorted();
  };
  const found = await until('three ratios', () => (exporter.alive ? shards() : `ended: ${exporter.stderr}`));
  expect(found).toEqual(['10922', '16383', '5460']);
  exporter.signal('SIGTERM');
  expect(await exporter.exited).toBe(0);
}
