import type { Client } from '../model/clients.js';
import { showKey } from '../model/keys/name.js';
import { type ClusterReport, type Finding, silentPrimaries } from '../model/report.js';
import { type Cause, dbOf, factsOf, groupOf } from '../model/subject.js';
import { adviceFor } from './advice/advice.js';
import { culpritOf } from './culprit.js';
import { toJson } from './format.js';
import { openSlotsJson } from './open-slots.js';
import { describeFigure } from './sentences.js';

function clientFields({ name, host, user, library, share }: Client): object {
  const parts = Object.entries({ name, host, user, library }).filter(([, text]) => text !== '');
  return { ...Object.fromEntries(parts.map(([part, text]) => [part, showKey(text, 'whole')])), share };
}

function causeFields(cause: Cause, finding: Finding): object {
  const { type, encoding, bytes, elements } = factsOf(cause) ?? {};
  const { count, members } = groupOf(cause) ?? {};
  const group = { count, members: members?.map((key) => showKey(key, 'whole')) };
  const { remedyName, forNow, forGood } = adviceFor(cause, finding);
  const figure = describeFigure(cause);
  const named = { cause: cause.cause, culprit: culpritOf(cause, 'whole'), share: cause.share };
  return {
    ...named,
    type,
    encoding,
    bytes,
    elements,
    db: dbOf(cause),
    ...group,
    library: cause.library,
    figures: cause.figure && { [cause.figure.of]: Math.round(cause.figure.count) },
    remedy: remedyName,
    for_now: figure ? `${figure}. ${forNow}` : forNow,
    for_good: forGood,
    clients: cause.clients?.map(clientFields),
  };
}

function findingFields(finding: Finding): object {
  const { shard, node, isReplica, resource, ratio, value, excess, crowded, easing, search, causes } = finding;
  const place = { shard, node, role: isReplica ? 'replica' : 'primary' };
  const skew = { resource, ratio, value, excess, crowded, easing: easing || undefined };
  return { ...place, ...skew, search: search.state, causes: causes.map((cause) => causeFields(cause, finding)) };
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
