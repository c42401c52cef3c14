/** Inverted lists in a few typed arrays. Thousands of small arrays would double an index's time and memory. */

/** For each key, its holders and a weight for each. Those of key `k` lie from `starts[k]` to `starts[k + 1]`. */
export interface Postings {
  readonly starts: Int32Array;
  readonly holders: Int32Array;
  readonly weights: Float32Array;
}

/** `each` must report the same postings both times that it is run: once to count them, once to place them. */
export function invert(
  keys: number,
  each: (post: (key: number, holder: number, weight: number) => void) => void,
): Postings {
  const starts = new Int32Array(keys + 1);
  each((key) => {
    starts[key] = (starts[key] as number) + 1;
  });
  for (let key = 1; key <= keys; key++) starts[key] = (starts[key] as number) + (starts[key - 1] as number);
  const holders = new Int32Array(starts[keys] as number);
  const weights = new Float32Array(holders.length);
  // Each list is filled from its end, which leaves `starts` at its start.
  each((key, holder, weight) => {
    const at = (starts[key] as number) - 1;
    starts[key] = at;
    holders[at] = holder;
    weights[at] = weight;
  });
  return { starts, holders, weights };
}
