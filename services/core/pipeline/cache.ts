/** The cache is never a guess: it keeps what a tool, the configuration or a resource's `ttlMs` allows, until a write. */
import { Flight } from '../cache/flight.ts';
import { keyOf } from '../cache/keys.ts';
import type { ResultCache } from '../cache/result-cache.ts';
import type { Generation, Stored } from '../cache/store.ts';
import type { Host } from '../host.ts';
import { isInputRequired, isRetry } from '../protocol/input.ts';
import { Json, withMeta } from '../protocol/json.ts';
import { MODERN } from '../protocol/revisions.ts';
import { rootsOf } from '../session/roots.ts';
import { InFlight } from '../support/in-flight.ts';
import type { Call, Handler, Stage } from './call.ts';

export function cache(host: Host, results: ResultCache): Stage {
  const flights = new InFlight<string, Flight>();

  async function answer(call: Call, next: Handler): Promise<Json> {
    const { server } = call.grant.entry;
    const roots = server.knowledge.usesRoots ? (await rootsOf(call.caller)).text : undefined;
    const key = keyOf(host, call, true, roots);
    // Whether a resource may be shared is known only from its result.
    const ownKey = call.tool ? key : keyOf(host, call, false, roots);
    let { stored, generation } = await (call.lookedUp ?? results.store.lookUp(key, server));
    if (!stored && ownKey !== key) ({ stored, generation } = await results.store.lookUp(ownKey, server));

    const flight = flights.get(key);
    const result =
      served(call, stored, host.now()) ?? (flight?.isOpenAt(generation) ? await join(call, flight) : undefined);
    call.cache = result ? 'hit' : 'miss';
    results[result ? 'hits' : 'misses']++;
    if (result) return result;
    return generation === undefined ? next(call) : read(call, next, generation, key, ownKey);
  }

  function read(call: Call, next: Handler, generation: Generation, key: string, ownKey: string): Promise<Json> {
    const storedAt = host.now();
    const flight: Flight = new Flight(call.caller, generation, async (caller) => {
      try {
        const result = await next({ ...call, caller });
        const expiresAt = storedAt + (flight.isPersonal ? 0 : lifetimeOf(call, result));
        const stored = { text: result.text, generation, storedAt, expiresAt };
        if (expiresAt > storedAt)
          results.store.save(result.value.cacheScope === 'public' ? key : ownKey, call.grant.entry.server, stored);
        return result;
      } finally {
        if (flights.get(key) === flight) flights.take(key);
      }
    });
    // A resource with no lifetime may differ between two reads, so only tools are joined.
    if (call.tool) flights.set(key, flight);
    return flight.wait(call.caller);
  }

  return (next) => (call) => (isCacheable(call) ? answer(call, next) : next(call));
}

export function isCacheable({ method, tool, params, grant: { entry } }: Call): boolean {
  if (tool) return entry.traits.cacheTtlMs > 0 && !isRetry(params);
  return method === 'resources/read' && entry.server.knowledge.info?.revision === MODERN && !isRetry(params);
}

/** Waits for an equal call. Undefined if its result turns out to be its own caller's alone. */
async function join(call: Call, flight: Flight): Promise<Json | undefined> {
  const result = await flight.wait(call.caller).catch((error) => {
    if (!flight.isPersonal) throw error;
  });
  if (!result || flight.isPersonal || isInputRequired(result)) return undefined;
  return result.value.isError ? result : marked(result, 0);
}

function lifetimeOf(call: Call, result: Json): number {
  if (result.value.isError || isInputRequired(result)) return 0;
  return call.tool ? call.grant.entry.traits.cacheTtlMs : Number(result.value.ttlMs) || 0;
}

function served({ tool, grant }: Call, stored: Stored | undefined, now: number): Json | undefined {
  if (!stored || now >= stored.expiresAt) return undefined;
  const ageMs = now - stored.storedAt;
  // The clock may have been set back, or the tool's lifetime shortened.
  if (ageMs < -1000 || (tool && ageMs >= grant.entry.traits.cacheTtlMs)) return undefined;
  const result = marked(Json.raw(stored.text), Math.max(0, ageMs));
  return tool ? result : result.with({ ttlMs: stored.expiresAt - now });
}

function marked(result: Json, ageMs: number): Json {
  return withMeta(result, { 'ohmcp/cached': true, 'ohmcp/ageMs': ageMs });
}
