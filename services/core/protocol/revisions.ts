/** The two eras of MCP: legacy revisions open with a handshake, and the modern one is stateless. */
import { isObject } from '../support/collections.ts';
import type { Json, JsonObject } from './json.ts';

export const MODERN = '2026-07-28';
export const NEWEST_LEGACY = '2025-11-25';
/** The only revision that has batches. */
export const BATCHING = '2025-03-26';
export const LEGACY_REVISIONS: readonly string[] = [NEWEST_LEGACY, '2025-06-18', BATCHING, '2024-11-05'];
export const REVISIONS: readonly string[] = [MODERN, ...LEGACY_REVISIONS];

/** Keys of `_meta` that carry, on each modern message, what the handshake used to settle. */
export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

export function metaOf(object: Json): JsonObject | undefined {
  const meta = object.value._meta;
  return isObject(meta) ? meta : undefined;
}

/** The methods that may end in `input_required`, each with the parameter that names its target. */
export const TARGET_PARAMETER: ReadonlyMap<string, string> = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);
