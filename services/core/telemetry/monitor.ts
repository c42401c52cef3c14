/** All that is kept of a broker's calls: totals, the last minutes, and the last calls. */
import type { Broker } from '../broker.ts';
import { History } from './history.ts';
import { RecentCalls } from './recent.ts';
import { VERDICTS } from './series.ts';
import { Tally } from './tally.ts';

export class Monitor {
  readonly tally = new Tally();
  readonly calls = new RecentCalls();
  /** Kept apart, so that a busy agent's successes do not push them out. */
  readonly troubles = new RecentCalls();
  readonly history: History;

  constructor(
    broker: Broker,
    readonly tokensSaved: () => number,
  ) {
    const { tally, calls, troubles } = this;
    const history = new History(() => ({ calls: tally.total, cacheHits: tally.cacheHits, tokensSaved: tokensSaved() }));
    this.history = history;
    broker.calls.on((record) => {
      const now = broker.host.now();
      if (now >= history.until || now < history.from) history.advance(now);
      tally.count(record);
      calls.add(record, now);
      if (record.outcome !== 'ok' && VERDICTS[record.outcome] !== 'served') troubles.add(record, now);
    });
    broker.turnedAway.on(({ reason }) => tally.turnAway(reason));
  }
}
