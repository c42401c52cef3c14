import type { Outcome } from '../pipeline/audit.ts';
import { BUCKETS, type Percentiles, percentiles, sum } from './histogram.ts';

export type Verdict = 'served' | 'failure' | 'refusal';

/** A refusal is the broker's answer to the caller. A failure is a server's, or the lack of one. */
export const VERDICTS: Record<Outcome, Verdict> = {
  ok: 'served',
  'input-required': 'served',
  cancelled: 'served',
  failed: 'failure',
  error: 'failure',
  unavailable: 'failure',
  'outcome-unknown': 'failure',
  unknown: 'refusal',
  invalid: 'refusal',
  denied: 'refusal',
  limited: 'refusal',
  unapproved: 'refusal',
};

const OUTCOMES = Object.keys(VERDICTS) as Outcome[];
const NONE = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Record<Outcome, number>;

export interface Summary extends Percentiles {
  count: number;
  failures: number;
  refusals: number;
}

/** The calls of one tool or agent. Refusals are not timed, or a flood of them would flatter the latency. */
export class Series {
  readonly outcomes = { ...NONE };
  readonly buckets = new Float64Array(BUCKETS);
  totalMs = 0;

  constructor(
    readonly name = '',
    readonly server = '',
  ) {}

  static sumOf(parts: Iterable<Series>): Series {
    const total = new Series();
    for (const part of parts) total.add(part, 1);
    return total;
  }

  since(earlier: Series): Series {
    return new Series().add(this, 1).add(earlier, -1);
  }

  get count(): number {
    return sum(Object.values(this.outcomes));
  }

  get summary(): Summary {
    const judged = (verdict: Verdict): number =>
      sum(OUTCOMES.filter((outcome) => VERDICTS[outcome] === verdict).map((outcome) => this.outcomes[outcome]));
    return {
      count: this.count,
      failures: judged('failure'),
      refusals: judged('refusal'),
      ...percentiles(this.buckets),
    };
  }

  private add(other: Series, times: number): this {
    for (const outcome of OUTCOMES) this.outcomes[outcome] += times * other.outcomes[outcome];
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      (this.buckets[bucket] as number) += times * (other.buckets[bucket] as number);
    }
    this.totalMs += times * other.totalMs;
    return this;
  }
}
