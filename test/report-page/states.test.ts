import fc from 'fast-check';
import { expect, test } from 'vitest';
import { showKey } from '../../src/model/keys/name.js';
import { BY_CAUSE } from '../../src/output/advice/by-cause.js';
import { renderDiagnosisText } from '../../src/output/diagnosis-text.js';
import { renderHtml } from '../../src/output/html/page.js';
import { barsOf, newPage, overflowing, PHONE } from './browser.js';
import { balanced, down, skew, withBigKey } from './reports.js';

async function show(reports, options = {}) {
  const page = await newPage(options);
  await page.setContent(renderHtml(reports, 'masked'));
  return page;
}

const textOf = async (...reports) => (await show(reports)).innerText('main');

test('a balanced cluster says so, with every bar short of the line', async () => {
  const page = await show([balanced('orders')]);
  expect(await page.innerText('header')).toContain('Balanced');
  expect(await barsOf(page, 'CPU')).toEqual(
    ['5460', '10922', '16383'].map((shard) => ({ shard, pastLine: false, marked: false })),
  );
});

test('a ratio under the floor is past the line, but explained and not marked', async () => {
  const report = { ...skew(balanced('orders'), 1, { resource: 'cpu' }), findings: [] };
  const page = await show([report]);
  expect((await barsOf(page, 'CPU'))[1]).toEqual({ shard: '10922', pastLine: true, marked: false });
  expect(await page.innerText('main')).toContain('too small an excess');
});

test('what cannot be compared is never called balanced', async () => {
  const partial = balanced('partial');
  Object.assign(partial.nodes[2], { state: 'down', problem: 'it timed out' });
  const text = await textOf(down('legacy', 'The password was refused.'), partial, balanced('single', 1));
  expect(text).toMatch(/legacy\s+Down[^]*The password was refused\./);
  expect(text).toContain('The primary 10.0.0.3:6379 is down: it timed out.');
  expect(text).toContain('No second shard');
  expect(text).not.toContain('Balanced');
});

test('a shard that is filling is named, and its cluster is not called balanced', async () => {
  const reports = [balanced('three'), balanced('two', 2)];
  for (const { shards } of reports) Object.assign(shards[1], { filling: true, measures: {} });
  const text = await textOf(...reports);
  expect(text).toMatch(
    /three\s+No skew among the shards that are not filling[^]*Shard 10922 on 10.0.0.2:6379 is filling/,
  );
  expect(text).toMatch(/two\s+Nothing to compare/);
  expect(text).not.toContain('Balanced');
});

test.each([
  ['searching', 'Still looking for the cause: 40% done.'],
  ['limited', 'The search was limited'],
  ['finished', 'No single key, tag or command stands out.'],
])('a search that is %s says why there is no culprit', async (state, reason) => {
  const changes = { causes: [{ cause: 'unexplained', share: 1 }], search: { state, progress: 0.4, ageSeconds: 0 } };
  const report = skew(balanced('orders'), 0, changes);
  const text = await textOf(report);
  expect(text).toContain(reason);
  for (const shown of [text, renderDiagnosisText(report)])
    expect(shown.includes('stands out')).toBe(state === 'finished');
});

test('causes of one kind share one remedy', async () => {
  const causes = ['a', 'b'].map((key) => ({ cause: 'hot_key', share: 0.45, subject: { kind: 'key', key } }));
  const text = await textOf(skew(balanced('orders'), 0, { resource: 'cpu', causes }));
  expect(text).toMatch(/hot key a explains 45%[^]*hot key b explains 45%/);
  expect(text.split(BY_CAUSE.hot_key.forGood)).toHaveLength(2);
});

test('a full cache marks the crowded shard, and not its level memory', async () => {
  const page = await show([skew(balanced('cache'), 1, { crowded: true })]);
  expect((await barsOf(page, 'Crowding'))[1]).toEqual({ shard: '10922', pastLine: true, marked: true });
  expect((await barsOf(page, 'Memory'))[1]).toEqual({ shard: '10922', pastLine: false, marked: false });
});

test('ten clusters come worst first, and the list at the top leads to each', async () => {
  const calm = Array.from({ length: 7 }, (_, index) => balanced(`calm-${index}`));
  const page = await show([
    ...calm,
    skew(balanced('mild'), 0),
    skew(balanced('bad'), 0, { ratio: 3 }),
    down('gone', 'No answer.'),
  ]);
  expect(await page.locator('nav a').allInnerTexts()).toEqual(['gone', 'bad', 'mild', ...calm.map(({ name }) => name)]);
  await page.click('nav a:text("calm-6")');
  expect(await page.innerText('section:target h2')).toBe('calm-6');
});

test('100 shards and a long key fit a phone, with the skewed shard first', async () => {
  const report = skew(withBigKey(balanced('sessions', 100, 2), 'x:'.repeat(100)), 41, { resource: 'cpu', ratio: 3000 });
  const page = await show([report], PHONE);
  await page.click('summary');
  expect(await overflowing(page)).toEqual([]);
  const bars = await barsOf(page, 'CPU');
  expect(bars.map(({ pastLine }) => pastLine)).toEqual([true, false, false, false, false]);
  expect(bars[0]).toMatchObject({ shard: '6880', marked: true });
  expect(await page.locator('svg.all rect').count()).toBe(300);
});

test('the colours follow the light or dark setting', async () => {
  const brightness = async (colorScheme) => {
    const page = await show([balanced('orders')], { colorScheme });
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  };
  expect(await brightness('light')).toBeGreaterThan(200);
  expect(await brightness('dark')).toBeLessThan(50);
});

test('key names are masked or hidden as in the metrics', () => {
  const reports = [withBigKey(balanced('orders'), 'inbox:ann@example.org')];
  expect(renderHtml(reports, 'plain')).toContain('inbox:ann@example.org');
  expect(renderHtml(reports, 'masked')).toMatch(/inbox:[\da-f]{8}…/);
  expect(renderHtml(reports, 'masked')).not.toContain('example.org');
  expect(renderHtml(reports, 'hidden')).not.toMatch(/inbox|cart:/);
});

test('any key, cluster name or error stays text', async () => {
  const pieces = fc.constantFrom('<b>', '</code>', '<!--', '&amp;', '"', "'", '`', '  ', '$&', '\\', '\n', '\xff', 'a');
  const page = await newPage();
  const elementCounts = new Set();
  const staysText = async (name) => {
    await page.setContent(renderHtml([withBigKey(balanced(name), name), down('gone', name)], 'plain'));
    const shown = await page.locator('article p code, td code').allTextContents();
    expect(shown.slice(0, 2)).toEqual([showKey(name, 'plain'), showKey(name, 'plain')]);
    expect(elementCounts.add(await page.locator('*').count()).size).toBe(1);
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit: pieces, minLength: 1 }), staysText), { numRuns: 25 });
});
