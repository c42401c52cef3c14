/** Who is behind a request: as the broker in front of a server knows it, or as a daemon in front of that relays it. */
import { LRUCache } from 'lru-cache';
import type { Caller } from '../../../../services/core/caller.ts';
import { LIMITS } from '../../../../services/core/limits.ts';
import { type Json, withMeta } from '../../../../services/core/protocol/json.ts';
import { metaOf } from '../../../../services/core/protocol/revisions.ts';
import type { Session } from '../../../../services/core/session/session.ts';
import { getOrCreate } from '../../../../services/core/support/collections.ts';
import type { CallerIdentity, SessionState } from '../context.ts';

const CALLER = 'ohmcp/relayed.caller';
const SESSION = 'ohmcp/relayed.session';

export interface Identifier {
  caller(caller: Caller, params: Json): CallerIdentity;
  session(caller: Caller, params: Json): SessionState;
}

export function brokerIdentifier(): Identifier {
  const sessions = new WeakMap<Session, SessionState>();
  return {
    caller: ({ agent }) => ({ agent: agent.name, ...agent.app }),
    session: ({ session }) =>
      getOrCreate(sessions, session, () => ({ id: session.broker.host.randomId(), state: new Map() })),
  };
}

/** `params` for a server that has `relayedIdentifier`. Whatever the caller claimed of itself is replaced. */
export function withIdentity(params: Json, caller: Caller, known: Identifier): Json {
  return withMeta(params, { [CALLER]: known.caller(caller, params), [SESSION]: known.session(caller, params).id });
}

/** It is not told when a session ends, so it keeps the latest. */
export function relayedIdentifier(): Identifier {
  const sessions = new LRUCache<string, SessionState>({
    max: LIMITS.sessionsPerAgent,
    memoMethod: (id) => ({ id, state: new Map() }),
  });
  return {
    caller: (_, params) => metaOf(params)?.[CALLER] as CallerIdentity,
    session: (_, params) => sessions.memo(String(metaOf(params)?.[SESSION])),
  };
}
