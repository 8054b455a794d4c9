import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../scripts/lab/exporter.js';
import { startAlertmanager, startPrometheus } from '../../scripts/lab/monitoring.js';
import { fill, fillEvenly, MiB, value } from '../../scripts/lab/plant.js';
import { stopAll, until } from '../../scripts/lab/process.js';
import { SCENARIO_FLOORS } from '../../scripts/lab/scenarios.js';
import { showKey } from '../../src/model/keys/name.js';
import { nameWithSecret, SECRET_SHAPES } from '../keys/secret-shapes.js';
import { allOutput, cluster, watch } from './helpers.js';

const culprits = (scrape) => scrape.all('cause_share', { cause: 'big_key' }).map(({ labels }) => labels.culprit);

test('no secret in a culprit’s name appears whole in the metrics, the page, the log or an alert', async () => {
  const target = await cluster();
  onTestFinished(stopAll);
  await fillEvenly(target, 3000, 1000);
  const node = target.primary(0);
  const drawn = Object.values(SECRET_SHAPES).map((shape) =>
    fc.sample(nameWithSecret(shape), 40).find(({ name }) => target.ownerOf(Buffer.from(name, 'latin1')) === node),
  );
  expect(drawn.length).toBeGreaterThanOrEqual(20);
  const { address, delivered } = await startAlertmanager();
  const { stdout: rules } = await runCli(['rules', '--sustain', '10s', ...SCENARIO_FLOORS]);

  let shown = '';
  for (let round = 0; round < drawn.length; round += 3) {
    const names = drawn.slice(round, round + 3).map(({ name }) => name);
    await fill(target, names.length, (n) => ['SET', names[n], value(2 * MiB)]);
    const exporter = await watch(target);
    await exporter.scrapeUntil('the culprits', (scrape) => culprits(scrape).length === names.length);
    if (round === 0) {
      await startPrometheus({ targets: [exporter.address], rules, alertmanager: address });
      shown += (await until('the alert', () => delivered[0], 90_000)).annotations.description;
    }
    shown += await allOutput(exporter);
    await exporter.stop();
    await fill(target, names.length, (n) => ['DEL', names[n]]);
  }
  expect(delivered[0].annotations.description.match(/….*? explains/g)).toHaveLength(3);
  const text = shown.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)).replaceAll('\\\\', '\\');
  expect(drawn.map(({ secret }) => showKey(secret, 'whole')).filter((secret) => text.includes(secret))).toEqual([]);
});

test('a word that varies among sampled keys is masked, alike by both exporters of a pair and otherwise on another cluster', async () => {
  const labels = [];
  for (const target of [await cluster({ shards: 2 }), await cluster({ shards: 2 })]) {
    const people = ['corina', 'marlon', 'tamsin', 'rosalind'];
    await fill(target, 2000, (n) => ['SET', `basket:${people[n % 4]}:${n}`, 'v']);
    await fill(target, 1, () => ['SET', 'basket:thornton:7', value(4 * MiB)]);
    for (const exporter of [await watch(target), await watch(target)])
      labels.push(...culprits(await exporter.scrapeUntil('the culprit', (scrape) => culprits(scrape).length > 0)));
  }
  expect(showKey('basket:thornton:7', 'masked')).toBe('basket:thornton:7');
  expect(labels).toEqual(Array(4).fill(expect.stringMatching(/^basket:[\da-f]{8}…:7$/)));
  expect([labels[0] === labels[1], labels[1] === labels[2], labels[2] === labels[3]]).toEqual([true, false, true]);
});
