/** Durations in fixed buckets, ten to each power of ten, from 10 µs to 1,000 s. A bucket includes its upper bound. */
const PER_DECADE = 10;
const ONE_MS = 2 * PER_DECADE;
const LAST = 8 * PER_DECADE;
const { ceil, log10, max, min } = Math;

export const BUCKETS = LAST + 1;

export interface Percentiles {
  p50: number;
  p95: number;
  p99: number;
}

export function bucketOf(ms: number): number {
  return max(0, min(LAST, ceil(log10(ms) * PER_DECADE) + ONE_MS));
}

/** In milliseconds. A fraction gives a point inside the next bucket. */
export function upperBound(bucket: number): number {
  return 10 ** ((bucket - ONE_MS) / PER_DECADE);
}

export function sum(counts: ArrayLike<number>, end = counts.length): number {
  let total = 0;
  for (let index = 0; index < end; index++) total += counts[index] as number;
  return total;
}

/** In milliseconds, to three digits. Zero if nothing was counted. */
export function percentiles(buckets: Float64Array): Percentiles {
  const total = sum(buckets);
  const at = (share: number): number => {
    let rank = share * total;
    let bucket = 0;
    for (; rank > (buckets[bucket] as number); bucket++) rank -= buckets[bucket] as number;
    return total && Number(upperBound(bucket - 1 + rank / (buckets[bucket] as number)).toPrecision(3));
  };
  return { p50: at(0.5), p95: at(0.95), p99: at(0.99) };
}
