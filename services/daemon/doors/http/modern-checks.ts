import type { IncomingHttpHeaders } from 'node:http';
import { CODES, RpcError } from '../../../core/protocol/errors.ts';
import type { Request } from '../../../core/protocol/message.ts';
import { META, MODERN, metaOf } from '../../../core/protocol/revisions.ts';
import { findMissingEnvelope, unsupportedVersion } from '../../../core/session/modern-exchange.ts';
import type { Session } from '../../../core/session/session.ts';
import { agrees, routedValues } from '../../routing-headers.ts';

/** Why a modern request gets a 400. A proxy may have routed by the headers, so they must say what the body does. */
export function findModernFault(
  request: Request,
  headers: IncomingHttpHeaders,
  session: Session,
): RpcError | undefined {
  const { method, params } = request;
  const missing = findMissingEnvelope(params);
  if (missing) return missing;
  const version = metaOf(params)?.[META.version];
  if (headers['mcp-protocol-version'] !== version) return mismatch('MCP-Protocol-Version');
  if (headers['mcp-method'] !== method) return mismatch('Mcp-Method');
  const tool = method === 'tools/call' ? session.view.resolve('tools', String(params.value.name)) : undefined;
  for (const [name, value] of routedValues({ method, params, tool: tool?.entry.definition })) {
    if (!agrees(headers[name] as string | undefined, value)) return mismatch(name);
  }
  return version === MODERN ? undefined : unsupportedVersion(version);
}

function mismatch(header: string): RpcError {
  return new RpcError(CODES.headerMismatch, `The ${header} header is missing or differs from the body`);
}
