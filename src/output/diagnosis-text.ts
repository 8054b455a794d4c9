import { type ClusterReport, type Finding, silentPrimaries } from '../model/report.js';
import { RESOURCES, SKEW_RESOURCES, type SkewResource } from '../model/resources.js';
import { formatAmount, formatCount, formatPercent } from './format.js';
import { openSlotsSentence } from './open-slots.js';
import { paint } from './paint.js';
import { describeCause, describeFinding, describeSearch, withAdvice } from './sentences.js';
import { describeFilling, fillingShards, RESHARDING, verdictOf } from './verdict.js';

const BAR_WIDTH = 24;

function bars({ shards, findings }: ClusterReport, resource: SkewResource): string[] {
  const rows = shards.flatMap((shard) => (shard.measures[resource] ? [{ ...shard, ...shard.measures[resource] }] : []));
  const most = Math.max(...rows.map(({ value }) => value)) || 1;
  const nodeWidth = Math.max(...rows.map(({ node }) => node.length));
  const lines = rows.map(({ shard, node, value, ratio, fullness, measures }) => {
    const isSkewed = findings.some((finding) => finding.shard === shard && finding.resource === resource);
    const bar = '█'.repeat(Math.round((value / most) * BAR_WIDTH)).padEnd(BAR_WIDTH, '·');
    const keys = measures.keys && `${formatCount(measures.keys.value)} keys`;
    const notes = resource === 'memory' ? [keys, fullness !== undefined && `${formatPercent(fullness)} full`] : [];
    const figures = `${formatAmount(resource, value).padStart(12)} ${`${ratio.toFixed(2)}×`.padStart(8)}`;
    const tail = [notes.filter(Boolean).join(', '), isSkewed && paint('red', '◀ skewed')].filter(Boolean).join('  ');
    return `  ${shard.padStart(5)}  ${node.padEnd(nodeWidth)}  ${paint(isSkewed ? 'red' : 'dim', bar)} ${figures}  ${tail}`.trimEnd();
  });
  return rows.length === 0 ? [] : [paint('bold', RESOURCES[resource].title), ...lines, ''];
}

function findingLines(finding: Finding): string[] {
  const search =
    finding.search.state === 'searching' ? 'Partial result: the search was interrupted.' : describeSearch(finding);
  const lines = [paint('red', describeFinding(finding))];
  for (const { cause, advice } of withAdvice(finding)) {
    lines.push(`  ${describeCause(cause, 'whole')}`);
    if (advice) lines.push(`    For now:  ${advice.forNow}`, `    For good: ${advice.forGood}`);
  }
  return [...lines, ...(search ? [`  ${paint('yellow', search)}`] : []), ''];
}

function allClear(report: ClusterReport): string {
  const { tone, text } = verdictOf(report);
  if (tone !== 'good') return `${silentPrimaries(report).length > 0 ? 'Partial result. ' : ''}${text}.`;
  const limit = formatPercent(report.threshold - 1);
  return paint('green', `No skew: no shard is both ${limit} above its peers and over the floor for its excess.`);
}

export function renderDiagnosisText(report: ClusterReport): string {
  const open = openSlotsSentence(report.openSlots ?? []);
  const silent = report.nodes.filter(({ state }) => state !== 'up');
  return [
    ...SKEW_RESOURCES.flatMap((resource) => bars(report, resource)),
    ...silent.map(({ address, problem }) => paint('yellow', `Left out ${address}: ${problem}.\n`)),
    ...fillingShards(report).map((shard) => paint('yellow', `${describeFilling(shard)}\n`)),
    ...(report.resharding ? [paint('yellow', `${RESHARDING}\n`)] : []),
    ...(open === undefined ? [] : [paint('yellow', `${open}\n`)]),
    ...(report.findings.length === 0 ? [allClear(report), ''] : report.findings.flatMap(findingLines)),
  ].join('\n');
}
