/**
 * Search by an embedding model, for any texts. It is only ever a second opinion: when the model is slow or down there
 * is no answer from here, and the caller goes on with what words alone have found.
 */
import { LRUCache } from 'lru-cache';
import type { Host } from '../host.ts';
import { messageOf } from '../protocol/errors.ts';
import { settlesWithin } from '../support/waiting.ts';

/** One vector for each text, in order. It must settle in bounded time. */
export type Embed = (texts: string[]) => Promise<number[][]>;

/** The most that the strictest common providers take in one request. */
const BATCH = 10;
const PATIENCE_MS = 1500;
const REST_MS = 30_000;
const MAX_VECTOR_BYTES = 128 * 1024 * 1024;
/** Reciprocal rank fusion's constant. A small one lets either list's first few through. */
const RANK_OFFSET = 5;

export class Embeddings {
  private readonly vectors = new LRUCache<string, Float32Array>({
    maxSize: MAX_VECTOR_BYTES,
    sizeCalculation: (vector, text) => vector.byteLength + 2 * text.length,
  });
  /** Collections are embedded one after another, so that what they share is sent once. */
  private readonly collections = new WeakMap<readonly string[], Promise<Float32Array[]>>();
  private queue: Promise<unknown> = Promise.resolve();
  private restsUntil = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly host: Host,
    private readonly embed: Embed,
  ) {}

  /**
   * The places of the texts nearest to the query, or undefined if the model cannot say in time. Pass the same array
   * for as long as the collection stays the same: embedding it goes on in the background until it is whole.
   */
  async nearest(query: string, texts: readonly string[], count: number): Promise<number[] | undefined> {
    if (this.host.monotonic() < this.restsUntil) return undefined;
    let isQueryDone = false;
    const asked = this.vectorsOf([query]).finally(() => {
      isQueryDone = true;
    });
    const both = Promise.all([asked, this.collection(texts)]).catch((error) => this.rest(messageOf(error)));
    if (!(await settlesWithin(this.host, PATIENCE_MS, both)))
      return isQueryDone ? undefined : this.rest('it is too slow');
    const [[target] = [], vectors = []] = (await both) ?? [];
    if (!target) return undefined;
    if (vectors.some(({ length }) => length !== target.length)) {
      this.vectors.clear();
      this.collections.delete(texts);
      return this.rest('its vectors have changed in length');
    }
    const nearness = vectors.map((vector) => dot(vector, target));
    return [...nearness.keys()].sort((a, b) => (nearness[b] as number) - (nearness[a] as number)).slice(0, count);
  }

  private collection(texts: readonly string[]): Promise<Float32Array[]> {
    let vectors = this.collections.get(texts);
    if (!vectors) {
      vectors = this.queue.then(() => this.vectorsOf(texts));
      this.collections.set(texts, vectors);
      this.queue = vectors.catch(() => this.collections.delete(texts));
    }
    return vectors;
  }

  private async vectorsOf(texts: readonly string[]): Promise<Float32Array[]> {
    const vectors = texts.map((text) => this.vectors.get(text));
    const missing = [...texts.keys()].filter((place) => !vectors[place]);
    for (let at = 0; at < missing.length; at += BATCH) {
      const places = missing.slice(at, at + BATCH);
      const answers = await this.embed(places.map((place) => texts[place] as string));
      places.forEach((place, index) => {
        vectors[place] = unit(answers[index] as number[]);
        this.vectors.set(texts[place] as string, vectors[place]);
      });
    }
    return vectors as Float32Array[];
  }

  private rest(cause: string): undefined {
    this.restsUntil = this.host.monotonic() + REST_MS;
    this.host.log.warn('Search goes on without the embeddings model for a while', { cause });
  }
}

/** Merges rankings by their places alone, since their scores have nothing in common. */
export function fuse<T>(...rankings: T[][]): T[] {
  const scores = new Map<T, number>();
  for (const ranking of rankings) {
    for (const [place, item] of ranking.entries())
      scores.set(item, (scores.get(item) ?? 0) + 1 / (RANK_OFFSET + place));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([item]) => item);
}

function unit(values: number[]): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
