export type Remedy =
  | 'split_key'
  | 'drain'
  | 'trim'
  | 'vary_tag'
  | 'cache_reads'
  | 'spread_writes'
  | 'back_off'
  | 'smaller_requests'
  | 'move_slots'
  | 'fix_client'
  | 'check_node'
  | 'inspect';

export interface Advice {
  /** The `remedy` label. It is `inspect` where the evidence does not show how the culprit is used. */
  remedyName: Remedy;
  /** The remedy in a sentence or two, for the alert. */
  remedy: string;
  forNow: string;
  forGood: string;
  /** The culprit cannot leave its node, so a larger node buys time. */
  isPinned?: boolean;
}
