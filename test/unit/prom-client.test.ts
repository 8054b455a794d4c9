import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exposeWithGauges } from '../../scripts/bench/gauges.js';
import { expose } from '../../src/output/metrics/expose.js';
import { balanced, withBigKey } from '../report-page/reports.js';

test('the pinned prom-client writes plain metric objects as it writes its own gauges and counters', async () => {
  expect(JSON.parse(readFileSync('package.json', 'utf8')).dependencies['prom-client']).toMatch(/^\d/);
  const report = { ...withBigKey(balanced('a "b"\n\\'), 'my"list\\'), faults: 2 };
  const [ours, theirs] = [await expose([report], 'plain'), await exposeWithGauges(report, 'plain')];
  expect(theirs).toContain('# TYPE redis_skew_internal_errors_total counter');
  expect(ours.slice(0, theirs.length)).toBe(theirs);
});
