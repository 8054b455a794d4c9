import { expect, test } from 'vitest';
import { Exporter, PATIENT } from '../../scripts/lab/exporter.js';
import { fillEvenly, MiB, plantKey } from '../../scripts/lab/plant.js';
import { stopAll } from '../../scripts/lab/process.js';
import { Cluster } from '../../scripts/lab/redis.js';
import { BY_CAUSE } from '../../src/output/advice/by-cause.js';
import { barsOf, newPage, overflowing, PHONE } from './browser.js';

test.each([3, 30])(
  'the exporter serves a page for %i shards on which a key like an HTML tag stays text',
  async (shards) => {
    const cluster = await Cluster.start({ shards, quiet: true });
    const key = cluster.keyOn(1, '<img src=x onerror="alert(', ')">');
    const shard = `${cluster.owners.lastIndexOf(cluster.primary(1))}`;
    await fillEvenly(cluster, 500 * shards, 1000);
    await plantKey(cluster, key, 'list', 6 * MiB);
    const exporter = await Exporter.start([
      `--redis.addr=${cluster.url}`,
      '--cluster.name=<b>orders</b>',
      '--rate.window=2s',
      '--floor.memory=3MiB',
      ...PATIENT,
    ]);
    await exporter.scrapeUntil(
      'the cause and the rates',
      (scrape) =>
        scrape.value('cause_share', { culprit: key }) && scrape.all('ratio', { resource: 'cpu' }).length === shards,
    );

    const page = await newPage(PHONE);
    const [requests, complaints] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => complaints.push(message.text()));
    await page.goto(exporter.url);

    expect(await page.innerText('h2')).toBe('<b>orders</b>');
    const finding = page.locator('article', { hasText: 'memory' });
    expect(await finding.innerText()).toContain(`Shard ${shard} on ${cluster.primary(1).address} holds`);
    expect(await finding.innerText()).toContain(`The list ${key} (quicklist`);
    expect(await finding.innerText()).toContain(BY_CAUSE.big_key.forGood);
    expect(await page.locator('td code').first().innerText()).toBe(key);
    expect(await page.locator('img, b, script').count()).toBe(0);

    const bars = await barsOf(page, 'Memory');
    expect(bars).toHaveLength(Math.min(shards, 5));
    expect(bars.filter(({ marked }) => marked)).toEqual([{ shard, pastLine: true, marked: true }]);
    expect(await page.locator('figure svg.all rect').count()).toBe(shards === 30 ? 120 : 0);
    expect(await page.locator('details tbody tr').count()).toBe(shards);
    expect(await overflowing(page)).toEqual([]);
    expect(requests).toEqual([`${exporter.url}/`]);
    expect(complaints).toEqual([]);
    await stopAll();
  },
);
