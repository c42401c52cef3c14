import type { Requester } from '../caller.ts';
import { methodNotFound } from '../protocol/errors.ts';
import type { Cancellation } from '../support/cancellation.ts';
import { ignore } from '../support/waiting.ts';

/** A requester that can cancel, and wants to hear nothing but the result. */
export function silentRequester(cancellation: Cancellation): Requester {
  return {
    cancellation,
    client: undefined,
    capabilities: {},
    logLevel: undefined,
    wantsProgress: false,
    retriesForInput: false,
    progress: ignore,
    log: ignore,
    ask: (method) => Promise.reject(methodNotFound(method)),
  };
}
