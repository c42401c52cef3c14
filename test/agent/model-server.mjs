// node model-server.mjs PORT PID_FILE: a model server that takes a while to load, as llama.cpp does.
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';

const [port, pidFile] = process.argv.slice(2);
const call = { index: 0, id: 'c', function: { name: 'conclude', arguments: '{"done":true,"answer":"Loaded."}' } };
const chunk = { choices: [{ delta: { tool_calls: [call] }, finish_reason: 'tool_calls' }] };
let probes = 0;

appendFileSync(pidFile, `${process.pid}\n`);
createServer((request, response) => {
  if (request.url === '/v1/models') probes++;
  if (probes < 2) response.writeHead(request.method === 'GET' ? 503 : 400).end();
  else response.end(`data: ${JSON.stringify(chunk)}\n\n`);
}).listen(Number(port), '127.0.0.1');
