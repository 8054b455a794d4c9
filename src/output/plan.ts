import type { Access } from '../model/address.js';
import { sumOf } from '../model/compare.js';
import { GOAL, type Plan, SLOW_KEY_BYTES } from '../model/plan.js';
import { culpritOf } from './culprit.js';
import { formatBytes, formatCount, toJson } from './format.js';
import { messageScript, moveScript, pasteable } from './move-script/script.js';
import { openSlotsJson, openSlotsSentence } from './open-slots.js';
import { paint } from './paint.js';

function shardLines({ shards, moves }: Plan): string[] {
  const width = Math.max(...shards.map(({ node }) => node.length));
  return shards.map(({ shard = 'empty', node, memory, memoryAfter }) => {
    const after = moves.length > 0 ? ` → ${formatBytes(memoryAfter).padStart(9)}` : '';
    return `  ${shard.padStart(5)}  ${node.padEnd(width)}  ${formatBytes(memory).padStart(9)}${after}`;
  });
}

function verdictOf({ moves, ratioBefore, ratioAfter, isSkewed, canMoveSlots }: Plan): string {
  const now = `The worst memory ratio is ${ratioBefore.toFixed(2)}${isSkewed ? '' : ', which is not skew'}.`;
  if (ratioBefore <= GOAL && moves.length === 0) return `${now} No move is needed.`;
  if (!canMoveSlots) return `${now} These shards are not a Redis Cluster, so their slots cannot be moved from here.`;
  if (moves.length === 0) return `${now} No slot move would improve it.`;
  const amount = `${formatCount(moves.length)} ${moves.length === 1 ? 'slot' : 'slots'} (${formatBytes(sumOf(moves, 'bytes'))})`;
  return `${now} Moving ${amount} brings it to ${ratioAfter.toFixed(2)}${ratioAfter > GOAL ? ', and no nearer' : ''}.`;
}

function oversizedLines({ oversized, fairShare }: Plan): string[] {
  return oversized.map((holding) => {
    const what = `The ${holding.subject.kind === 'key' ? 'key' : 'hash tag'} \`${culpritOf(holding, 'whole')}\` takes ${formatBytes(holding.amount)}`;
    const fix = `No move and no added shard can fix that: split it. The smallest node that would hold it has ${formatBytes(holding.smallestNode)}.`;
    return paint('yellow', `${what}, more than a shard's fair share of ${formatBytes(fairShare)}.\n${fix}`);
  });
}

function overheadLines({ shards }: Plan): string[] {
  return shards.flatMap(({ node, overhead }) => {
    const what = `${node} has ${formatBytes(overhead ?? 0)} more than its peers that is in none of its slots`;
    return overhead ? [paint('yellow', `${what}. No move frees that: \`redis-skew-exporter diagnose\` names it.`)] : [];
  });
}

function resizeLines({ resize, fits }: Plan): string[] {
  if (!resize) return [];
  const { shards, maxMemory, fullest, fullestByCount } = resize;
  const need = `With ${shards} ${shards === 1 ? 'shard' : 'shards'}, the fullest would take ${formatBytes(fullest)} once slots are spread by their bytes.`;
  if (maxMemory === undefined) return [`${need} The nodes have no maxmemory: give --maxmemory to check a size.`];
  const outcome = paint(fits ? 'green' : 'red', `It ${fits ? 'fits' : 'does not fit'} in ${formatBytes(maxMemory)}.`);
  const caution = `But with equal slot counts, as most resizing leaves them, it would take ${formatBytes(fullestByCount)} and not fit.`;
  return [`${need} ${outcome}`, ...(fits && fullestByCount > maxMemory ? [paint('yellow', caution)] : [])];
}

function openSlotLines({ openSlots }: Plan): string[] {
  const sentence = openSlotsSentence(openSlots);
  return sentence === undefined ? [] : [paint('yellow', sentence)];
}

function commandLines(plan: Plan, access: Access): string[] {
  const { moves } = plan;
  if (moves.length === 0) return [];
  const slow = moves.filter(({ largestKey }) => largestKey >= SLOW_KEY_BYTES);
  const cautions = slow.map(({ slot, largestKey }) =>
    paint(
      'yellow',
      `Slot ${slot} holds a key of ${formatBytes(largestKey)}. Without atomic migration, both nodes stall while it moves.`,
    ),
  );
  const login =
    'If the cluster has a password, export REDISCLI_AUTH, and REDISCLI_USER for an ACL user that may move slots.';
  return [
    ...cautions,
    `To make the moves, run this off-peak where the nodes' addresses can be reached. --format sh prints it alone.\n${login}`,
    pasteable(moveScript(plan, access)),
  ];
}

export function renderPlanText(plan: Plan, access: Access): string {
  const table = [paint('bold', 'Memory'), ...shardLines(plan)].join('\n');
  return `${[table, verdictOf(plan), ...openSlotLines(plan), ...oversizedLines(plan), ...overheadLines(plan), ...resizeLines(plan), ...commandLines(plan, access)].join('\n\n')}\n`;
}

export function renderPlanScript(plan: Plan, access: Access): string {
  if (plan.moves.length > 0) return moveScript(plan, access);
  const obstacle = openSlotsSentence(plan.openSlots);
  const isUnmovable = !plan.canMoveSlots && plan.ratioBefore > GOAL;
  return messageScript(obstacle ?? verdictOf(plan), obstacle === undefined && !isUnmovable);
}

export function renderPlanJson(plan: Plan): string {
  const { fits, isSkewed, ratioBefore, ratioAfter, moves, shards, resize, oversized, openSlots } = plan;
  return toJson({
    fits,
    skewed: isSkewed,
    ratio_before: ratioBefore,
    ratio_after: ratioAfter,
    shards: shards.map(({ shard, node, memory, memoryAfter, overhead }) => ({
      shard,
      node,
      bytes: memory,
      bytes_after: memoryAfter,
      overhead_bytes: overhead,
    })),
    oversized: oversized.map((holding) => ({
      cause: holding.subject.kind === 'key' ? 'big_key' : 'hash_tag',
      culprit: culpritOf(holding, 'whole'),
      bytes: holding.amount,
      smallest_node_bytes: holding.smallestNode,
    })),
    resize: resize && {
      shards: resize.shards,
      maxmemory_bytes: resize.maxMemory,
      fullest_bytes: resize.fullest,
      fullest_by_slot_count_bytes: resize.fullestByCount,
    },
    open_slots: openSlotsJson(openSlots),
    moves: moves.map(({ slot, from, to, bytes }) => ({ slot, from: from.node, to: to.node, bytes: Math.round(bytes) })),
  });
}
