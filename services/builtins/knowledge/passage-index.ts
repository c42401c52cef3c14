/** Ranks passages by BM25. It is built in slices of a millisecond, on the thread that serves calls. */
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Document, type Passage, passagesOf } from './passages.ts';
import { Segment, type Span } from './segment.ts';
import { type Analyse, codesOf, rangeOf } from './terms.ts';

const SLICE_MS = 1;
/** A query visits this many postings, or one for each passage. Its commonest terms, which say least, are left out. */
const LEAST_BUDGET = 50_000;

interface Place {
  segment: Segment;
  slot: number;
}

export interface Ranking {
  /** Best first. */
  readonly passages: Passage[];
  /** How much each term of the query says. */
  readonly weights: ReadonlyMap<string, number>;
}

export class PassageIndex {
  private open = new Segment();
  private readonly segments = new Set([this.open]);
  private readonly places = new Map<Document, Map<Passage, Place>>();
  private count = 0;
  private totalLength = 0;
  private sliceEndsAt = 0;

  constructor(
    private readonly analyse: Analyse,
    private readonly signal: AbortSignal,
  ) {}

  /** `add` and `remove` must not overlap. A search may come at any time. */
  async add(document: Document): Promise<void> {
    this.places.set(document, new Map());
    await this.insert(passagesOf(document));
  }

  async remove(document: Document): Promise<void> {
    const touched = new Set<Segment>();
    for (const place of this.places.get(document)?.values() ?? []) touched.add(this.vacate(place));
    this.places.delete(document);
    for (const segment of touched) {
      const left = segment.passages.filter((passage) => passage !== undefined);
      if (2 * left.length >= segment.passages.length) continue;
      // It is mostly holes, so the rest moves out and the segment goes.
      if (segment === this.open) this.startSegment();
      await this.insert(left);
      this.segments.delete(segment);
    }
  }

  search(query: string, limit: number): Ranking {
    const segments = [...this.segments];
    const terms = [...new Set(this.analyse(query))].map((term) => {
      const range = rangeOf(term);
      const spans = segments.map((segment) => segment.spanOf(range));
      const found = spans.reduce((sum, span) => sum + span[1] - span[0], 0);
      return { term, spans, found, weight: Math.log(1 + (Math.max(0, this.count - found) + 0.5) / (found + 0.5)) };
    });
    let visited = 0;
    const scored = terms
      .filter(({ found }) => found > 0)
      .sort((a, b) => a.found - b.found)
      .filter(({ found }, place) => {
        visited += found;
        return place === 0 || visited <= Math.max(LEAST_BUDGET, this.count);
      });

    const best: { passage: Passage; score: number }[] = [];
    let least = 0;
    segments.forEach((segment, place) => {
      const scores = new Float32Array(segment.passages.length);
      for (const { spans, weight } of scored)
        segment.score(spans[place] as Span, weight, this.totalLength / this.count, scores);
      for (let slot = 0; slot < scores.length; slot++) {
        const score = scores[slot] as number;
        const passage = score > least && segment.passages[slot];
        if (!passage) continue;
        best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { passage, score });
        if (best.length > limit) best.pop();
        if (best.length === limit) least = best[limit - 1]?.score as number;
      }
    });
    return {
      passages: best.map(({ passage }) => passage),
      weights: new Map(terms.map(({ term, weight }) => [term, weight])),
    };
  }

  private async insert(passages: Iterable<Passage>): Promise<void> {
    for (const passage of passages) {
      if (performance.now() > this.sliceEndsAt) {
        await nextTurn(undefined, { signal: this.signal });
        this.sliceEndsAt = performance.now() + SLICE_MS;
      }
      if (passage.end === passage.start) continue;
      const codes = codesOf(indexedText(passage), this.analyse);
      if (codes.length === 0) continue;
      if (!this.open.hasRoomFor(codes)) this.startSegment();
      const places = this.places.get(passage.document) as Map<Passage, Place>;
      const former = places.get(passage);
      if (former) this.vacate(former);
      places.set(passage, { segment: this.open, slot: this.open.add(passage, codes) });
      this.count++;
      this.totalLength += codes.length;
    }
  }

  private vacate({ segment, slot }: Place): Segment {
    segment.passages[slot] = undefined;
    this.count--;
    this.totalLength -= segment.lengths[slot] as number;
    return segment;
  }

  private startSegment(): void {
    this.open.sort();
    this.open = new Segment();
    this.segments.add(this.open);
  }
}

/** A passage is also about its section and its file. */
export function indexedText({ document, heading = '', start, end }: Passage): string {
  return `${basename(document.name).replace(/\.\w+$/, '')}\n${heading}\n${document.bytes.toString('utf8', start, end)}`;
}
