import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/table';
import { described, type PanelText, query, type Unit } from './panels.js';

/** Field options by their ids in Grafana's overrides. */
export interface Look {
  unit?: Unit;
  decimals?: number;
  min?: number;
  max?: number;
  mappings?: dashboard.ValueMapping[];
  thresholds?: dashboard.ThresholdsConfig;
  links?: { title: string; url: string }[];
  /** Columns without a width share the rest. An empty table keeps only its queries' columns, so one of those has none. */
  'custom.width'?: number;
  'custom.inspect'?: boolean;
  'custom.cellOptions'?: {
    type: 'gauge' | 'color-text' | 'color-background';
    mode?: 'basic';
    valueDisplayMode?: 'text';
  };
}

/**
 * A label, or the value of a query. Rows of different queries are joined on the labels that they share.
 * A query that `spansRows` has fewer labels than the others, so each of its values belongs in several rows.
 */
export type Column = { heading: string; look?: Look } & ({ label: string } | { expr: string; spansRows?: true });

export interface TableSpec extends PanelText {
  columns: Column[];
  /** Headings to sort by, highest first. A later one breaks ties. */
  sortBy: string[];
  /** Headings of columns that serve only for sorting or joining. */
  hidden?: string[];
}

/** Without it, an empty cell would repeat the text that is meant for an empty table. */
const BLANK = '–';
const NAN_AS_BLANK: dashboard.ValueMapping = {
  type: dashboard.MappingType.SpecialValue,
  options: { match: dashboard.SpecialValueMatch.NotANumber, result: { text: BLANK } },
};

export function table({ columns, sortBy, hidden = [], ...text }: TableSpec): PanelBuilder {
  // Grafana's merge copies a value only into rows that are there already.
  const queries = columns
    .filter((column) => 'expr' in column)
    .toSorted((a, b) => Number(a.spansRows ?? 0) - Number(b.spansRows ?? 0));
  const refId = (index: number): string => String.fromCharCode('A'.charCodeAt(0) + index);
  const fieldOf = (column: Column): string => {
    if ('label' in column) return column.label;
    return queries.length === 1 ? 'Value' : `Value #${refId(queries.indexOf(column))}`;
  };
  const excluding = (names: string[]): object => Object.fromEntries(names.map((name) => [name, true]));
  const panel = described(new PanelBuilder(), text, 'none')
    .targets(queries.map(({ expr }, index) => query(expr, refId(index)).instant().format(PromQueryFormat.Table)))
    .cellHeight(common.TableCellHeight.Sm)
    .minWidth(80)
    .transformations([
      { id: 'merge', options: {} },
      // Each sort keeps the order of equal rows, so the weakest goes first.
      ...sortBy
        .toReversed()
        .flatMap((name) => columns.filter(({ heading }) => heading === name))
        .map((column) => ({ id: 'sortBy', options: { sort: [{ field: fieldOf(column), desc: true }] } })),
      {
        id: 'organize',
        options: {
          excludeByName: excluding(['Time', ...columns.filter(({ heading }) => hidden.includes(heading)).map(fieldOf)]),
          indexByName: Object.fromEntries(columns.map((column, index) => [fieldOf(column), index])),
          renameByName: Object.fromEntries(columns.map((column) => [fieldOf(column), column.heading])),
        },
      },
    ]);
  for (const column of columns.filter(({ heading }) => !hidden.includes(heading))) {
    // Grafana would read a key named 1e3 or 007 as a number, unless its unit is `string`.
    const base = 'label' in column ? { unit: 'string' } : { mappings: [NAN_AS_BLANK] };
    const properties = Object.entries({ noValue: BLANK, ...base, ...column.look }).filter(
      ([, value]) => value !== undefined,
    );
    panel.overrideByName(
      column.heading,
      properties.map(([id, value]) => ({ id, value })),
    );
  }
  return panel;
}
