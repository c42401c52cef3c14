// The ceiling for any gateway on node:http: it forwards, and checks nothing.
//   node forwarder.mjs PORT URL   or   node forwarder.mjs PORT COMMAND ARGUMENTS...
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { batchedWriter, onBody, onLines } from './streams.mjs';

// Importing node:http as a module loads fetch, which Node 22 cannot do without a JIT.
const http = createRequire(import.meta.url)('node:http');
const [port, target, ...targetArguments] = process.argv.slice(2);

function toChild() {
  const child = spawn(target, targetArguments, { stdio: ['pipe', 'pipe', 'inherit'] });
  const write = batchedWriter(child.stdin);
  const waiting = new Map();
  let lastId = 0;
  onLines(child.stdout, (line) => {
    const reply = JSON.parse(line);
    const { id, done } = waiting.get(reply.id);
    waiting.delete(reply.id);
    reply.id = id;
    done(200, JSON.stringify(reply));
  });
  return (body, done) => {
    const message = JSON.parse(body);
    if (message.id === undefined) return done(202);
    waiting.set(++lastId, { id: message.id, done });
    message.id = lastId;
    return write(`${JSON.stringify(message)}\n`);
  };
}

function toUrl() {
  const { hostname, port, pathname } = new URL(target);
  const agent = new http.Agent({ keepAlive: true });
  const options = {
    hostname,
    port,
    path: pathname,
    agent,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
  };
  return (body, done) =>
    http.request(options, (reply) => onBody(reply, (text) => done(reply.statusCode, text))).end(body);
}

const forward = target.startsWith('http:') ? toUrl() : toChild();
http
  .createServer((request, response) => {
    onBody(request, (body) =>
      forward(body, (status, reply) => {
        response.statusCode = status;
        response.setHeader('content-type', 'application/json').end(reply);
      }),
    );
  })
  .listen(Number(port), '127.0.0.1');
