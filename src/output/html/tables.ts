import { largest } from '../../model/compare.js';
import { type KeyNameStyle, showKey, showTag } from '../../model/keys/name.js';
import type { ClusterReport, NodeDetails, NodeReport } from '../../model/report.js';
import { formatAmount, formatBytes, formatCount, formatPercent } from '../format.js';
import { type Content, type Markup, markup } from './markup.js';

const MOST_KEYS = 8;
const MOST_NODES_UNFOLDED = 12;

/** A `minor` column is left out on a phone. */
type Column<Row> = [heading: string, cell: (row: Row) => Content, classes?: string];

function table<Row>(caption: string | undefined, rows: Row[], allColumns: Column<Row>[]): Content {
  if (rows.length === 0) return undefined;
  const columns = allColumns.filter(([, cell]) => rows.some(cell));
  const headings = columns.map(([heading, , classes]) => markup`<th class="${classes}">${heading}</th>`);
  const cells = (row: Row): Markup[] =>
    columns.map(([, cell, classes]) => markup`<td class="${classes}">${cell(row)}</td>`);
  return markup`<div class="scroll"><table>${caption && markup`<caption>${caption}</caption>`}
<thead><tr>${headings}</tr></thead><tbody>${rows.map((row) => markup`<tr>${cells(row)}</tr>\n`)}</tbody></table></div>`;
}

const ifKnown = (value: number | undefined, format: (value: number) => string): Content =>
  value !== undefined && format(value);
const code = (name: string): Markup => markup`<code>${name}</code>`;

type Lists = Pick<NodeDetails, 'largestKeys' | 'hashTags' | 'hotKeys'>;
type Listed<List extends keyof Lists> = { node: NodeReport; entry: Lists[List][number] };

function heaviest<List extends keyof Lists>(nodes: NodeReport[], list: List): Listed<List>[] {
  const rows = nodes.flatMap((node) => node.details[list].map((entry) => ({ node, entry })));
  return largest(rows, ({ entry }) => ('cpu' in entry ? entry.cpu : entry.bytes), MOST_KEYS);
}

const PLACE: Column<{ node: NodeReport }>[] = [
  ['Shard', ({ node }) => node.shard, 'number'],
  ['Node', ({ node }) => node.address, 'minor'],
];

export function renderKeys({ nodes }: ClusterReport, style: KeyNameStyle): Content {
  // A replica holds its primary's keys, but serves traffic of its own.
  const primaries = nodes.filter(({ role }) => role === 'primary');
  return [
    table('Largest keys seen', heaviest(primaries, 'largestKeys'), [
      ['Key', ({ entry, node }) => code(showKey(entry.key, style, node.names)), 'prose'],
      ['Type', ({ entry }) => entry.type, 'minor'],
      ['Size', ({ entry }) => formatBytes(entry.bytes), 'number'],
      ['Length', ({ entry }) => ifKnown(entry.elements, formatCount), 'number minor'],
      ...PLACE,
    ]),
    table('Heaviest hash tags', heaviest(primaries, 'hashTags'), [
      ['Tag', ({ entry, node }) => code(showTag(entry.tag, style, node.names)), 'prose'],
      ['Size', ({ entry }) => formatBytes(entry.bytes), 'number'],
      ['Keys', ({ entry }) => formatCount(entry.keys), 'number minor'],
      ...PLACE,
    ]),
    table('Hot keys', heaviest(nodes, 'hotKeys'), [
      ['Key', ({ entry, node }) => code(showKey(entry.key, style, node.names)), 'prose'],
      ['Command', ({ entry }) => entry.command, 'minor'],
      ['CPU', ({ entry }) => formatAmount('cpu', entry.cpu), 'number'],
      ['Bandwidth', ({ entry }) => formatAmount('bandwidth', entry.bandwidth), 'number'],
      ...PLACE,
    ]),
  ];
}

function describeMemory({ usedMemory, maxMemory }: NodeReport): Content {
  if (usedMemory === undefined) return undefined;
  return formatBytes(usedMemory) + (maxMemory ? ` (${formatPercent(usedMemory / maxMemory)})` : '');
}

const STATE_TONES = { up: 'good', loading: 'warn', down: 'bad' } as const;

export function renderNodes({ nodes }: ClusterReport): Content {
  if (nodes.length === 0) return undefined;
  const up = nodes.filter(({ state }) => state === 'up').length;
  return markup`<details${nodes.length <= MOST_NODES_UNFOLDED && ' open'}><summary>Nodes: ${up} of ${nodes.length} up</summary>
${table(undefined, nodes, [
  ['Node', (node) => node.address, 'prose'],
  ['State', (node) => markup`<span class="${STATE_TONES[node.state]}">${node.state}</span>`],
  ['Shard', (node) => node.shard, 'number'],
  ['Role', (node) => node.role],
  ['Memory', describeMemory, 'number minor'],
  ['Limit', (node) => ifKnown(node.maxMemory, (bytes) => (bytes ? formatBytes(bytes) : 'none')), 'number minor'],
  ['Keys', (node) => ifKnown(node.keys, formatCount), 'number minor'],
  ['Slots', (node) => ifKnown(node.slots, formatCount), 'number minor'],
  ['Version', (node) => node.version, 'minor'],
])}</details>`;
}
