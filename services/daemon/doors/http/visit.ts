import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Agent } from '../../../core/guard/agent.ts';
import type { Discovery } from '../../../core/settings.ts';
import { HttpRefusal } from './respond.ts';

/** One HTTP request that has been let in. */
export interface Visit<A = Agent> {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly agent: A;
  readonly path: string;
  /** Without the `?`. */
  readonly query: string;
  readonly body: Buffer;
}

/** A handler may throw an `HttpRefusal`. On a public route `agent` is whoever a valid token names, if any. */
export type Route =
  | { access: 'public'; handle(visit: Visit<Agent | undefined>): unknown }
  | { access: 'agent' | 'owner'; handle(visit: Visit): unknown };

export function discoveryOf(query: string): Discovery | undefined {
  const discovery = query && new URLSearchParams(query).get('discovery');
  if (!discovery) return undefined;
  if (discovery === 'search' || discovery === 'full') return discovery;
  throw new HttpRefusal('malformed', '"discovery" must be "search" or "full"');
}
