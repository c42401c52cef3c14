/** The last minutes, second by second. A second is closed by whatever comes after it, so an idle broker needs no timer. */
import { Series, type Summary } from './series.ts';

const SECONDS = 180;

/** Totals since the start. */
export interface Reading {
  calls: Series;
  cacheHits: number;
  tokensSaved: number;
}

export interface Second extends Summary {
  /** In seconds since the Unix epoch. */
  at: number;
  cacheHits: number;
  tokensSaved: number;
}

const NOTHING: Reading = { calls: new Series(), cacheHits: 0, tokensSaved: 0 };

export class History {
  /** The bounds of the open second, in milliseconds. Outside them, call `advance` before counting anything. */
  from = 0;
  until = 0;
  private last = NOTHING;
  private closed: Second[] = [];

  constructor(private readonly read: () => Reading) {}

  advance(now: number): void {
    const at = Math.floor(now / 1000);
    if (at * 1000 === this.from) return;
    const reading = this.read();
    const second = difference(this.from / 1000, reading, this.last);
    this.closed = [...this.closed, second].filter((each) => each.at >= at - SECONDS && each.at < at);
    this.last = reading;
    this.from = at * 1000;
    this.until = this.from + 1000;
  }

  /** Oldest first, up to the last whole second. */
  seconds(now: number): Second[] {
    this.advance(now);
    const known = new Map(this.closed.map((second) => [second.at, second]));
    const quiet = difference(0, NOTHING, NOTHING);
    const first = this.from / 1000 - SECONDS;
    return Array.from({ length: SECONDS }, (_, index) => known.get(first + index) ?? { ...quiet, at: first + index });
  }
}

function difference(at: number, after: Reading, before: Reading): Second {
  return {
    at,
    ...after.calls.since(before.calls).summary,
    cacheHits: after.cacheHits - before.cacheHits,
    tokensSaved: after.tokensSaved - before.tokensSaved,
  };
}
