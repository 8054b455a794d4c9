// A slot move can give a skewed shard another label, or take the skew to another shard. Neither is an all-clear.
import { CLUSTER, group, lines, RECORDED, type RecordingRule, RESHARDING, SHARD } from './promql.js';

const ALERT = `${SHARD}, alert`;
const KIND = `${CLUSTER}, alert`;
/** When each shard alert began to fire. */
const SINCE =
  'label_replace(ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}, "alert", "$1", "alertname", "(.+)")';

/** They read every alert's `over`, so they come after those. */
export const SLOT_MOVE_RECORDS: RecordingRule[] = [
  {
    // When slots first moved under a firing alert. It keeps its own last value until the alert ends.
    record: RECORDED.moved,
    expr: lines(
      `min by (${ALERT}) ${group(
        RECORDED.moved,
        `or time() * (${SINCE} > bool 0)`,
        `and on (${SHARD}) (${RECORDED.renamed} or ALERTS and on (${CLUSTER}) ${RESHARDING})`,
      )}`,
      `and on (${ALERT}) ${SINCE}`,
    ),
  },
  {
    // A shard whose own alert fired before the move has a skew of its own, and carries on no other.
    record: RECORDED.carried,
    expr: lines(
      `max by (${KIND}) (${RECORDED.over}) + on (${KIND}) group_right () 0 * ${group(
        `${RECORDED.moved} < on (${KIND}) group_left () max by (${KIND}) ${group(
          `${SINCE} and on (${ALERT}) ${RECORDED.over}`,
          `or on (${ALERT}) ${RECORDED.over} + Inf`,
        )}`,
      )}`,
      `unless ${RECORDED.over}`,
    ),
  },
];
