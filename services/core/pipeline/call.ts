import type { Found } from '../cache/store.ts';
import type { Caller } from '../caller.ts';
import type { Grant } from '../guard/policy.ts';
import type { Json } from '../protocol/json.ts';
import type { Subscriber } from '../providers/subscriptions.ts';

/** One request for something of a server's: a tool, a prompt, a resource or a completion. */
export interface Attempt {
  readonly method: string;
  readonly caller: Caller;
  /** The name or URI as the caller spelled it. */
  readonly target: string;
  /** Undefined if the target is hidden from the caller or does not exist. */
  readonly grant: Grant | undefined;
  /** What the server will receive. */
  readonly params: Json;
  readonly arguments: Json;
  /** The tool's definition, on `tools/call`. */
  readonly tool: Json | undefined;
  /** Who hears of updates, on `resources/subscribe`. */
  readonly subscriber: Subscriber | undefined;
  /** Set by the cache, if the result was cacheable. */
  cache: 'hit' | 'miss' | undefined;
}

/** An attempt that has been authorised. */
export interface Call extends Attempt {
  readonly grant: Grant;
  /** Set by a remote store that asked for the cached result along with the rate limit, to save a round trip. */
  lookedUp?: Promise<Found>;
}

/** May throw as well as reject. A stage that only checks is synchronous, and so costs no promise. */
export type Handler<C = Call> = (call: C) => Promise<Json>;
export type Stage = (next: Handler) => Handler;

/** The server had to be started, and no longer lists the target as it was judged. Nothing has been sent. */
export class OutdatedGrant extends Error {}
