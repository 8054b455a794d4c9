// Records what follows the finding in a description, a series a sentence, which the template puts in order.
import { MOST_CULPRITS } from '../../model/limits.js';
import { SKEW_RESOURCES } from '../../model/resources.js';
import { ADDRESS, confirmWith } from '../alert-words.js';
import { ofExcess, SEARCH_ENDS, stillLooking, unexplained } from '../sentences.js';
import { lines, RECORDED, type RecordingRule, SHARD } from './promql.js';

/** Stands for the series' value in its text. No name can pose as it, since `<` is escaped there. */
export const PERCENT = '<%>';
/** Stands for the cause's figure, if it has one. */
export const FIGURE = '<#>';
export const CONFIRM_ANYWHERE = 'Confirm with `redis-skew-exporter diagnose` and the address of the cluster.';
/** The order in the description. Within one place, the highest value comes first. */
const PLACES = { eased: 1, culprits: 2, unexplained: 3, search: 4, confirm: 5 };

const FINDING = `${SHARD}, resource`;
const CAUSE = `${FINDING}, instance, cause, culprit`;
const { search, cause, easing, over, waning } = RECORDED;
const NAMED = `${cause}{claim!=""}`;

function sentence(place: keyof typeof PLACES, expr: string, text?: string): RecordingRule {
  return { record: RECORDED.sentence, labels: { place: `${PLACES[place]}`, ...(text && { text }) }, expr };
}

/** Gives the series whose `label` matches a `text`, in which `$1` stands for that label. */
const worded = (series: string, label: string, text: string, pattern = '(.+)'): string =>
  `label_replace(${series},\n"text", "${text}", "${label}", "${pattern}")`;

// Two exporters search apart. The one that explains more speaks, so that the shares add up. Progress breaks a tie.
const BEST_SEARCH = lines(
  `redis_skew_search_progress_ratio and ignoring (state) topk by (${FINDING})`,
  '(1, sum without (cause, culprit, state) (redis_skew_cause_share{cause!="unexplained"} or redis_skew_search_progress_ratio / 1000))',
);
const SHARES = lines(
  `(redis_skew_cause_share and ignoring (cause, culprit, state) ${search})`,
  `* on (${CAUSE}) group_left (claim, advice, confirm)`,
  `topk by (${CAUSE}) (1, redis_skew_cause_info)`,
);
// Each advice stands once, after the heaviest culprit that has it.
const ADVISED = `label_join(topk by (${FINDING}, advice) (1, ${NAMED}), "text", " ", "text", "advice")`;
const REST = worded(`${cause}{claim=""} >= 0.01`, 'cause', unexplained(PERCENT));
const SEARCH_STATES = lines(
  worded(`${search}{state="searching"} and on (${FINDING}) ${NAMED}`, 'state', stillLooking('more causes', PERCENT)),
  'or ignoring (text)',
  Object.entries({ searching: stillLooking('the cause', PERCENT), ...SEARCH_ENDS }).reduce(
    (series, [state, text]) => worded(series, 'state', text, state),
    `${search}{state!="finished"}`,
  ),
);
const TROUBLED = `${over} or ${waning}`;
const NODES = `redis_skew_ratio{resource=~"${SKEW_RESOURCES.join('|')}", redis_node=~\`${ADDRESS}\`} and on (${SHARD}) (${TROUBLED})`;
// The heaviest culprit's own command if it has one, else `diagnose`, with the node's address if it has one.
const CONFIRMATION = lines(
  worded(`${cause}{confirm!=""} and topk by (${FINDING}) (1, ${NAMED})`, 'confirm', '$1'),
  `or on (${FINDING})`,
  worded(`topk by (${FINDING}) (1, ${NODES})`, 'redis_node', confirmWith("redis-skew-exporter diagnose 'redis://$1'")),
  `or on (${SHARD}) ${worded(TROUBLED, 'alert', CONFIRM_ANYWHERE)}`,
);

export const SENTENCE_RECORDS: RecordingRule[] = [
  { record: search, expr: BEST_SEARCH },
  { record: cause, expr: worded(SHARES, 'claim', `$1 ${ofExcess(PERCENT, FIGURE)}`) },
  sentence('eased', `${easing} == 1`, 'It has eased, and the alert resolves if that lasts.'),
  sentence('culprits', lines(`topk by (${FINDING}) (${MOST_CULPRITS},`, `${ADVISED} or ignoring (text) ${NAMED})`)),
  sentence('unexplained', worded(REST, 'advice', `${unexplained(PERCENT)} $1`)),
  sentence('search', SEARCH_STATES),
  sentence('confirm', CONFIRMATION),
];
