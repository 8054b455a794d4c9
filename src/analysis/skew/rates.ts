import { addTo, sumOf } from '../../model/compare.js';

interface Interval<Name> {
  end: number;
  seconds: number;
  growth: Map<Name, number>;
}

const INTERVALS_PER_WINDOW = 12;

/** Rates over a trailing window, from the growth of counters between readings. Times are in seconds. */
export class Rates<Name extends string = string> {
  private intervals: Interval<Name>[] = [];

  constructor(private readonly window: number) {}

  add(end: number, seconds: number, growth: Iterable<readonly [Name, number]>): void {
    this.expire(end);
    let last = this.intervals.at(-1);
    // Readings that come quickly share an interval, so memory does not depend on how often anyone scrapes.
    if (!last || last.seconds + seconds > this.window / INTERVALS_PER_WINDOW) {
      last = { end, seconds: 0, growth: new Map() };
      this.intervals.push(last);
    }
    last.end = end;
    last.seconds += seconds;
    for (const [name, amount] of growth) addTo(last.growth, name, amount);
  }

  expire(now: number): void {
    while ((this.intervals[0]?.end ?? now) <= now - this.window) this.intervals.shift();
  }

  /** How much of the window the readings cover. */
  get seconds(): number {
    return Math.min(this.window, sumOf(this.intervals, 'seconds'));
  }

  /** Per second. Empty until the readings span enough time to mean something. */
  current(): Map<Name, number> {
    const rates = new Map<Name, number>();
    const start = (this.intervals.at(-1)?.end ?? 0) - this.window;
    let seconds = 0;
    for (const interval of this.intervals) {
      const inside = Math.min(1, (interval.end - start) / interval.seconds);
      seconds += interval.seconds * inside;
      for (const [name, amount] of interval.growth) addTo(rates, name, amount * inside);
    }
    if (seconds < Math.min(0.4, this.window / 2)) return new Map();
    for (const [name, amount] of rates) rates.set(name, Math.max(0, amount / seconds));
    return rates;
  }
}
