import type { Broker } from '../broker.ts';
import type { Host } from '../host.ts';
import { Refusal } from '../protocol/errors.ts';
import type { Call, Stage } from './call.ts';

const BUSY_RETRY_MS = 1000;

/**
 * Takes a token from the bucket of a caller that has a rate limit, and returns 0, or else the milliseconds until
 * there is one. The buckets are in this process, or shared between daemons.
 */
export type RateStore = (call: Call) => number | Promise<number>;

export function memoryRates(host: Host): RateStore {
  return ({ caller }) => caller.agent.calls?.take(host.monotonic()) ?? 0;
}

/** Holds each agent to its own rate and to its own number of calls in flight. */
export function limit(broker: Pick<Broker, 'rates'>): Stage {
  return (next) => async (call) => {
    const { agent } = call.caller;
    if (agent.inFlight >= agent.maxInFlight) {
      const message = `This agent already has ${agent.inFlight} calls in flight. Retry when one has finished.`;
      throw new Refusal('limited', message, { retryAfterMs: BUSY_RETRY_MS });
    }
    agent.inFlight++;
    try {
      const retryAfterMs = agent.rateLimit && (await broker.rates(call));
      if (!retryAfterMs) return await next(call);
      throw new Refusal('limited', `Rate limit reached. Retry in ${retryAfterMs} ms.`, { retryAfterMs });
    } finally {
      agent.inFlight--;
    }
  };
}
