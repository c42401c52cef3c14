// A server on SDK 2. Run as a program, it serves stdio.
import { fileURLToPath } from 'node:url';
import { acceptedContent, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const requestedSchema = z.object({ name: z.string() });

export function createGreeter() {
  const server = new McpServer({ name: 'greeter', version: '1.0.0' });
  const inputSchema = z.object({ greeting: z.string().meta({ 'x-mcp-header': 'Greeting' }) });
  server.registerTool('greet', { inputSchema }, ({ greeting }, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'who', requestedSchema);
    if (answer) return { content: [{ type: 'text', text: `${greeting} ${answer.name}` }] };
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } });
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(createGreeter);
