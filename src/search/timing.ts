// Lets the search for busy keys run until its answer can be trusted, and then keeps that answer current.
import type { PeerTraffic } from '../analysis/load/comparison.js';
import type { LoadDiagnosis } from '../analysis/load/explain.js';
import { likelyNameLengths } from '../analysis/load/name-lengths.js';
import { isWorthRacing } from '../analysis/load/shares.js';
import { ENOUGH_NAMED, TWIN_MARGIN } from '../analysis/tuning.js';
import { sumOf } from '../model/compare.js';
import type { Evidence } from '../model/evidence.js';
import { hashTagOf } from '../model/keys/hash-tag.js';
import type { Key } from '../model/keys/name.js';
import type { Context } from '../model/settings.js';
import { groupOf, keyOf, tagOf } from '../model/subject.js';
import type { Traffic } from '../model/traffic.js';
import type { BusyKeySearch } from './busy-keys.js';
import type { SearchedNode } from './searched-node.js';

/** Rounds before one key is named, before several are, and before a tie or half an answer is taken as it is. */
const [ROUNDS_FOR_ONE, ROUNDS_FOR_SEVERAL, ROUNDS_FOR_TIE] = [7, 14, 32];
/** Up to here the scan is finished even if the excess is explained, since that takes only moments. */
const KEYS_SCANNED_ANYWAY = 200_000;
const [FOLLOW_MS, WAIT_FOR_CHILD_MS, RETRY_UNEXPLAINED_MS] = [5000, 15_000, 3_600_000];
/** A change of the excess, or of how much of it has a name, that calls for a new scan. */
const CHANGED = 0.35;
/** A culprit with less than this part of its calls has cooled. */
const COOLED = 1 / 3;
/** A cause without a key has no calls to follow. It stands through so many rounds in a row that do not show it. */
const MOST_SHORT_ROUNDS = 4;
/** A new scan waits for this many times as long as the last took. */
const REST_TIMES = 5;

export interface Timed {
  /** Absent while it is too early to say, and where the server does not allow it. */
  diagnosis?: LoadDiagnosis;
  isRunning: boolean;
  progress: number;
}

type Explain = (traffic: Traffic, onPeer?: PeerTraffic) => LoadDiagnosis;

const mayStopEarly = ({ reading }: SearchedNode): boolean => (reading.keys ?? 0) > KEYS_SCANNED_ANYWAY;

interface Question {
  node: SearchedNode;
  peer?: SearchedNode;
  evidence: Evidence;
  explain: Explain;
  /** False where the server has ranked its keys itself. */
  mayRace: boolean;
}

function callsOfCulprit({ causes }: LoadDiagnosis, { traffic }: BusyKeySearch): number {
  const top = causes[0] ?? {};
  const [members, tag] = [groupOf(top)?.members ?? [keyOf(top)], tagOf(top)];
  const isCulprit = (key: Key): boolean => (tag === undefined ? members.includes(key) : hashTagOf(key) === tag);
  return sumOf(traffic?.busy.filter(({ key }) => isCulprit(key)) ?? [], 'calls');
}

export class Timing {
  private own?: BusyKeySearch;
  private onPeer?: BusyKeySearch;
  private needsPeer = false;
  private shortRounds = 0;
  /** The first answer's time, excess, share and its culprit's calls, with the latest answer and its round. */
  private ended?: {
    at: number;
    excess: number;
    namedShare: number;
    calls: number;
    diagnosis: LoadDiagnosis;
    rounds: number;
  };

  constructor(private readonly context: Context) {}

  async step({ node, peer, evidence, explain, mayRace }: Question): Promise<Timed> {
    const [{ clock }, { skew }] = [this.context, evidence];
    const own = await this.advance(node, peer, evidence);
    const { ended, onPeer } = this;
    if (own.isRefused || clock.now() - (own.waitingSince ?? Infinity) > WAIT_FOR_CHILD_MS)
      return { isRunning: false, progress: 1 };
    if (ended?.rounds === own.rounds) return { diagnosis: ended.diagnosis, isRunning: false, progress: 1 };
    const theirs = onPeer && onPeer.roundsSinceScan >= ROUNDS_FOR_ONE - 1 ? onPeer.traffic : undefined;
    const diagnosis = own.traffic && explain(own.traffic, peer && theirs && { peer: peer.evidence, traffic: theirs });
    this.needsPeer ||= own.rounds > 2 && Boolean(diagnosis?.isInDoubt || diagnosis?.hasTie);
    const waitsForPeer =
      this.needsPeer && Boolean(peer) && !theirs && !onPeer?.isRefused && onPeer?.waitingSince === undefined;
    const isOpen = diagnosis && (diagnosis.hasTie || diagnosis.namedShare < ENOUGH_NAMED);
    if (mayRace && isOpen && !ended && own.roundsSinceScan >= ROUNDS_FOR_ONE && isWorthRacing(evidence)) own.race();
    if (!diagnosis || !(ended || (!own.isRacing && this.isSure(diagnosis, node, waitsForPeer))))
      return {
        isRunning: true,
        progress: 0.5 * own.progress + 0.49 * Math.min(1, own.roundsSinceScan / ROUNDS_FOR_TIE),
      };
    const first = ended ?? {
      at: clock.now(),
      excess: skew.excess,
      namedShare: diagnosis.namedShare,
      calls: callsOfCulprit(diagnosis, own),
    };
    // Rates waver from round to round. An answer that was sure stands until its culprit cools or the excess changes.
    this.shortRounds = ended && diagnosis.causes.length === 0 ? this.shortRounds + 1 : 0;
    const isStillThere = (last: LoadDiagnosis): boolean =>
      first.calls > 0
        ? callsOfCulprit(last, own) > first.calls * COOLED
        : last.causes.length > 0 && this.shortRounds > 0 && this.shortRounds <= MOST_SHORT_ROUNDS;
    const stands = ended && isStillThere(ended.diagnosis) && skew.excess < first.excess * (1 + CHANGED);
    this.ended = { ...first, diagnosis: stands ? ended.diagnosis : diagnosis, rounds: own.rounds };
    return { diagnosis: this.ended.diagnosis, isRunning: false, progress: 1 };
  }

  /** The node's search for the other resource shares these steps. */
  private async advance(
    node: SearchedNode,
    peer: SearchedNode | undefined,
    evidence: Evidence,
  ): Promise<BusyKeySearch> {
    const [{ clock, settings }, { value, excess }] = [this.context, evidence.skew];
    const isOutdated = this.isOutdated(excess);
    const own = node.traffic.busyKeys(isOutdated ? this.own : undefined, () =>
      mayStopEarly(node) ? likelyNameLengths(evidence) : undefined,
    );
    if (own !== this.own) [this.own, this.ended] = [own, undefined];
    // Whatever is found would be in doubt, so the two may as well run side by side.
    this.needsPeer ||= TWIN_MARGIN * (value - excess) > excess / 2;
    const onPeer = this.needsPeer ? peer?.traffic.busyKeys(isOutdated ? this.onPeer : undefined) : undefined;
    this.onPeer = onPeer;
    const hasEnded = this.ended !== undefined;
    const isDue = (search: BusyKeySearch): boolean =>
      clock.now() - search.steppedAt >= Math.min(FOLLOW_MS, settings.rateWindowMs);
    await Promise.all([
      (!hasEnded || isDue(own)) && own.step(hasEnded),
      onPeer && (!hasEnded || isDue(onPeer)) && onPeer.step(hasEnded && onPeer.roundsSinceScan > 0),
    ]);
    return own;
  }

  private isSure(
    { causes, namedShare, hasTie, isInDoubt }: LoadDiagnosis,
    node: SearchedNode,
    waitsForPeer: boolean,
  ): boolean {
    const { rounds = 0, roundsSinceScan = 0, fewestRoundsToGiveUp = 0 } = this.own ?? {};
    const needed = causes.length === 1 && !causes.some(groupOf) ? ROUNDS_FOR_ONE : ROUNDS_FOR_SEVERAL;
    const counted = mayStopEarly(node) ? rounds : roundsSinceScan;
    if (namedShare >= ENOUGH_NAMED && !hasTie && !isInDoubt && counted >= needed) return true;
    return (
      !waitsForPeer &&
      roundsSinceScan >= Math.max(fewestRoundsToGiveUp, hasTie || causes.length > 0 ? ROUNDS_FOR_TIE : 0)
    );
  }

  private isOutdated(excess: number): boolean {
    const { own, ended } = this;
    if (!own || !ended) return false;
    const [rest, { namedShare }] = [this.context.clock.now() - ended.at, ended.diagnosis];
    if (namedShare >= ENOUGH_NAMED) return false;
    if (ended.namedShare - namedShare > CHANGED) return rest >= REST_TIMES * own.scanMs;
    const hasChanged = Math.abs(excess / ended.excess - 1) > CHANGED && rest >= REST_TIMES * (ended.at - own.startedAt);
    return hasChanged || rest > RETRY_UNEXPLAINED_MS;
  }
}
