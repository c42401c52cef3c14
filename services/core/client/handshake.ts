/** Finds out which era a server speaks, and opens the conversation. */
import type { Host } from '../host.ts';
import { PRODUCT } from '../product.ts';
import { CODES, RpcError } from '../protocol/errors.ts';
import { EMPTY, Json, type JsonObject } from '../protocol/json.ts';
import { LEGACY_REVISIONS, META, MODERN, NEWEST_LEGACY } from '../protocol/revisions.ts';
import type { ClientCapabilities } from '../protocol/types.ts';
import { type ProviderInfo, TransportError } from '../providers/provider.ts';
import { isObject } from '../support/collections.ts';
import { settlesWithin } from '../support/waiting.ts';
import type { Connection } from './connection.ts';

/** Some legacy servers never answer a method that they do not know. */
const PROBE_PATIENCE_MS = 1000;

export function modernEnvelope(capabilities: ClientCapabilities, logLevel?: string): JsonObject {
  return {
    [META.version]: MODERN,
    [META.capabilities]: capabilities,
    [META.clientInfo]: PRODUCT,
    [META.logLevel]: logLevel,
  };
}

/** Asks for the modern era first. */
export async function probe(host: Host, connection: Connection, declared: ClientCapabilities): Promise<ProviderInfo> {
  const discovery = discover(connection, declared);
  // Over HTTP silence decides nothing, since every request is answered.
  if (connection.channel.abandon || (await settlesWithin(host, PROBE_PATIENCE_MS, discovery))) {
    return (await discovery) ?? initialize(connection, declared);
  }
  // It may be silent, or only slow to start. One that speaks both eras settles on the last that it was asked for.
  try {
    return await initialize(connection, declared);
  } catch (refusal) {
    const info = (await settlesWithin(host, PROBE_PATIENCE_MS, discovery)) ? await discovery : undefined;
    if (!info) throw refusal;
    connection.revision = MODERN;
    return info;
  }
}

/** Undefined means a legacy server. Failures that say nothing about the era are thrown. */
export async function discover(
  connection: Connection,
  declared: ClientCapabilities,
  attempts = 2,
): Promise<ProviderInfo | undefined> {
  connection.revision = MODERN;
  try {
    const result = await connection.request(
      { method: 'server/discover', params: EMPTY },
      modernEnvelope(declared),
      true,
    );
    return includesModern(result.value.supportedVersions) ? infoOf(result, MODERN) : undefined;
  } catch (error) {
    if (!(error instanceof RpcError) && !isWrongEndpoint(error)) throw error;
    const { code, data } = error as RpcError;
    const retry = code === CODES.unsupportedVersion && isObject(data) && includesModern(data.supported);
    return retry && attempts > 1 ? discover(connection, declared, attempts - 1) : undefined;
  }
}

export async function initialize(connection: Connection, declared: ClientCapabilities): Promise<ProviderInfo> {
  connection.revision = undefined;
  const params = Json.of({ protocolVersion: NEWEST_LEGACY, capabilities: declared, clientInfo: PRODUCT });
  const result = await connection.request({ method: 'initialize', params }, undefined, true);
  const revision = String(result.value.protocolVersion);
  if (!LEGACY_REVISIONS.includes(revision)) throw new Error(`it speaks the unknown MCP revision ${revision}`);
  connection.revision = revision;
  await connection.notify('notifications/initialized');
  connection.channel.established?.(revision);
  return infoOf(result, revision);
}

/** Whether an HTTP server turned the request away for its form, not for its credentials or a fault of its own. */
export function isWrongEndpoint(error: unknown): boolean {
  const status = error instanceof TransportError ? (error.status ?? 0) : 0;
  return status >= 200 && status < 500 && ![401, 403, 407, 408, 429].includes(status);
}

function includesModern(versions: unknown): boolean {
  return Array.isArray(versions) && versions.includes(MODERN);
}

function infoOf(result: Json, revision: string): ProviderInfo {
  const { capabilities, instructions } = result.value;
  return {
    revision,
    capabilities: isObject(capabilities) ? capabilities : {},
    instructions: typeof instructions === 'string' ? instructions : undefined,
  };
}
