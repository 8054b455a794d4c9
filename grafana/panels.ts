import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import type { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as GraphBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { DEFAULT_LIMITS } from '../src/model/limits.js';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

export type Panel = StatBuilder | GraphBuilder | TableBuilder;
export type Unit = 'none' | 'short' | 'locale' | 'bytes' | 'binBps' | 'percentunit' | 'ops' | 's' | 'dateTimeFromNow';

export interface PanelText {
  title: string;
  /** How to read it. */
  description: string;
  /** What it says when its queries return nothing. */
  empty?: string;
}

export function described<Builder extends Panel>(panel: Builder, text: PanelText, unit: Unit): Builder {
  panel.title(text.title).description(text.description).datasource(DATASOURCE).unit(unit);
  if (text.empty) panel.noValue(text.empty);
  return panel;
}

export const query = (expr: string, refId = 'A'): DataqueryBuilder =>
  new DataqueryBuilder().datasource(DATASOURCE).refId(refId).expr(expr);

/** One colour throughout, or another one from `limit` up. */
export function thresholds(base: string, limit?: number, above = 'red'): dashboard.ThresholdsConfigBuilder {
  const steps = [{ value: null, color: base }, ...(limit === undefined ? [] : [{ value: limit, color: above }])];
  return new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps);
}

export function valueMapping(
  results: [value: string | number, result: dashboard.ValueMappingResult][],
): dashboard.ValueMapping {
  return { type: dashboard.MappingType.ValueToText, options: Object.fromEntries(results) };
}

export const QUIET = '#8e99a8';
const colouredBy = (mode: dashboard.FieldColorModeId): dashboard.FieldColorBuilder =>
  new dashboard.FieldColorBuilder().mode(mode);

export function stat(text: PanelText, unit: Unit, expr: string, name?: string): StatBuilder {
  return described(new StatBuilder(), text, unit)
    .withTarget(
      query(expr)
        .instant()
        .legendFormat(name ?? text.title),
    )
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .textMode(name ? common.BigValueTextMode.ValueAndName : common.BigValueTextMode.Value)
    .graphMode(common.BigValueGraphMode.None)
    .colorScheme(colouredBy(dashboard.FieldColorModeId.Thresholds))
    .thresholds(thresholds('text'));
}

const SHARD_NAME = 'Shard {{shard}}';

/** The legend is a table with the highest line first, and the tooltip names one line: both hold up at 100 shards. */
export function graph(text: PanelText, unit: Unit, expr: string, name = SHARD_NAME): GraphBuilder {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.Table)
    .placement(common.LegendPlacement.Right)
    .calcs(['lastNotNull'])
    .sortBy('Last *')
    .sortDesc(true);
  const tooltip = new common.VizTooltipOptionsBuilder()
    .mode(common.TooltipDisplayMode.Single)
    .sort(common.SortOrder.None);
  return described(new GraphBuilder(), text, unit)
    .withTarget(query(expr).range().legendFormat(name))
    .legend(legend)
    .tooltip(tooltip)
    .colorScheme(colouredBy(dashboard.FieldColorModeId.PaletteClassic))
    .showPoints(common.VisibilityMode.Never)
    .lineWidth(2)
    .axisSoftMin(0);
}

/** Draws a dashed line at `limit`. A series is red while its last value is past it, and grey otherwise. */
export function againstLimit(panel: GraphBuilder, limit: number): GraphBuilder {
  return panel
    .thresholds(thresholds(QUIET, limit))
    .thresholdsStyle(new common.GraphThresholdsStyleConfigBuilder().mode(common.GraphThresholdsStyleMode.Dashed))
    .colorScheme(colouredBy(dashboard.FieldColorModeId.Thresholds).seriesBy(dashboard.FieldColorSeriesByMode.Last));
}

export function ratioGraph(text: PanelText, expr: string, name?: string): GraphBuilder {
  return againstLimit(graph(text, 'none', expr, name), DEFAULT_LIMITS.threshold)
    .decimals(2)
    .axisSoftMin(0.8)
    .axisSoftMax(1.4);
}
