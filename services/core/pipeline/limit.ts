import type { Host } from '../host.ts';
import { Refusal } from '../protocol/errors.ts';
import type { Stage } from './call.ts';

const BUSY_RETRY_MS = 1000;

/** Holds each agent to its own rate and to its own number of calls in flight. */
export function limit(host: Host): Stage {
  return (next) => async (call) => {
    const { agent } = call.caller;
    if (agent.inFlight >= agent.maxInFlight) {
      const message = `This agent already has ${agent.inFlight} calls in flight. Retry when one has finished.`;
      throw new Refusal('limited', message, { retryAfterMs: BUSY_RETRY_MS });
    }
    const retryAfterMs = agent.calls?.take(host.monotonic());
    if (retryAfterMs)
      throw new Refusal('limited', `Rate limit reached. Retry in ${retryAfterMs} ms.`, { retryAfterMs });
    agent.inFlight++;
    try {
      return await next(call);
    } finally {
      agent.inFlight--;
    }
  };
}
