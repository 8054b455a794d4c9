// Table columns that several dashboards share.
import { DEFAULT_LIMITS, FULL } from '../../src/model/limits.js';
import { SEARCH_ENDS } from '../../src/output/sentences.js';
import { CAUSE_TITLES } from '../../src/output/titles.js';
import { QUIET, thresholds, valueMapping } from '../panels.js';
import { NO_CAUSE_YET, NO_DATA, SEARCH_FAILED, type State, STATES } from '../promql.js';
import type { Column, Look } from '../table.js';

const STATE_COLOURS: Record<State, string> = {
  Balanced: 'green',
  Resharding: 'blue',
  Refilling: 'purple',
  'Node down': 'orange',
  Skewed: 'red',
  Down: 'dark-red',
};
export const STATE_MAPPING = valueMapping(STATES.map((text, value) => [value, { text, color: STATE_COLOURS[text] }]));

const BAR = { type: 'gauge', mode: 'basic', valueDisplayMode: 'text' } as const;

export const RATIO_BAR: Look = {
  decimals: 2,
  min: 0,
  max: 2.5,
  thresholds: thresholds(QUIET, DEFAULT_LIMITS.threshold).build(),
  'custom.cellOptions': BAR,
  'custom.width': 135,
};
export const FULLNESS: Look = {
  unit: 'percentunit',
  decimals: 0,
  thresholds: thresholds('text', FULL).build(),
  'custom.cellOptions': { type: 'color-text' },
};
export const BYTES: Look = { unit: 'bytes', 'custom.width': 90 };
export const BYTES_A_SECOND: Look = { unit: 'binBps', 'custom.width': 110 };
export const CORES: Look = { decimals: 3, 'custom.width': 80 };
export const COUNT: Look = { unit: 'locale', decimals: 0, 'custom.width': 105 };

export const SHARD: Column = { heading: 'Shard', label: 'shard', look: { 'custom.width': 70 } };
export const COMMAND: Column = { heading: 'Command', label: 'command' };

/** A name of up to 120 characters, which can be opened in full. */
export const nameColumn = (heading: string, label: string): Column => ({
  heading,
  label,
  look: { 'custom.inspect': true },
});

const texts = (byValue: Record<string, string>): Look['mappings'] => [
  valueMapping(Object.entries(byValue).map(([value, text]) => [value, { text }])),
];

const TITLES = texts({ ...CAUSE_TITLES, [NO_CAUSE_YET]: 'none found yet', [NO_DATA]: 'no data' });
const REMEDIES = texts({
  // This row also stands beside a culprit that explains most of the excess.
  unexplained: 'If this share stays large, redis-skew-exporter keys shows what the shard holds.',
  [NO_CAUSE_YET]: 'Wait for the search to end.',
  [SEARCH_FAILED]: SEARCH_ENDS.failed,
  [NO_DATA]: 'Check that the exporter runs and reaches the cluster.',
});

export const causeColumns = (expr: string, shareWidth?: number): Column[] => [
  { heading: 'Cause', label: 'cause', look: { mappings: TITLES, 'custom.width': 160 } },
  nameColumn('Culprit', 'culprit'),
  {
    heading: 'Share of excess',
    expr,
    look: {
      unit: 'percentunit',
      decimals: 0,
      min: 0,
      max: 1,
      thresholds: thresholds('orange').build(),
      'custom.cellOptions': BAR,
      'custom.width': shareWidth,
    },
  },
  { heading: 'Search', label: 'state', look: { 'custom.width': 90 } },
  {
    heading: 'Remedy',
    label: 'remedy',
    look: { mappings: REMEDIES, 'custom.width': 680, 'custom.inspect': true },
  },
];

export const CAUSES_TEXT = {
  title: 'Causes',
  description:
    'Why each skewed shard is off. The share is how much of its excess over the other shards the cause explains. ' +
    'While the search is "searching", more may come; "limited" means that a probe was not permitted or not safe, ' +
    'and "failed" that the exporter met a fault of its own, which its log shows.',
};
