import { showKey } from '../model/keys/name.js';
import { type ClusterReport, type Finding, silentPrimaries } from '../model/report.js';
import { type Cause, dbOf, factsOf, groupOf } from '../model/subject.js';
import { ADVICE } from './advice.js';
import { culpritOf } from './culprit.js';
import { toJson } from './format.js';
import { openSlotsJson } from './open-slots.js';

function causeFields(cause: Cause): object {
  const { type, encoding, bytes, elements } = factsOf(cause) ?? {};
  const { count, members } = groupOf(cause) ?? {};
  const group = { count, members: members?.map((key) => showKey(key, 'whole')) };
  const { remedyName, forNow, forGood } = ADVICE[cause.cause];
  const named = { cause: cause.cause, culprit: culpritOf(cause, 'whole'), share: cause.share };
  return {
    ...named,
    type,
    encoding,
    bytes,
    elements,
    db: dbOf(cause),
    ...group,
    remedy: remedyName,
    for_now: forNow,
    for_good: forGood,
  };
}

function findingFields({
  shard,
  node,
  resource,
  ratio,
  value,
  excess,
  crowded,
  easing,
  search,
  causes,
}: Finding): object {
  const skew = { shard, node, resource, ratio, value, excess, crowded, easing: easing || undefined };
  return { ...skew, search: search.state, causes: causes.map(causeFields) };
}

export function renderDiagnosisJson(report: ClusterReport): string {
  const { name, findings, shards, nodes } = report;
  return toJson({
    cluster: name,
    skewed: findings.length > 0,
    partial: silentPrimaries(report).length > 0 || findings.some(({ search }) => search.state === 'searching'),
    ...(report.resharding && { resharding: true }),
    open_slots: openSlotsJson(report.openSlots ?? []),
    findings: findings.map(findingFields),
    shards: shards.map(({ shard, primary, filling, measures }) => ({
      shard,
      primary,
      filling: filling || undefined,
      ...measures,
    })),
    nodes: nodes.map(({ address, shard, role, state, problem }) => ({ node: address, shard, role, state, problem })),
  });
}
