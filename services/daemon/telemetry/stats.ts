import { sum } from '../../core/telemetry/histogram.ts';
import type { Series, Summary } from '../../core/telemetry/series.ts';
import type { Tally } from '../../core/telemetry/tally.ts';
import type { Daemon } from '../daemon.ts';

export function statsOf({ broker }: Daemon, tally: Tally): object {
  const { count, failures, refusals, ...latencyMs } = tally.total.summary;
  const turnedAway = sum([...tally.turnedAway.values()]);
  const { hits, misses, size } = broker.cache;
  return {
    requests: count + turnedAway,
    failures,
    refusals: refusals + turnedAway,
    latencyMs,
    cache: { hits, misses, ...size },
    tools: summaries(tally.tools),
    agents: summaries(tally.agents),
  };
}

function summaries(table: Map<string, Series>): Record<string, Summary> {
  return Object.fromEntries(Array.from(table, ([name, { summary }]) => [name, summary]));
}
