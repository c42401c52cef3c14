/** The answer of `/stats`. Counts run from the start of the process. */
import type { Broker } from '../broker.ts';
import type { Totals } from '../workflow/activity.ts';
import { type Percentiles, sum } from './histogram.ts';
import type { Monitor } from './monitor.ts';
import type { Series, Summary } from './series.ts';

export interface Stats {
  requests: number;
  failures: number;
  refusals: number;
  latencyMs: Percentiles;
  cache: { hits: number; misses: number; entries: number; bytes: number };
  tokensSaved: number;
  tools: Record<string, Summary>;
  agents: Record<string, Summary>;
}

/** With a `limit`, only that many of the busiest tools and agents. */
export function statsOf({ cache }: Broker, { tally, tokensSaved }: Monitor, limit?: number): Stats {
  const { count, failures, refusals, ...latencyMs } = tally.total.summary;
  const turnedAway = sum([...tally.turnedAway.values()]);
  return {
    requests: count + turnedAway,
    failures,
    refusals: refusals + turnedAway,
    latencyMs,
    cache: { hits: cache.hits, misses: cache.misses, ...cache.size },
    tokensSaved: tokensSaved(),
    tools: busiest(tally.tools, limit),
    agents: busiest(tally.agents, limit),
  };
}

export function workflowStats({ running, runs, failedRuns, steps, runMs, stepMs, queuedMs }: Totals): object {
  const speedUp = runMs > 0 ? Number((stepMs / runMs).toFixed(2)) : undefined;
  return { running, runs, failedRuns, steps, speedUp, queuedMs: Math.round(queuedMs) };
}

function busiest(table: Map<string, Series>, limit: number | undefined): Record<string, Summary> {
  const ranked = Array.from(table.values(), (series) => ({ series, count: series.count })).sort(
    (a, b) => b.count - a.count,
  );
  return Object.fromEntries(ranked.slice(0, limit).map(({ series }) => [series.name, series.summary]));
}
