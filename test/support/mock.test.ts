// The mock stands for servers in other suites, so the official client must take it for one.
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, test } from 'vitest';
import { onCleanup } from './cleanup.ts';
import { mockServer, SERVER_KINDS } from './mock.ts';

const greet = {
  name: 'greet',
  run: async (call) => {
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    const { content } = await call.ask('elicitation/create', { message: 'Who?', requestedSchema });
    return `${call.args.greeting} ${content.name}`;
  },
};

test.each(SERVER_KINDS)('the SDK client uses the %s mock over %s', async (era, transport) => {
  const mock = await mockServer({ era, transport, tools: [greet] });
  const options = {
    capabilities: { elicitation: {} },
    versionNegotiation: { mode: era === 'modern' ? 'auto' : 'legacy' },
  };
  const client = new Client({ name: 'test-client', version: '1.0.0' }, options);
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: '苏州' } }));
  const Remote = transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  onCleanup(() => client.close());
  await client.connect(mock.url ? new Remote(new URL(mock.url)) : new StdioClientTransport(mock.config));

  const result = await client.callTool({ name: 'greet', arguments: { greeting: 'Hello' } });
  expect(result.content).toEqual([{ type: 'text', text: 'Hello 苏州' }]);
  expect(mock.received('tools/call')).toHaveLength(era === 'modern' ? 2 : 1);
});
