import { createServer, type Server as HttpServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Server } from './data.ts';

/** One listener that plays every server of a catalogue, each at its own path. It only lists. */
export function catalogueServer(catalogue: Server[]): HttpServer {
  return createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method } = (await json(request)) as { id?: number; method: string };
    if (id === undefined) return void response.writeHead(202).end();
    const { server, tools } = catalogue[Number(request.url?.slice(1))] as Server;
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: server, version: '1' },
      },
      'tools/list': { tools },
    };
    const outcome = results[method]
      ? { result: results[method] }
      : { error: { code: -32601, message: 'Method not found' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
  });
}

export function serverEntries(catalogue: Server[], origin: string): Record<string, object> {
  return Object.fromEntries(
    catalogue.map(({ server }, place) => [server, { url: `${origin}/${place}`, scope: 'shared' }]),
  );
}
