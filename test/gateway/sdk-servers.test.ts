// Servers built on the official SDKs, over each transport, for SDK clients of both eras.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { listenOnLoopback } from '../support/http.ts';
import { connectSdk } from '../support/sdk.ts';
import { until } from '../support/wait.ts';
import { createGreeter } from './sdk-server.mjs';
import { answersOf, FORM } from './setup.ts';

async function connectLegacyGreeter(transport) {
  const server = new McpServer({ name: 'greeter', version: '1.0.0' });
  server.registerTool('greet', { inputSchema: { greeting: z.string() } }, async ({ greeting }, { requestId }) => {
    const { content } = await server.server.elicitInput(FORM, { relatedRequestId: requestId });
    return { content: [{ type: 'text', text: `${greeting} ${content.name}` }] };
  });
  await server.connect(transport);
  return transport;
}

const sessions = new Map();

async function streamable(request, response) {
  const onsessioninitialized = (id) => sessions.set(id, transport);
  const transport =
    sessions.get(request.headers['mcp-session-id']) ??
    (await connectLegacyGreeter(
      new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized }),
    ));
  await transport.handleRequest(request, response);
}

async function oldSse(request, response) {
  if (request.method === 'GET') {
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    return connectLegacyGreeter(transport);
  }
  const transport = sessions.get(request.url.split('=')[1]);
  return transport ? transport.handlePostMessage(request, response) : response.writeHead(404).end('Cannot POST');
}

const handler = createMcpHandler(createGreeter);

async function modern(request, response) {
  const { method, headers } = request;
  const body = method === 'POST' ? Readable.toWeb(request) : undefined;
  const answer = await handler.fetch(
    new Request(`http://${headers.host}/mcp`, { method, headers, body, duplex: 'half' }),
  );
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  pipeline(answer.body ? Readable.fromWeb(answer.body) : [], response, () => {});
}

const shared = {};
beforeAll(async () => {
  const mcpServers = { stdio: { command: process.execPath, args: [join(import.meta.dirname, 'sdk-server.mjs')] } };
  for (const serve of [streamable, oldSse, modern]) {
    mcpServers[serve.name] = { url: `${await listenOnLoopback(createServer(serve))}/mcp` };
  }
  shared.daemon = await startDaemon({ mcpServers });
  const owner = await shared.daemon.connect('socket');
  await until(async () => (await owner.toolNames()).length === 4);
});

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  test.each(['stdio', 'streamable', 'oldSse', 'modern'])(
    'is asked by the server over %s, and gets its result',
    async (server) => {
      const prepare = (client) =>
        client.setRequestHandler('elicitation/create', answersOf('Ann')['elicitation/create']);
      const client = await connectSdk(shared.daemon, { sdk: 2, era, prepare, capabilities: { elicitation: {} } });
      await client.listTools();
      expect(textOf(await client.callTool({ name: `${server}__greet`, arguments: { greeting: '你好' } }))).toBe(
        '你好 Ann',
      );
    },
  );
});
