// A server whose `wait` takes as long as it is told to, and whose `constant` may be cached.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const inputSchema = { type: 'object' };
const done = { content: [], structuredContent: { value: 1 } };
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'timer', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'wait', inputSchema },
      { name: 'constant', inputSchema, 'x-ohmcp': { cacheable: true } },
    ],
  }),
  'tools/call': ({ name, arguments: { ms } }) => (name === 'wait' ? sleep(ms, done) : done),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  const outcome = answers[method]
    ? { result: await answers[method](params) }
    : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
});
