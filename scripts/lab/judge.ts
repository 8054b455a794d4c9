// Compares what an exporter says with what was planted.
import type { Scrape } from './exporter.js';
import { BYSTANDER } from './plant.js';
import type { Expected, Planted } from './scenarios.js';

/** A right answer must stand for a whole rate window, and no answer for two. */
const [STANDS_SECONDS, BALANCED_SECONDS] = [2, 4];
/** So that a stall of the machine does not count as standing. */
const FEWEST_SCRAPES = 5;
const PATIENCE_SECONDS = 90;

export interface Truth extends Pick<Planted, 'expected' | 'alsoTrue' | 'client' | 'figure'> {
  /** The label of the shard on which all was planted. */
  shard: string;
}

export interface Named {
  shard: string;
  resource: string;
  cause: string;
  culprit: string;
  share: number;
  remedy?: string;
  client?: string;
  figure?: number;
}

/** What one scrape says. */
export interface Answer {
  /** Since the exporter's start. */
  seconds: number;
  named: Named[];
  /** It has rates, and no search is running. */
  isSettled: boolean;
}

export interface Score {
  /** Empty when all was right. */
  mistake: string;
  /** From the exporter's start to the first right answer, or to the mistake. */
  seconds: number;
  /** Of the first expected cause, at the end. */
  share?: number;
}

export function answerIn(scrape: Scrape, seconds: number): Answer {
  const named = scrape.all('cause_share').map(({ labels, value }) => {
    const { shard = '', resource = '', cause = '', culprit = '' } = labels;
    const { remedy, client } = scrape.all('cause_info', labels)[0]?.labels ?? {};
    return {
      shard,
      resource,
      cause,
      culprit,
      share: value,
      remedy,
      client,
      figure: scrape.value('cause_figure', labels),
    };
  });
  const hasRates = scrape.all('ratio', { resource: 'cpu' }).length > 0;
  const isSearching = scrape.all('search_progress_ratio', { state: 'searching' }).length > 0;
  return { seconds, named, isSettled: hasRates && !isSearching };
}

const isExactly = (named: Named, { resource, cause, culprit, mayLackKey, otherwise }: Expected): boolean =>
  named.resource === resource &&
  ((named.cause === cause && [culprit, mayLackKey && withoutKey(culprit)].includes(named.culprit)) ||
    (named.cause === otherwise?.cause && named.culprit === otherwise.culprit));

/** A command may be named before its key is known, and a part of a true excess may stay unexplained. */
function isTrue(named: Named, { shard, expected, alsoTrue = [] }: Truth): boolean {
  const agrees = (right: Expected): boolean =>
    isExactly(named, right) ||
    (named.resource === right.resource && named.cause === 'unexplained') ||
    (right.cause === 'expensive_command' && isExactly(named, { ...right, culprit: withoutKey(right.culprit) }));
  return named.shard === shard && named.client !== BYSTANDER && [...expected, ...alsoTrue].some(agrees);
}

/** Every planted key has a colon, and no command does. */
const withoutKey = (culprit: string): string => culprit.replace(/ \S*:\S*$/, '');

/** In each resource, the expected causes have the largest shares, in their order. */
function isComplete({ named }: Answer, { expected, client, figure }: Truth): boolean {
  return expected.every((right, index) => {
    const rank = expected.filter(({ resource }) => resource === right.resource).indexOf(right);
    const found = named.filter(({ resource }) => resource === right.resource).sort((a, b) => b.share - a.share)[rank];
    if (!found || !isExactly(found, right)) return false;
    const details = [
      [right.remedy, found.remedy],
      [client, found.client],
      [index === 0 ? figure : undefined, found.figure],
    ];
    return details.every(([wanted, given]) => wanted === undefined || wanted === given);
  });
}

const describe = ({ resource, cause, culprit, share, remedy, client, figure }: Named): string => {
  const details = [remedy, client, figure].filter(Boolean).join(', ');
  return `${`${cause} ${culprit}`.trim()} for ${Math.round(share * 100)}% of ${resource}${details && ` (${details})`}`;
};
const describeAll = ({ named }: Answer): string => named.map(describe).join(', ') || 'no cause';

/** Judges all answers so far, oldest first. Gives nothing while it is too early to say. */
export function judge(answers: Answer[], truth: Truth): Score | undefined {
  const standsSeconds = truth.expected.length > 0 ? STANDS_SECONDS : BALANCED_SECONDS;
  let hasBeenRight = false;
  let standing: Answer[] = [];
  for (const answer of answers) {
    const { seconds, named, isSettled } = answer;
    const innocent = named.find((one) => !isTrue(one, truth));
    if (innocent) return { mistake: `named ${describe(innocent)} on shard ${innocent.shard}`, seconds };
    const isRight = isComplete(answer, truth);
    if (hasBeenRight && !isRight) return { mistake: `was right, then gave ${describeAll(answer)}`, seconds };
    standing = isRight && isSettled ? [...standing, answer] : [];
    const [first] = standing;
    hasBeenRight ||= first !== undefined;
    if (first && standing.length >= FEWEST_SCRAPES && seconds - first.seconds >= standsSeconds) {
      const [leading] = truth.expected;
      const rightAt = answers.find((earlier) => isComplete(earlier, truth)) ?? first;
      const share = leading && named.find((one) => isExactly(one, leading))?.share;
      return { mistake: '', seconds: rightAt.seconds, share };
    }
    if (!first && seconds > PATIENCE_SECONDS) {
      return { mistake: `${isRight ? 'kept searching after' : 'gave'} ${describeAll(answer)}`, seconds };
    }
  }
  return undefined;
}
