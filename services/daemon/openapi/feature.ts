/** An agent's tools as a REST API, for platforms that import OpenAPI and know no MCP. */
import type { Daemon } from '../daemon.ts';

export function addOpenApi(daemon: Daemon): void {
  const { http } = daemon;
  http.route('GET', '/openapi.json', {
    access: 'agent',
    handle: async (visit) => (await import('./description.ts')).sendDescription(daemon, visit),
  });
  http.route('POST', '/tools/*', {
    access: 'agent',
    handle: async (visit) => (await import('./call.ts')).callByPath(http, visit),
  });
}
