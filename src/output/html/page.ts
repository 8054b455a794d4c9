// The report page: one document with no script, which loads nothing.
import type { KeyNameStyle } from '../../model/keys/name.js';
import type { ClusterReport, Finding } from '../../model/report.js';
import type { Advice } from '../advice/words.js';
import { openSlotsSentence } from '../open-slots.js';
import { describeCause, describeFinding, describeSearch, withAdvice } from '../sentences.js';
import { describeFilling, fillingShards, RESHARDING, TONES, type Verdict, verdictOf } from '../verdict.js';
import { renderBars } from './bars.js';
import { type Content, type Markup, markup, withCode } from './markup.js';
import { STYLE } from './style.js';
import { renderKeys, renderNodes } from './tables.js';

const MOST_UNFOLDED = 4;

const badge = ({ tone, text }: Verdict): Markup => markup`<span class="${tone}">${text}</span>`;

function fold(items: Markup[], noun: string): Content {
  const rest = items.slice(MOST_UNFOLDED);
  return [
    items.slice(0, MOST_UNFOLDED),
    rest.length > 0 && markup`<details><summary>More ${noun} (${rest.length})</summary>${rest}</details>`,
  ];
}

function remedy({ forNow, forGood }: Advice): Markup {
  return markup`<dl><dt>For now</dt><dd>${withCode(forNow)}</dd><dt>For good</dt><dd>${withCode(forGood)}</dd></dl>`;
}

function renderFinding(finding: Finding, style: KeyNameStyle): Markup {
  const groups = withAdvice(finding).map(({ cause, advice }) => [
    markup`<p>${withCode(describeCause(cause, style, finding.names))}</p>`,
    advice && remedy(advice),
  ]);
  const status = describeSearch(finding);
  return markup`<article><h3>${describeFinding(finding)}</h3>${status && markup`<p class="warn">${withCode(status)}</p>`}${groups}</article>`;
}

function renderNotices(report: ClusterReport): Content {
  const { problem, resharding, nodes } = report;
  const open = openSlotsSentence(report.openSlots ?? []);
  const filling = fillingShards(report).map((shard) => markup`<p class="warn">${describeFilling(shard)}</p>`);
  const absent = nodes
    .filter(({ state }) => state !== 'up')
    .map(
      (node) =>
        markup`<p><span class="warn">The ${node.role} ${node.address} is ${node.state}</span>${node.problem && `: ${node.problem}`}.</p>`,
    );
  return [
    problem && markup`<p>${problem}</p>`,
    resharding && markup`<p class="warn">${RESHARDING}</p>`,
    open && markup`<p class="warn">${withCode(open)}</p>`,
    filling.length > 0 && markup`<div>${fold(filling, 'shards that are filling')}</div>`,
    absent.length > 0 && markup`<div>${fold(absent, 'nodes that are not up')}</div>`,
  ];
}

function renderCluster(report: ClusterReport, index: number, style: KeyNameStyle): Markup {
  const readAt = new Date(report.readAt).toISOString().slice(0, 19).replace('T', ' ');
  const findings = report.findings.map((finding) => renderFinding(finding, style));
  return markup`<section id="cluster-${index}">
<header><h2>${report.name}</h2>${badge(verdictOf(report))}<span class="note">Read at ${readAt} UTC</span></header>
${[renderNotices(report), fold(findings, 'findings'), renderBars(report), renderKeys(report, style), renderNodes(report)]}
</section>`;
}

export function renderHtml(reports: ClusterReport[], keyNames: KeyNameStyle): string {
  const urgency = (report: ClusterReport): number => TONES.indexOf(verdictOf(report).tone);
  const worstRatio = ({ up, findings }: ClusterReport): number => (up ? (findings[0]?.ratio ?? 0) : Number.MAX_VALUE);
  const sorted = reports.toSorted((a, b) => urgency(a) - urgency(b) || worstRatio(b) - worstRatio(a));
  const links = sorted.map((it, index) => markup`<a href="#cluster-${index}">${it.name}</a>${badge(verdictOf(it))}`);
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Redis skew report</title>${STYLE}</head>
<body><h1 class="soft">Redis skew report</h1>${links.length > 1 && markup`<nav>${links}</nav>`}
<main>${sorted.map((report, index) => renderCluster(report, index, keyNames))}</main></body></html>
`.source;
}
