/**
 * A part of the index small enough to sort between two calls. A posting is one number: the term's code, the passage's
 * slot and how often the term occurs there. Sorted, they are their own dictionary, and the collector never sees them.
 */
import type { Passage } from './passages.ts';
import type { CodeRange } from './terms.ts';

const CAPACITY = 0x10000;
const MOST_OCCURRENCES = 15;
const SLOT_UNIT = 16;
const CODE_UNIT = CAPACITY * SLOT_UNIT;
/** BM25's usual constants. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Where a term's postings lie. */
export type Span = readonly [start: number, end: number];

export class Segment {
  /** By slot. One that has been removed leaves a hole. */
  readonly passages: (Passage | undefined)[] = [];
  readonly lengths: number[] = [];
  private readonly postings = new Float64Array(CAPACITY);
  private size = 0;
  private isSorted = true;

  hasRoomFor(codes: Uint32Array): boolean {
    return this.size + codes.length <= CAPACITY;
  }

  /** Returns the passage's slot. `codes` are sorted. */
  add(passage: Passage, codes: Uint32Array): number {
    const { postings } = this;
    const slot = this.passages.push(passage) - 1;
    this.lengths.push(codes.length);
    for (let at = 0, first = 0; at < codes.length; at++) {
      const code = codes[at] as number;
      if (codes[at + 1] === code) continue;
      postings[this.size++] = code * CODE_UNIT + slot * SLOT_UNIT + Math.min(at + 1 - first, MOST_OCCURRENCES);
      first = at + 1;
    }
    this.isSorted = false;
    return slot;
  }

  sort(): void {
    if (!this.isSorted) this.postings.subarray(0, this.size).sort();
    this.isSorted = true;
  }

  spanOf({ from, below }: CodeRange): Span {
    this.sort();
    const start = this.firstFrom(from * CODE_UNIT, 0, this.size);
    const isAbsent = !((this.postings[start] as number) < below * CODE_UNIT);
    const furthest = Math.min(this.size, start + (below - from) * this.passages.length);
    return [start, isAbsent ? start : this.firstFrom(below * CODE_UNIT, start, furthest)];
  }

  /** Adds one term's share to the score of each slot. */
  score([start, end]: Span, weight: number, meanLength: number, scores: Float32Array): void {
    const { postings, lengths } = this;
    const base = SATURATION * (1 - LENGTH_WEIGHT);
    const slope = (SATURATION * LENGTH_WEIGHT) / meanLength;
    for (let at = start; at < end; at++) {
      const low = (postings[at] as number) & (CODE_UNIT - 1);
      const slot = low >> 4;
      const count = low & MOST_OCCURRENCES;
      scores[slot] = (scores[slot] as number) + (weight * count) / (count + base + slope * (lengths[slot] as number));
    }
  }

  private firstFrom(posting: number, start: number, end: number): number {
    const { postings } = this;
    let low = start;
    for (let high = end; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((postings[middle] as number) < posting) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
