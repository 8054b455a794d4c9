export interface Comparison {
  ratio: number;
  excess: number;
}

/** For each value, the median of all the others. Empty for fewer than two values. */
function peerMedians(values: number[]): number[] {
  if (values.length < 2) return [];
  const sorted = values.toSorted((a, b) => a - b);
  const others = values.length - 1;
  return values.map((value) => {
    // Leaving a value out moves everything from its place on down by one.
    const other = (rank: number): number => sorted[(sorted[rank] as number) < value ? rank : rank + 1] as number;
    return (other(Math.floor((others - 1) / 2)) + other(Math.floor(others / 2))) / 2;
  });
}

/**
 * Compares each value with the median of the others. Given `sizes`, there is a second baseline: the others' median
 * share of their sizes, at the value's own size. The nearer one counts, and a value between the two is level.
 */
export function compareToPeers(values: number[], smallestDenominator: number, sizes?: number[]): Comparison[] {
  const sizeOf = (index: number): number => sizes?.[index] ?? 1;
  const shares = peerMedians(values.map((value, index) => value / sizeOf(index)));
  return peerMedians(values).map((byAmount, index) => {
    const [value, byShare] = [values[index] as number, (shares[index] as number) * sizeOf(index)];
    const baseline = Math.min(Math.max(value, Math.min(byAmount, byShare)), Math.max(byAmount, byShare));
    return { ratio: value / Math.max(baseline, smallestDenominator), excess: value - baseline };
  });
}

/** 0 for no values. */
export function median(values: number[]): number {
  return peerMedians([0, ...values])[0] ?? 0;
}

/** A function of an item, or the name of one of its fields. */
type Amount<T> = ((item: T) => number) | { [F in keyof T & string]: T[F] extends number ? F : never }[keyof T & string];

const amountOf = <T>(item: T, amount: Amount<T>): number =>
  typeof amount === 'function' ? amount(item) : (item[amount] as number);

export function sumOf<T>(items: Iterable<T>, amount: Amount<T>): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item, amount);
  return sum;
}

/** The `count` items with the largest amounts, largest first. */
export function largest<T>(items: Iterable<T>, amount: Amount<T>, count = Infinity): T[] {
  return [...items].sort((a, b) => amountOf(b, amount) - amountOf(a, amount)).slice(0, count);
}

export const addTo = <K>(sums: Map<K, number>, key: K, amount: number): unknown =>
  sums.set(key, (sums.get(key) ?? 0) + amount);

/** The item in the middle, or the lower of the two there. */
export function middleOf<T>(items: T[], amount: Amount<T>): T | undefined {
  return largest(items, amount)[items.length >> 1];
}
