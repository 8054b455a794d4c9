// The report of `keys` for programs and spreadsheets.
import type { KeysReport, NodeTotals } from '../model/keys-report.js';
import { type LargeKey, type PrefixFacts, slotOfListed } from '../model/keys/census.js';
import { showKey } from '../model/keys/name.js';

type Fields = Record<string, string | number | boolean | undefined>;

const keyFields = ({ key, type, encoding, bytes, elements, node, db, ttlMs, wholeName }: LargeKey): Fields => ({
  key: showKey(key, 'whole'),
  type,
  encoding,
  bytes,
  elements,
  slot: slotOfListed({ key, wholeName }),
  node,
  db,
  ttl_ms: ttlMs,
  name_bytes: wholeName?.bytes,
});

const prefixFields = ({ keys, bytes, lastingShare }: PrefixFacts): Fields => ({
  keys,
  bytes,
  share_without_expiry: lastingShare === undefined ? undefined : Number(lastingShare.toFixed(3)),
});

const nodeFields = ({ node, keys, bytes, ratio, backup }: NodeTotals): Fields => ({
  node,
  keys,
  bytes,
  ratio: ratio === undefined ? undefined : Number(ratio.toFixed(3)),
  server: backup?.server,
  saved_at: backup?.savedAt === undefined ? undefined : new Date(backup.savedAt).toISOString(),
  expired_keys: backup?.expiredKeys,
  checksummed: backup?.checksummed,
});

export function renderKeysJson(report: KeysReport): string {
  const document = {
    total_keys: report.totalKeys,
    total_bytes: report.totalBytes,
    partial: report.partial,
    estimated: report.estimated,
    nodes: report.nodes.map(nodeFields),
    keys: report.keys.map(keyFields),
    hash_tags: report.hashTags.map(({ tag, keys, bytes }) => ({ tag: showKey(tag, 'whole'), keys, bytes })),
    prefixes: report.prefixes.map((facts) => ({ prefix: showKey(facts.prefix, 'whole'), ...prefixFields(facts) })),
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}

const COLUMNS = 'key,type,encoding,bytes,elements,slot,node,db,ttl_ms,kind,keys,ratio,note,share_without_expiry'.split(
  ',',
);

/** A spreadsheet would run a cell that starts like a formula, also where its locale splits cells at semicolons. */
function csvCell(value: Fields[string] = ''): string {
  if (typeof value !== 'string') return `${value}`;
  const text = value.replace(/(?<=^|;)(?=[\s"]*[=+\-@])/g, "'");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One table. `kind` tells keys from the totals below them, whose tag or prefix stands in the `key` column. */
export function renderKeysCsv(report: KeysReport): string {
  const note = report.partial ? 'partial' : undefined;
  const totalsNote = note ?? (report.estimated ? 'estimated' : undefined);
  const group = (kind: string, name: string, keys: number, bytes: number): Fields => {
    return { kind, key: showKey(name, 'whole'), keys, bytes, note: totalsNote };
  };
  const rows: Fields[] = [
    ...report.keys.map((key) => ({ ...keyFields(key), kind: 'key', note: note ?? (key.wholeName && 'name_cut') })),
    ...report.hashTags.map(({ tag, keys, bytes }) => group('hash_tag', tag, keys, bytes)),
    ...report.prefixes.map((facts) => ({
      ...group('prefix', facts.prefix, facts.keys, facts.bytes),
      ...prefixFields(facts),
    })),
    ...report.nodes.map((node) => ({ ...nodeFields(node), kind: 'node', note })),
  ];
  const lines = [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => csvCell(row[column])))];
  return lines.map((cells) => `${cells.join(',')}\n`).join('');
}
