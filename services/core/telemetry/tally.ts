/**
 * Counts every call. `count` runs on the path of each one, so it only adds to numbers that already have their place.
 * A name that a caller made up never becomes a series, and there is a ceiling on those that do.
 */
import type { CallRecord } from '../pipeline/audit.ts';
import type { Attempt } from '../pipeline/call.ts';
import { bucketOf } from './histogram.ts';
import { Series, VERDICTS } from './series.ts';

const MOST_TOOLS = 1000;
const MOST_AGENTS = 200;
const UNKNOWN = '(unknown)';
const OTHER = '(other)';

export class Tally {
  readonly tools = new Map<string, Series>();
  readonly agents = new Map<string, Series>();
  /** By reason, the requests that never became calls. */
  readonly turnedAway = new Map<string, number>();
  /** Counted here as calls end, so that a hit falls in the same second as its call. */
  cacheHits = 0;

  get total(): Series {
    return Series.sumOf(this.agents.values());
  }

  count({ attempt, outcome, durationMs }: CallRecord): void {
    const { grant } = attempt;
    const { name } = attempt.caller.agent;
    const tool = (attempt.tool && grant && this.tools.get(grant.entry.alias)) || this.seriesOf(attempt);
    const agent = this.agents.get(name) ?? admit(this.agents, MOST_AGENTS, name);
    tool.outcomes[outcome]++;
    agent.outcomes[outcome]++;
    if (attempt.cache === 'hit') this.cacheHits++;
    if (VERDICTS[outcome] === 'refusal') return;
    const bucket = bucketOf(durationMs);
    (tool.buckets[bucket] as number)++;
    (agent.buckets[bucket] as number)++;
    tool.totalMs += durationMs;
    agent.totalMs += durationMs;
  }

  turnAway(reason: string): void {
    this.turnedAway.set(reason, (this.turnedAway.get(reason) ?? 0) + 1);
  }

  /** Prompts and resources are counted by server and method, since there is no end to their URIs. */
  private seriesOf({ grant, tool, method }: Attempt): Series {
    const server = grant?.entry.server.name ?? '';
    const name = grant ? (tool ? grant.entry.alias : `${server} ${method}`) : UNKNOWN;
    return this.tools.get(name) ?? admit(this.tools, grant ? MOST_TOOLS : Infinity, name, server);
  }
}

function admit(table: Map<string, Series>, most: number, name: string, server = ''): Series {
  if (table.size >= most) return table.get(OTHER) ?? admit(table, Infinity, OTHER);
  const series = new Series(name, server);
  table.set(name, series);
  return series;
}
