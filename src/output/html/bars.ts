import type { ClusterReport } from '../../model/report.js';
import { RESOURCES, SKEW_RESOURCES, type SkewResource } from '../../model/resources.js';
import { formatAmount, formatCount, formatPercent } from '../format.js';
import { type Content, type Markup, markup } from './markup.js';

/** Past this many shards, all are drawn side by side and only the highest few get a row. */
const MOST_ROWS = 12;
const HIGHEST_ROWS = 5;

interface Bar {
  shard: string;
  ratio: number;
  amount: string;
  skewed: boolean;
}

interface Chart {
  title: string;
  bars: Bar[];
}

const formatRatio = (ratio: number): string => `${ratio < 100 ? ratio.toFixed(2) : formatCount(ratio)}×`;
const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

function resourceChart({ shards, findings }: ClusterReport, resource: SkewResource): Chart {
  const skewed = new Set(findings.filter((f) => f.resource === resource && !f.crowded).map((f) => f.shard));
  const bars = shards.flatMap(({ shard, measures: { [resource]: measure } }) =>
    measure
      ? [{ shard, ratio: measure.ratio, amount: formatAmount(resource, measure.value), skewed: skewed.has(shard) }]
      : [],
  );
  return { title: RESOURCES[resource].title, bars };
}

/** In a full cache the memory bars are level whatever is wrong, so crowding gets a chart of its own. */
function crowdingCharts({ shards, findings }: ClusterReport): Chart[] {
  const crowded = new Set(findings.filter((finding) => finding.crowded).map((finding) => finding.shard));
  const bars = shards.flatMap(({ shard, crowding, measures: { keys } }) => {
    const amount = keys ? `${formatCount(keys.value)} keys` : '';
    return crowding === undefined ? [] : [{ shard, ratio: crowding, amount, skewed: crowded.has(shard) }];
  });
  return bars.length > 0 ? [{ title: 'Crowding (every shard is full)', bars }] : [];
}

type Scale = (ratio: number) => number;

function row({ shard, ratio, amount, skewed }: Bar, scale: Scale, threshold: number): Markup {
  const line = percent(scale(threshold));
  return markup`<div class="shard${skewed && ' bad'}"><span>${shard}</span>
<svg aria-hidden="true"><rect y="20%" height="60%" width="${percent(scale(ratio))}"/><line x1="${line}" x2="${line}" y2="100%"/></svg>
<span>${formatRatio(ratio)}</span><span>${amount}</span></div>`;
}

function columns(bars: Bar[], scale: Scale, threshold: number): Markup {
  const line = percent(1 - scale(threshold));
  const drawn = bars.map(
    ({ shard, ratio, amount, skewed }, index) =>
      markup`<rect class="${skewed && 'bad'}" x="${percent(index / bars.length)}" width="${percent(0.8 / bars.length)}"
y="${percent(1 - scale(ratio))}" height="${percent(scale(ratio))}"><title>Shard ${shard}: ${formatRatio(ratio)}, ${amount}</title></rect>`,
  );
  return markup`<svg class="all">${drawn}<line y1="${line}" y2="${line}" x2="100%"/></svg>
<p class="note">All ${bars.length} shards in order, then the highest ${HIGHEST_ROWS}.</p>`;
}

function figure({ title, bars }: Chart, threshold: number): Markup {
  // Idle peers give ratios in the thousands. The scale stops early, so that the line stays apart from zero.
  const end = Math.min(Math.max(threshold * 1.5, ...bars.map(({ ratio }) => ratio)), threshold * 4);
  const scale: Scale = (ratio) => Math.min(ratio / end, 1);
  const many = bars.length > MOST_ROWS;
  const rows = many
    ? bars.toSorted((a, b) => Number(b.skewed) - Number(a.skewed) || b.ratio - a.ratio).slice(0, HIGHEST_ROWS)
    : bars;
  return markup`<figure><figcaption>${title}</figcaption>
${bars.length === 0 && markup`<p class="note">Not measured yet.</p>`}${many && columns(bars, scale, threshold)}
<div class="bars">${rows.map((bar) => row(bar, scale, threshold))}</div></figure>`;
}

export function renderBars(report: ClusterReport): Content {
  const charts = [...crowdingCharts(report), ...SKEW_RESOURCES.map((resource) => resourceChart(report, resource))];
  const bars = charts.flatMap((chart) => chart.bars);
  if (bars.length === 0) return undefined;
  const excused = bars.some(({ ratio, skewed }) => ratio > report.threshold && !skewed);
  return markup`<div class="charts">${charts.map((chart) => figure(chart, report.threshold))}</div>
<p class="note">Each bar is a shard against the median of the others. The dashed line is
${formatPercent(report.threshold - 1)} above that median.
${excused && 'A grey bar past the line has too small an excess to count as skew.'}</p>`;
}
