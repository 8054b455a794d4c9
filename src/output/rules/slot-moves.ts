// A slot move can give a skewed shard another label, or take the skew to another shard. Neither is an all-clear.
import { CLUSTER, lines, RECORDED, type RecordingRule, RESHARDING, SHARD } from './promql.js';

const { since, moved, carried, renamed, over } = RECORDED;
const BEGAN = 'ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}';

// A shard's label is its highest slot, so it changes when that slot moves.
const RENAMED = lines(
  `group without (alert) (${since}) and ignoring (shard) ${RECORDED.answering}`,
  `unless on (${SHARD}) (redis_skew_node_info{role="primary"} or redis_skew_ratio)`,
);
// When slots first moved under a firing alert. It keeps its own last value until the alert ends.
const MOVED = lines(
  `${moved} and ${since}`,
  `or (time() + 0 * ${since}) and ignoring (alert) (${renamed} or ${since} and on (${CLUSTER}) ${RESHARDING})`,
);
// A shard whose own alert fired before the move has a skew of its own, and carries on no other.
const CARRIED = lines(
  `max without (shard) (${over}) + ignoring (shard) group_right ()`,
  `0 * (${moved} < ignoring (shard) group_left () max without (shard) (${since} and ${over} or ${over} + Inf))`,
  `unless ${over}`,
);

/** They read every alert's `over`, so they come after those. */
export const SLOT_MOVE_RECORDS: RecordingRule[] = [
  { record: since, expr: `min by (${SHARD}, alert) (label_replace(${BEGAN}, "alert", "$1", "alertname", "(.+)"))` },
  { record: renamed, expr: RENAMED },
  { record: moved, expr: MOVED },
  { record: carried, expr: CARRIED },
];
