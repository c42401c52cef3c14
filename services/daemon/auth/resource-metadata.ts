/** RFC 9728: how an MCP client that has no token learns which identity provider to ask for one. */
import type { IncomingMessage } from 'node:http';
import type { Config, Listen } from '../config/config.ts';
import { HttpRefusal, sendJson } from '../doors/http/respond.ts';
import type { Visit } from '../doors/http/visit.ts';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
const ENDPOINTS = ['/mcp', '/sse', '/rpc'];

/** The `WWW-Authenticate` header of a refusal. */
export function challengeFor(request: IncomingMessage, listen: Listen): string {
  const endpoint = ENDPOINTS.find((path) => request.url?.startsWith(path)) ?? '';
  return `Bearer resource_metadata="${baseUrlOf(request.headers.host, listen)}${WELL_KNOWN}${endpoint}"`;
}

export function serveResourceMetadata({ request, response, path }: Visit<unknown>, { listen, security }: Config): void {
  const endpoint = ['', ...ENDPOINTS].find((each) => path === WELL_KNOWN + each);
  if (!security?.jwt || endpoint === undefined) throw new HttpRefusal('not-found', 'Nothing is served here');
  const metadata = {
    resource: baseUrlOf(request.headers.host, listen || {}) + endpoint,
    authorization_servers: [security.jwt.issuer],
    bearer_methods_supported: ['header'],
  };
  sendJson(response, 200, JSON.stringify(metadata));
}

/** Where the client thinks that we are, which is what it checks `resource` against. */
export function baseUrlOf(hostHeader: string | undefined, { publicUrl, tls, behindTlsProxy }: Listen): string {
  if (publicUrl) return new URL(publicUrl).href.replace(/(?:\/mcp)?\/?$/, '');
  const host = /^[\w.:[\]-]+$/.exec(hostHeader ?? '')?.[0] ?? 'localhost';
  return `${tls || behindTlsProxy ? 'https' : 'http'}://${host}`;
}
