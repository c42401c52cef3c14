import type { Broker } from '../broker.ts';
import type { Caller } from '../caller.ts';
import { unlistedResource } from '../catalogue/catalogue.ts';
import type { Entry } from '../catalogue/entry.ts';
import type { Grant } from '../guard/policy.ts';
import { CODES, RpcError } from '../protocol/errors.ts';
import { EMPTY, type Json } from '../protocol/json.ts';
import { required } from '../protocol/params.ts';
import type { Server } from '../providers/server.ts';
import type { Subscriber } from '../providers/subscriptions.ts';
import type { Exchange } from '../session/exchange.ts';
import type { Listener } from '../session/listener.ts';
import type { Session } from '../session/session.ts';
import { knownResource, relink } from './links.ts';
import { freshen } from './lists.ts';

export function addResources({ methods }: Broker): void {
  methods.add('resources/read', (params, exchange) => useResource('resources/read', params, exchange));
  methods.add('resources/subscribe', subscribe, { era: 'legacy' });
  methods.add('resources/unsubscribe', unsubscribe, { era: 'legacy' });
}

/** Reads or subscribes through the pipeline. */
export async function useResource(
  method: string,
  params: Json,
  caller: Caller,
  subscriber?: Subscriber,
): Promise<Json> {
  const { session } = caller;
  const target = required(params, 'uri', 'string');
  if (!knownResource(session, target))
    await Promise.all([freshen(session, 'resources'), freshen(session, 'resourceTemplates')]);
  const entry = locateResource(session, target);
  const grant = entry && caller.agent.policy.grant(entry);
  const result = await session.broker.pipeline({
    method,
    caller,
    target,
    grant,
    params: params.with({ uri: entry?.name }),
    arguments: EMPTY,
    tool: undefined,
    subscriber,
    cache: undefined,
  });
  return relink(result, (grant as Grant).entry, session);
}

/** A server need not list all that it has, so a URI that nobody claims goes to the only server that it could be for. */
export function locateResource(session: Session, uri: string): Entry | undefined {
  const known = knownResource(session, uri);
  if (known) return known;
  const { view } = session;
  const scheme = uri.slice(0, uri.indexOf(':') + 1);
  const usesScheme = (server: Server): boolean =>
    [view.visible('resources'), view.visible('resourceTemplates')].some((entries) =>
      entries.some((entry) => entry.server === server && entry.name.startsWith(scheme)),
    );
  const capable = view.servers.filter(({ knowledge }) => knowledge.info?.capabilities.resources);
  const [server, rival] = capable.length > 1 ? capable.filter(usesScheme) : capable;
  return server && !rival ? unlistedResource(server, uri, uri) : undefined;
}

async function subscribe(params: Json, exchange: Exchange): Promise<Json> {
  try {
    await listenerOf(exchange).subscribe(required(params, 'uri', 'string'), exchange);
  } catch (error) {
    // We offer subscriptions for all servers, so one that lacks them just never reports an update.
    if (!(error instanceof RpcError && error.code === CODES.methodNotFound)) throw error;
  }
  return EMPTY;
}

function unsubscribe(params: Json, exchange: Exchange): Json {
  listenerOf(exchange).unsubscribe(required(params, 'uri', 'string'));
  return EMPTY;
}

function listenerOf({ session }: Exchange): Listener {
  if (session.listener) return session.listener;
  throw new RpcError(CODES.invalidRequest, 'Subscriptions need a session: send "initialize" first');
}
