import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { exchange, listenOnLoopback } from '../support/http.ts';
import { mockServer } from '../support/mock.ts';
import { until } from '../support/wait.ts';

const PARENT = '00f067aa0ba902b7';
const traceId = (digit) => String(digit).repeat(32);
const traceparent = (digit, flags = '01') => `00-${traceId(digit)}-${PARENT}-${flags}`;

const exports = [];
const spans = () => exports.flatMap(({ body }) => body.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans));
const spanOf = (id) => until(() => spans().find((span) => span.traceId === id));
const attributesOf = (span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value.stringValue]));
const metaSeen = async (client, _meta) => JSON.parse(textOf(await client.call('m__meta', { private: 'words' }, _meta)));

let mcpServers, traces, daemon, client;
beforeAll(async () => {
  const collector = createServer(async (request, response) => {
    exports.push({ path: request.url, headers: request.headers, body: await json(request) });
    response.end('{}');
  });
  const meta = { name: 'meta', run: (call) => JSON.stringify(call.meta) };
  const fail = { name: 'fail', run: () => ({ isError: true, content: [] }) };
  mcpServers = { m: (await mockServer({ transport: 'http', tools: [meta, fail] })).config };
  traces = { endpoint: await listenOnLoopback(collector), headers: { 'x-key': '${KEY}' } };
  daemon = await startDaemon({ mcpServers, telemetry: { traces } }, { jitless: true, env: { KEY: 'collector-key' } });
  client = await daemon.connect('socket');
});

test.concurrent("a call's span lies between the caller's and the server's, without a JIT", async () => {
  const seen = await metaSeen(client, { traceparent: traceparent(1), tracestate: 'a=1', baggage: 'b=2' });
  const span = await spanOf(traceId(1));
  expect(span).toMatchObject({ name: 'tools/call m__meta', parentSpanId: PARENT });
  expect(attributesOf(span)).toMatchObject({
    'gen_ai.tool.name': 'm__meta',
    'ohmcp.agent': 'owner',
    'ohmcp.server': 'm',
  });
  expect(seen).toMatchObject({ traceparent: `00-${traceId(1)}-${span.spanId}-01`, tracestate: 'a=1', baggage: 'b=2' });
  expect(exports[0]).toMatchObject({ path: '/v1/traces', headers: { 'x-key': 'collector-key' } });
  expect(JSON.stringify(exports)).not.toContain('words');
});

test.concurrent.each([
  ['http', 2],
  ['modern', 3],
  ['rpc', 4],
  ['sse', 5],
])('the header is continued at %s, unless _meta has its own', async (door, digit) => {
  const traced = await daemon.connect(door, { headers: { traceparent: traceparent(digit) } });
  expect((await metaSeen(traced)).traceparent).toContain(traceId(digit));
  expect((await metaSeen(traced, { traceparent: traceparent('a') })).traceparent).toContain(traceId('a'));
  expect((await spanOf(traceId(digit))).parentSpanId).toBe(PARENT);
});

test.concurrent('the header is continued at /tools, and a failure is marked', async () => {
  const headers = { authorization: `Bearer ${daemon.token}`, traceparent: traceparent(6) };
  await exchange(`${daemon.url}/tools/m__fail`, { headers, body: {} });
  const span = await spanOf(traceId(6));
  expect([span.status.code, attributesOf(span)['error.type']]).toEqual([2, 'tool_error']);
});

test.concurrent("a workflow's steps stay in its trace", async () => {
  await client.result('ohmcp/workflow.run', {
    steps: [{ id: 'a', tool: 'm.meta' }],
    _meta: { traceparent: traceparent(7) },
  });
  expect(await spanOf(traceId(7))).toMatchObject({ name: 'tools/call m__meta', parentSpanId: PARENT });
});

test.concurrent('a malformed parent starts a new trace, and one that is not sampled exports nothing', async () => {
  expect((await metaSeen(client, { traceparent: traceparent(8, '00') })).traceparent).toMatch(/^00-8{32}-\w{16}-00$/);
  const seen = await metaSeen(client, { traceparent: { not: 'text' } });
  expect((await spanOf(seen.traceparent.split('-')[1])).parentSpanId).toBeUndefined();
  expect(spans().map((span) => span.traceId)).not.toContain(traceId(8));
});

test('tracing follows the configuration, never fails a call, and is flushed at the end', async () => {
  const own = await startDaemon({ mcpServers }, { env: { KEY: 'collector-key' } });
  const caller = await own.connect('rpc');
  const configure = (settings) => {
    own.writeConfig({ mcpServers, telemetry: { traces: settings } });
    return caller.result('ohmcp/config.reload');
  };
  const sent = { traceparent: traceparent(9) };
  expect(await metaSeen(caller, sent)).toEqual(sent);

  await configure({ endpoint: 'collector:4318' });
  expect(await metaSeen(caller, sent)).toEqual(sent);
  await until(() => own.log().includes('must be an http(s) URL'));

  await configure({ endpoint: await listenOnLoopback(createServer((_, response) => response.writeHead(400).end())) });
  expect(await metaSeen(caller, sent)).not.toEqual(sent);
  await until(() => own.log().includes('Traces could not be exported'));

  await configure(traces);
  await metaSeen(caller, sent);
  await own.stop();
  expect(spans().filter((span) => span.traceId === traceId(9))).toHaveLength(1);
});
