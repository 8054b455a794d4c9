// How long a shard has until it is full. It rests on the history in Prometheus, which outlasts the exporter.
import { FULL, ROOM } from '../../model/limits.js';
import { RESOURCES } from '../../model/resources.js';
import { unlikeHalfItsPeers } from './conditions.js';
import { duration, lines, RECORDED, type RecordingRule, SHARD } from './promql.js';
import type { Condition } from './sustained.js';

/** A shard is filling within the first. It is calm again, and so is a peer, beyond the second. */
const HOURS = { over: 4, calm: 5 };
/** In parts of the sustain time: growth is that of 10 minutes, and is beyond the peaks from 30 minutes to 6 hours ago. */
const [TREND, PEAKS_AGO, PEAKS, PEAK_STEP] = [2 / 3, 2, 22, 1 / 5];

const { fullness, hoursLeft, doomed, tight } = RECORDED;

const trendOf = (sustainMs: number): string => duration(Math.max(sustainMs * TREND, 3000));

/** Bytes an hour, by the slower half of the trend, so that one bulk write is no growth. It takes the shard's matchers. */
export function excessGrowth(sustainMs: number): string {
  const half = trendOf(sustainMs / 2);
  const slope = (offset = ''): string => `max(deriv(${RESOURCES.memory.metrics.excess}{%[1]s}[${half}]${offset}))`;
  return `3600 * clamp_max(${slope()}, scalar(${slope(` offset ${half}`)}))`;
}

export function growthRecords(sustainMs: number): RecordingRule[] {
  const part = (share: number): string => duration(sustainMs * share);
  const peaks = `max_over_time(${fullness}[${part(PEAKS)}:${part(PEAK_STEP)}] offset ${part(PEAKS_AGO)})`;
  return [
    // One series for a shard, whichever node and exporter it comes from.
    { record: fullness, expr: `max by (${SHARD}) (redis_skew_shard_fullness_ratio)` },
    {
      record: hoursLeft,
      // A sawtooth stays under its earlier peaks. A shard that has been full may well be so again.
      expr: lines(
        `(1 - (${fullness} < ${FULL})) / (3600 * deriv(${fullness}[${trendOf(sustainMs)}]) > 0) < 48`,
        `unless ${fullness} <= (${peaks} < ${ROOM})`,
      ),
    },
  ];
}

export function filling(sustainMs: number): Condition {
  const isAhead = `${fullness} >= ignoring (shard) group_left () quantile without (shard) (0.5, ${fullness})`;
  const soon = (hours: number): string => `${hoursLeft} < ${hours} ${unlikeHalfItsPeers(doomed)}`;
  return {
    inputs: [{ record: doomed, expr: `${hoursLeft} < ${HOURS.calm} or ${tight}` }],
    // A shard that warms up is behind its peers. Without history, growth cannot be told from the first rise of a sawtooth.
    over: lines(soon(HOURS.over), `and ${isAhead} and ${fullness} offset ${duration(sustainMs * PEAKS_AGO)}`),
    tense: soon(HOURS.calm),
    measured: fullness,
  };
}
