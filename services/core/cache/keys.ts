/** A key runs from the general to the particular, so that a prefix selects a server, a tool, or one call. */
import type { Host } from '../host.ts';
import type { Call } from '../pipeline/call.ts';
import { canonical } from '../protocol/canonical.ts';
import type { Json } from '../protocol/json.ts';
import type { Server } from '../providers/server.ts';

export function keyPrefix(host: Host, server: Server, name?: string, args?: Json): string {
  const ofServer = `${encodeURIComponent(server.name)} `;
  if (name === undefined) return ofServer;
  const ofName = `${ofServer}${JSON.stringify(name)} `;
  return args ? `${ofName}${host.sha256(canonical(args))} ` : ofName;
}

/** At most those who share the instance that produced a result may be served it. `roots` are the caller's. */
export function keyOf(host: Host, call: Call, isShareable: boolean, roots = ''): string {
  const { server, name } = call.grant.entry;
  const { session, agent } = call.caller;
  const reader = isShareable && !server.definition.seesCaller ? '' : agent.key;
  const audience = `${server.pool.holderOf(session)}\n${reader}\n${roots}`;
  return `${keyPrefix(host, server, name, call.arguments)}${call.method} ${server.definition.fingerprint} ${audience}`;
}
