// The echo tool on the package's server framework: the same broker, with no server process behind it.
//   node in-process.mjs PORT TOKEN
import { createServer } from '../../dist/index.js';

const [port, token] = process.argv.slice(2);
const server = createServer({ name: 'bench' });
server.tools.add({
  name: 'echo',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  handler: ({ text }) => text,
});
await server.start({ port: Number(port), token });
