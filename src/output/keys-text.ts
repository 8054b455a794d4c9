// The report of `keys` for a person at a terminal.
import type { KeysReport, NodeTotals } from '../model/keys-report.js';
import { slotOfListed } from '../model/keys/census.js';
import { showKey, showPath } from '../model/keys/name.js';
import { DEFAULT_LIMITS } from '../model/limits.js';
import { formatBytes, formatCount, formatPercent } from './format.js';
import { paint } from './paint.js';

const GROUPS_SHOWN = 20;
const TIME_UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

type Column<Row> = [heading: string, align: 'left' | 'right', cell: (row: Row) => string | undefined];

function formatTtl(milliseconds: number): string {
  const [unit, size] = TIME_UNITS.find(([, length]) => milliseconds >= 2 * length) ?? ['ms', 1];
  return `${Math.round(milliseconds / size)}${unit}`;
}

const optional = <T>(value: T | undefined, show: (value: T) => string): string | undefined =>
  value === undefined ? undefined : show(value);

/** Names go in the last column, unpadded, so that a long one shifts nothing. A column without values is left out. */
function table<Row>(title: string, rows: Row[], columns: Column<Row>[]): string[] {
  if (rows.length === 0) return [];
  const padded = columns.flatMap(([heading, align, cell], index) => {
    const values = rows.map(cell);
    if (values.every((value) => value === undefined)) return [];
    const cells = [heading, ...values.map((value) => value ?? '-')];
    const width = index === columns.length - 1 ? 0 : cells.reduce((most, { length }) => Math.max(most, length), 0);
    return [cells.map((text) => (align === 'left' ? text.padEnd(width) : text.padStart(width)))];
  });
  const line = (index: number): string => padded.map((cells) => cells[index]).join('  ');
  return ['', paint('bold', title), paint('dim', line(0)), ...rows.map((_, index) => line(index + 1))];
}

function nodeTable({ nodes }: KeysReport, place: string): string[] {
  const showRatio = (ratio: number): string => ratio.toFixed(2) + (ratio > DEFAULT_LIMITS.threshold ? ' high' : '');
  const showTime = (time: number): string => new Date(time).toISOString().replace('.000', '');
  return table<NodeTotals>(`By ${place.toLowerCase()}`, nodes, [
    ['SIZE', 'right', ({ bytes }) => formatBytes(bytes)],
    ['KEYS', 'right', ({ keys }) => formatCount(keys)],
    ['RATIO', 'left', ({ ratio }) => optional(ratio, showRatio)],
    ['EXPIRED', 'right', ({ backup }) => optional(backup?.expiredKeys || undefined, formatCount)],
    ['SERVER', 'left', ({ backup }) => backup?.server],
    ['SAVED', 'left', ({ backup }) => optional(backup?.savedAt, showTime)],
    ['CHECKSUM', 'left', ({ backup }) => backup && (backup.checksummed ? 'ok' : 'none')],
    [place, 'left', ({ node }) => showPath(node)],
  ]);
}

function groupTable<Group extends { keys: number; bytes: number; lastingShare?: number }>(
  { estimated, totalBytes }: KeysReport,
  title: string,
  groups: Group[],
  name: Column<Group>,
): string[] {
  return table(estimated ? `${title} (estimated)` : title, groups.slice(0, GROUPS_SHOWN), [
    ['SIZE', 'right', ({ bytes }) => formatBytes(bytes)],
    ['SHARE', 'right', ({ bytes }) => formatPercent(bytes / Math.max(totalBytes, bytes, 1))],
    ['KEYS', 'right', ({ keys }) => formatCount(keys)],
    ['NO EXPIRY', 'right', ({ lastingShare }) => optional(lastingShare, formatPercent)],
    name,
  ]);
}

export function renderKeysText(report: KeysReport): string {
  const { keys, nodes, hashTags, prefixes, totalKeys } = report;
  const place = nodes.some(({ backup }) => backup) ? 'FILE' : 'NODE';
  const severalDatabases = keys.some(({ db }) => db !== 0);
  const warning = paint('yellow', 'Partial result: the scan did not finish, so larger keys may exist.');
  const lines = [
    `${formatCount(totalKeys)} ${totalKeys === 1 ? 'key' : 'keys'}, about ${formatBytes(report.totalBytes)}`,
    ...(report.partial ? [warning] : []),
    ...table('Largest keys', keys, [
      ['SIZE', 'right', ({ bytes }) => formatBytes(bytes)],
      ['TYPE', 'left', ({ type }) => type],
      ['ENCODING', 'left', ({ encoding }) => encoding],
      ['ELEMENTS', 'right', ({ elements }) => optional(elements, formatCount)],
      ['TTL', 'right', ({ ttlMs }) => optional(ttlMs, formatTtl) ?? '-'],
      ['SLOT', 'right', (key) => optional(slotOfListed(key), String)],
      ['DB', 'right', ({ db }) => (severalDatabases ? `${db}` : undefined)],
      [place, 'left', ({ node }) => (nodes.length > 1 ? optional(node, showPath) : undefined)],
      ['CUT FROM', 'right', ({ wholeName }) => optional(wholeName?.bytes, formatBytes)],
      ['KEY', 'left', ({ key }) => showKey(key, 'whole')],
    ]),
    ...groupTable(report, 'Heaviest hash tags', hashTags, ['TAG', 'left', ({ tag }) => showKey(tag, 'whole')]),
    ...groupTable(report, 'Heaviest prefixes', prefixes, ['PREFIX', 'left', ({ prefix }) => showKey(prefix, 'whole')]),
    ...nodeTable(report, place),
    // After hundreds of rows, the first warning has scrolled away.
    ...(report.partial ? ['', warning] : []),
  ];
  return `${lines.join('\n')}\n`;
}
