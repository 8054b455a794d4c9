import { expect, test } from 'vitest';
import { buildKeysReport } from '../../src/model/keys-report.js';
import { Census } from '../../src/model/keys/census.js';
import { renderKeysCsv, renderKeysJson } from '../../src/output/keys-data.js';
import { renderKeysText } from '../../src/output/keys-text.js';

const MIB = 2 ** 20;

function reportOf(names: string[], partial = false) {
  const census = new Census(10);
  const details = { node: 'a:1', type: 'list', encoding: 'quicklist', elements: 2040, ttlMs: 7_200_000 };
  names.forEach((name, index) => census.add(Buffer.from(name), 0, name.length, 2048 - index, 1, details));
  const nodes = [
    { node: 'a:1', keys: 10, bytes: 30 * MIB },
    { node: 'b:1', keys: 10, bytes: 10 * MIB },
  ];
  return buildKeysReport(census.result(), nodes, partial);
}

test('the text shows keys, tags, prefixes and the skew between nodes', () => {
  expect(renderKeysText(reportOf(['mylist', 'cart:{item}']))).toMatchInlineSnapshot(`
    "20 keys, about 40.0 MiB

    Largest keys
        SIZE  TYPE  ENCODING   ELEMENTS  TTL   SLOT  NODE  KEY
    2.00 KiB  list  quicklist     2,040   2h   5282  a:1   mylist
    2.00 KiB  list  quicklist     2,040   2h  10169  a:1   cart:{item}

    Heaviest hash tags
        SIZE  SHARE  KEYS  TAG
    2.00 KiB     0%     1  {item}

    Heaviest prefixes
        SIZE  SHARE  KEYS  NO EXPIRY  PREFIX
    2.00 KiB     0%     1       100%  cart:

    By node
        SIZE  KEYS  RATIO      NODE
    30.0 MiB    10  3.00 high  a:1
    10.0 MiB    10  0.33       b:1
    "
  `);
});

test('the JSON has the documented fields', () => {
  expect(JSON.parse(renderKeysJson(reportOf(['mylist', 'cart:{item}'])))).toMatchObject({
    total_keys: 20,
    partial: false,
    estimated: false,
    nodes: [{ node: 'a:1', ratio: 3 }, { ratio: 0.333 }],
    keys: [
      {
        key: 'mylist',
        type: 'list',
        encoding: 'quicklist',
        bytes: 2048,
        elements: 2040,
        slot: 5282,
        ttl_ms: 7_200_000,
      },
      { node: 'a:1', db: 0 },
    ],
    hash_tags: [{ tag: '{item}', keys: 1, bytes: 2047 }],
    prefixes: [{ prefix: 'cart:', keys: 1, bytes: 2047 }],
  });
});

test('every format marks a partial scan, which has no ratios', () => {
  const report = reportOf(['mylist'], true);
  expect(renderKeysText(report)).toContain('Partial result');
  expect(renderKeysText(report)).not.toContain('RATIO');
  expect(renderKeysJson(report)).toContain('"partial": true');
  expect(renderKeysCsv(report)).toMatch(/^mylist,.*,partial,$/m);
});

test('a name cannot move the cursor or add a line', () => {
  const report = reportOf(['\x1b[2J:{\r\n}']);
  for (const text of [renderKeysText(report), renderKeysCsv(report)]) {
    expect(text).toContain('\\x1b[2J:{\\x0d\\x0a}');
    expect(text).toMatch(/^[ -~\n]*$/);
  }
});

test.each([
  ['=1+1', "'=1+1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' -2', "' -2"],
  ['+a,"b"', `"'+a,""b"""`],
  ['a;=1', `"a;'=1"`],
  ['a-b=c', 'a-b=c'],
])('in CSV the name %s stays text', (name, cell) => {
  expect(renderKeysCsv(reportOf([name]))).toContain(`\n${cell},list,`);
});
