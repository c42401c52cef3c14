/** The cache is never a guess: it keeps what a tool, the configuration or a resource's `ttlMs` allows, until a write. */
import { Flight } from '../cache/flight.ts';
import type { ResultCache, Stored } from '../cache/result-cache.ts';
import type { Host } from '../host.ts';
import { canonical } from '../protocol/canonical.ts';
import { isInputRequired, isRetry } from '../protocol/input.ts';
import { Json, withMeta } from '../protocol/json.ts';
import { MODERN } from '../protocol/revisions.ts';
import { rootsOf } from '../session/roots.ts';
import type { Call, Handler, Stage } from './call.ts';

export function hashArguments(host: Host, args: Json): string {
  return host.sha256(canonical(args));
}

export function cache(host: Host, results: ResultCache): Stage {
  const flights = new Map<string, Flight>();

  async function lookUp(call: Call, next: Handler): Promise<Json> {
    const { server, name } = call.grant.entry;
    const argumentsHash = hashArguments(host, call.arguments);
    const subject = `${argumentsHash} ${call.method} ${server.name.length} ${server.name} ${name}`;
    const ownKey = `${await audienceOf(call, false)}\n${subject}`;
    const sharedKey = `${await audienceOf(call, true)}\n${subject}`;
    const now = host.now();
    const stored = results.get(sharedKey, server, now) ?? (call.tool ? undefined : results.get(ownKey, server, now));
    if (stored && (!call.tool || now - stored.storedAt < call.grant.entry.traits.cacheTtlMs)) {
      return hit(call, served(stored, now));
    }

    // Whether a resource may be shared is known only from its result.
    const flightKey = call.tool ? sharedKey : ownKey;
    const joined = flights.get(flightKey);
    if (joined && !joined.isAbandoned && server.writes.isUndisturbed(joined.generation)) {
      const result = await joined.wait(call.caller).catch((error) => {
        if (!joined.isPersonal) throw error;
      });
      if (result && !joined.isPersonal && !isInputRequired(result)) {
        return result.value.isError ? result : hit(call, marked(result, 0));
      }
    }

    call.cache = 'miss';
    results.misses++;
    const { generation } = server.writes;
    const flight: Flight = new Flight(call.caller, generation, async (caller) => {
      try {
        const result = await next({ ...call, caller });
        const ttlMs = flight.isPersonal || !server.writes.isUndisturbed(generation) ? 0 : lifetimeOf(call, result);
        const key = call.tool || result.value.cacheScope === 'public' ? sharedKey : ownKey;
        const times = { storedAt: now, expiresAt: now + ttlMs };
        if (ttlMs > 0) results.set(key, { text: result.text, server, name, argumentsHash, generation, ...times });
        return result;
      } finally {
        if (flights.get(flightKey) === flight) flights.delete(flightKey);
      }
    });
    // A resource with no lifetime may differ between two reads, so only tools are joined.
    if (call.tool) flights.set(flightKey, flight);
    return flight.wait(call.caller);
  }

  function hit(call: Call, result: Json): Json {
    call.cache = 'hit';
    results.hits++;
    return result;
  }

  return (next) => (call) => (isCacheable(call) ? lookUp(call, next) : next(call));
}

function isCacheable({ method, tool, params, grant: { entry } }: Call): boolean {
  if (tool) return entry.traits.cacheTtlMs > 0 && !isRetry(params);
  return method === 'resources/read' && entry.server.knowledge.info?.revision === MODERN && !isRetry(params);
}

/** Who may be served the same entry: at most those who share the instance that produced it. */
function audienceOf({ caller, grant }: Call, shareable: boolean): string | Promise<string> {
  const { pool, definition, knowledge } = grant.entry.server;
  const holder = pool.holderOf(caller.session);
  const audience = shareable && !definition.seesCaller ? holder : `${holder} ${caller.agent.key}`;
  return knowledge.usesRoots ? rootsOf(caller).then((roots) => `${audience} ${roots.text}`) : audience;
}

function lifetimeOf(call: Call, result: Json): number {
  if (result.value.isError || isInputRequired(result)) return 0;
  return call.tool ? call.grant.entry.traits.cacheTtlMs : Number(result.value.ttlMs) || 0;
}

function served({ text, storedAt, expiresAt }: Stored, now: number): Json {
  const result = marked(Json.raw(text), now - storedAt);
  return result.value.ttlMs === undefined ? result : result.with({ ttlMs: expiresAt - now });
}

function marked(result: Json, ageMs: number): Json {
  return withMeta(result, { 'ohmcp/cached': true, 'ohmcp/ageMs': ageMs });
}
