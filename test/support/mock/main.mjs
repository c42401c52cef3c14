// node main.mjs SCRIPT [PORT]: serves the module's default export on stdio or, given a port, over HTTP.
import { pathToFileURL } from 'node:url';
import { onLines, writerTo } from './lines.mjs';
import { MockServer } from './server.mjs';

const [file, port] = process.argv.slice(2);
const { default: script } = await import(pathToFileURL(file));

if (port) {
  const { createHttpServer } = await import('./http.mjs');
  createHttpServer(script).listen(Number(port), '127.0.0.1');
} else {
  const server = new MockServer(script);
  const write = writerTo(process.stdout, script.trickle);
  const send = (text) => write(`${text}\n`);
  const session = server.openSession(send);
  onLines(process.stdin, async (line) => {
    const reply = await server.handle(line, session, { send });
    if (reply) send(reply.text);
  });
  if (!script.outlivesStdin) process.stdin.on('end', () => process.exit());
}
