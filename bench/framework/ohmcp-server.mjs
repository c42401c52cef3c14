// The benchmark's tool on the framework, with its defaults: token, validation and limits on.
import { createServer } from 'ohmcp';

const [schema, port] = process.argv.slice(2);
const { z } = schema === 'zod' ? await import('zod') : {};
const JSON_SCHEMA = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const server = createServer({ name: 'bench' });
server.tools.add({
  name: 'echo',
  inputSchema: z ? z.object({ text: z.string() }) : JSON_SCHEMA,
  handler: ({ text }) => text,
});
await server.start({ port: Number(port) });
