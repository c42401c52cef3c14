import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { onCleanup } from '../support/cleanup.ts';
import { TOKEN_DOORS, textOf } from '../support/client.ts';
import { exchange, listenOnLoopback } from '../support/http.ts';
import { projectRoot } from '../support/shared.ts';
import { until } from '../support/wait.ts';
import { endpoint, newServer, serve } from './setup.ts';

const CALL = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'who' } };

function whoServer() {
  const server = newServer();
  server.tools.add({ name: 'who', handler: (_, { caller }) => caller.agent });
  return server;
}

test('every door of the daemon is open to the token', async () => {
  const peer = await serve(whoServer());
  for (const door of TOKEN_DOORS) expect(textOf(await (await peer.connect(door)).call('who')), door).toBe('owner');
  expect((await peer.connect()).server.serverInfo).toEqual({ name: 'sample', version: '1.2.3' });
});

test('it is closed by default', async () => {
  const { url, token } = await serve(whoServer());
  const status = async (headers) => (await exchange(`${url}/mcp`, { body: CALL, headers })).status;
  const authorization = `Bearer ${token}`;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect([await status({}), await status({ authorization: 'Bearer wrong' })]).toEqual([401, 401]);
  expect(await status({ authorization, origin: 'https://elsewhere.example' })).toBe(403);
  expect(await status({ authorization })).toBe(200);
});

test('anonymous callers and agents get what they are granted', async () => {
  const peer = await serve(whoServer(), { anonymous: true, agents: { idle: { token: 'idle-token' } } });
  expect(textOf(await (await peer.connect('http', { token: null })).call('who'))).toBe('anonymous');
  expect(await (await peer.connect('http', { token: 'idle-token' })).list()).toEqual([]);
  await expect(whoServer().start({ mount: true, anonymous: true, behindTlsProxy: true })).rejects.toThrow('anonymous');
});

test('it lets a call finish as it stops, and starts again', async () => {
  const server = whoServer();
  const finishers = [];
  server.tools.add({ name: 'slow', handler: () => new Promise((resolve) => finishers.push(resolve)) });
  const peer = await serve(server);
  await expect(server.start()).rejects.toThrow('already');
  const call = (await peer.connect()).call('slow');
  const finish = await until(() => finishers[0]);
  const stopping = server.stop();
  finish('done');
  expect(textOf(await call)).toBe('done');
  await stopping;
  expect(server.isRunning).toBe(false);
  expect(textOf(await (await (await serve(server)).connect()).call('who'))).toBe('owner');
  expect(server.isRunning).toBe(true);
});

test('a port that is taken is an error, and leaves it stopped', async () => {
  const { url } = await serve(whoServer());
  const server = whoServer();
  await expect(server.start({ port: Number(new URL(url).port) })).rejects.toThrow('in use');
  await serve(server);
});

test('it can be mounted at any path of another server', async () => {
  const server = whoServer();
  const { handle, token } = await server.start({ mount: true });
  onCleanup(() => server.stop(0));
  const site = createHttpServer(async (request, response) => {
    if (request.url === '/parsed') await readText(request);
    handle(request, response);
  });
  const url = await listenOnLoopback(site);
  expect(textOf(await (await endpoint(url, token).connect('http', { path: '/api/tools' })).call('who'))).toBe('owner');
  expect((await exchange(`${url}/parsed`, { body: CALL })).text).toContain('body parser');
});

test('a transport only moves messages', async () => {
  const events = [];
  const peer = { send: (message) => events.push(JSON.parse(message)), close: () => events.push('closed') };
  const transport = {
    start: (accept) => accept(peer).receive(JSON.stringify(CALL)),
    stop: () => events.push('stopped'),
  };
  const server = whoServer();
  await server.start({ transport });
  await server.stop();
  expect(events).toMatchObject([{ id: 1, result: { content: [{ text: 'local' }] } }, 'closed', 'stopped']);
});

test('importing the package loads neither the broker nor a schema compiler', () => {
  const loaded = new Map();
  const load = (name) => {
    if (loaded.has(name)) return;
    loaded.set(name, readFileSync(join(projectRoot, 'dist', name), 'utf8'));
    for (const [, next] of loaded.get(name).matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)) load(next);
  };
  load('index.js');
  expect(loaded.size).toBeGreaterThan(1);
  expect([...loaded].filter(([, code]) => /missingRef|ohmcp\/servers\.list/.test(code)).map(([name]) => name)).toEqual(
    [],
  );
});
