/** Inverted lists in a few typed arrays. Thousands of small arrays would double an index's time and memory. */
import type { Pacer } from './pacer.ts';

/** For each key, its holders and a weight for each. Those of key `k` lie from `starts[k]` to `starts[k + 1]`. */
export interface Postings {
  readonly starts: Int32Array;
  readonly holders: Int32Array;
  readonly weights: Float32Array;
}

type Post = (key: number, holder: number, weight: number) => void;

/** `describe` must report the same postings both times that it is given a holder: to count them, and to place them. */
export async function invert(
  pacer: Pacer,
  keys: number,
  holderCount: number,
  describe: (holder: number, post: Post) => void,
): Promise<Postings> {
  const starts = new Int32Array(keys + 1);
  const count: Post = (key) => {
    starts[key] = (starts[key] as number) + 1;
  };
  await pacer.repeat(holderCount, (holder) => describe(holder, count));
  for (let key = 1; key <= keys; key++) starts[key] = (starts[key] as number) + (starts[key - 1] as number);
  const holders = new Int32Array(starts[keys] as number);
  const weights = new Float32Array(holders.length);
  // Each list is filled from its end, which leaves `starts` at its start.
  const place: Post = (key, holder, weight) => {
    const at = (starts[key] as number) - 1;
    starts[key] = at;
    holders[at] = holder;
    weights[at] = weight;
  };
  await pacer.repeat(holderCount, (holder) => describe(holder, place));
  return { starts, holders, weights };
}
