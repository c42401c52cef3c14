// Keeps its state in files, so that what it did outlives it. Each key is a file with one line for each write.
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const folder = process.argv[2];
const inputSchema = { type: 'object' };
const tools = [
  { name: 'write', inputSchema },
  { name: 'read', inputSchema, annotations: { readOnlyHint: true }, 'x-ohmcp': { cacheable: true } },
  { name: 'echo', inputSchema, annotations: { readOnlyHint: true } },
];

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const versionOf = (key) => statSync(join(folder, key), { throwIfNoEntry: false })?.size ?? 0;

function call({ name, arguments: { key, nonce, flood } }) {
  if (flood) {
    process.stderr.write('noise\n'.repeat(5000));
    process.stdout.write('{"rubbish\n'.repeat(200));
  }
  if (name === 'write') appendFileSync(join(folder, key), `${nonce}\n`);
  return { content: [], structuredContent: { key, nonce, version: key && versionOf(key) } };
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (method === 'initialize') send({ id, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} } } });
  else if (method === 'tools/list') send({ id, result: { tools } });
  else if (method !== 'tools/call') send({ id, error: { code: -32601, message: 'Method not found' } });
  else {
    // Some answers are overtaken by later calls.
    const result = call(params);
    if (id % 7 === 0) setTimeout(() => send({ id, result }), 3);
    else send({ id, result });
  }
});
