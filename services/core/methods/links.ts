/** A URI in a result must lead back to the server that produced it, listed or not. */
import { unlistedResource } from '../catalogue/catalogue.ts';
import type { Entry } from '../catalogue/entry.ts';
import { qualify } from '../catalogue/uris.ts';
import { type Json, type JsonObject, mapItems } from '../protocol/json.ts';
import type { Session } from '../session/session.ts';

/** The resource at a URI that the catalogue accounts for, or that a result has shown this agent. */
export function knownResource({ view: { catalogue }, agent }: Session, uri: string): Entry | undefined {
  const located = catalogue.locate(uri);
  if (located) return located;
  const producer = agent.links.get(uri);
  const server = catalogue.servers.find(({ name }) => name === producer);
  return server && unlistedResource(server, uri, uri);
}

/** `result` itself, unless it holds a URI that would lead to another server. */
export function relink(result: Json, source: Entry, session: Session): Json {
  const { content, contents, messages } = result.value;
  if (Array.isArray(content)) return content.some(holdsUri) ? relinkAll(result, 'content', source, session) : result;
  if (Array.isArray(contents)) return relinkAll(result, 'contents', source, session);
  return Array.isArray(messages) ? relinkAll(result, 'messages', source, session) : result;
}

function holdsUri(block: JsonObject | null): boolean {
  return block?.type === 'resource_link' || block?.type === 'resource';
}

function relinkAll(result: Json, key: string, source: Entry, session: Session): Json {
  const aliasOf = (uri: string): string => {
    if (source.kind === 'resources' && uri === source.name) return source.alias;
    const known = knownResource(session, uri);
    if (!known) session.agent.links.set(uri, source.server.name);
    return !known || (known.server === source.server && known.name === uri) ? uri : qualify(uri, source.server.name);
  };
  const moves = (item: unknown): boolean => {
    const { uri, resource, content } = (item ?? {}) as JsonObject;
    const inner = resource ?? content;
    return typeof uri === 'string' ? aliasOf(uri) !== uri : inner !== undefined && moves(inner);
  };
  const moved = (item: Json): Json => {
    if (!moves(item.value)) return item;
    if (typeof item.value.uri === 'string') return item.with({ uri: aliasOf(item.value.uri) });
    const inner = item.value.resource ? 'resource' : 'content';
    return item.with({ [inner]: moved(item.get(inner) as Json) });
  };
  // Each URI is looked at, so that each is remembered.
  return (result.value[key] as unknown[]).filter(moves).length > 0 ? mapItems(result, key, moved) : result;
}
